package evidence

import (
	"math"
	"slices"

	"github.com/faultline/faultline/internal/rank"
)

// This file has the features that compare a candidate's code with the fix's.

const (
	changedAtFix  = "changed the lines at the fix"
	codeInMessage = "code that the fix's message speaks of"
	putsBack      = "removed code that the fix puts back"
	broughtInCut  = "brought in what the fix removes"
	addedAlike    = "added code like the fix's"
)

// relationTable gives each relation its features. All have wrote-NAME.
var relationTable = [relationCount]struct {
	name string
	// code is what users read after "wrote" or "last changed".
	code string
	// hasLast adds last-NAME, the weight of such tokens on lines that the candidate was the last to change.
	hasLast bool
	// hasNewest adds newest-NAME, which is 1 for the newest candidate that wrote any.
	hasNewest bool
}{
	removedToken:          {"cut", "code that the fix takes out", true, true},
	deletedLine:           {"deleted", "lines that the fix deletes or changes", true, true},
	besideAddition:        {"edge", "the code right beside what the fix adds", true, true},
	movedLine:             {"shuffled", "lines that the fix moves", false, false},
	nearbyLine:            {"near", "lines near the fix", true, true},
	lineBelow:             {"below", "lines just after the fix", false, false},
	blockOpener:           {"opener", "the line that opens the block around the fix", false, false},
	changedNameInFunction: {"kin", "nearby uses of the names that the fix changes", false, false},
	changedNameInFile:     {"far-kin", "other uses, in the file, of the names that the fix changes", false, false},
	keptName:              {"operand", "other uses of the names on the fix's lines", true, false},
	inCallee:              {"callee", "a function that the fix's lines call", true, false},
	atCallSite:            {"caller", "a call of the function that the fix changes", true, false},
	similarLine:           {"twin", "lines like those that the fix adds", false, false},
	messageWordNearby:     {"topical", codeInMessage, true, false},
	subjectWordNearby:     {"titled", codeInMessage, true, false},
	subjectWordInFile:     {"far-titled", codeInMessage, false, false},
	mentionedName:         {"mention", codeInMessage, false, false},
	inFunction:            {"body", "part of the function that the fix changes", false, false},
	functionHeader:        {"heading", "the heading of the function that the fix changes", false, false},
	deletedTestLine:       {"aside", "lines of the tests that the fix changes", false, false},
	besideTestHunk:        {"beside", "the tests next to the fix's", false, false},
	forerunner:            {"forerunner", "an earlier form of the lines at the fix", false, true},
}

func withRelation(tokens []*tracedToken, r relation) []*tracedToken {
	return slices.DeleteFunc(slices.Clone(tokens), func(t *tracedToken) bool { return t.weights[r] == 0 })
}

func relationFeatures() (list []Feature) {
	for r := range relationCount {
		row := relationTable[r]
		wrote, last := "wrote "+row.code, "last changed "+row.code
		if slices.Contains(atFixRelations, r) {
			wrote, last = changedAtFix, changedAtFix
		}
		written := func(c *Candidate) []*tracedToken { return withRelation(c.writtenTokens, r) }
		list = append(list, feature("wrote-"+row.name, wrote, func(c *Candidate) float64 { return sqrt(min(c.wrote[r], 1)) }).showing(written))
		if row.hasLast {
			list = append(list, feature("last-"+row.name, last, func(c *Candidate) float64 { return sqrt(c.lastChanged[r]) }).
				showing(func(c *Candidate) []*tracedToken { return withRelation(c.lastChangedTokens, r) }))
		}
		if row.hasNewest {
			list = append(list, feature("newest-"+row.name, wrote, func(c *Candidate) float64 { return rank.Indicator(c.search.newestWriter[r] == c) }).showing(written))
		}
	}
	return list
}

// bestHunk measures the candidate's largest share of any hunk of the fix, times a factor of that hunk.
func bestHunk(factor func(*fixHunk) float64) func(*Candidate) float64 {
	return func(c *Candidate) (best float64) {
		for h, share := range c.hunkShares {
			best = max(best, share*factor(h))
		}
		return best
	}
}

// hunksWhere adds up the weights of some hunks of the fix.
func (s *search) hunksWhere(is func(*fixHunk) bool) (sum float64) {
	for _, h := range s.hunks {
		sum += h.weight * rank.Indicator(is(h))
	}
	return sum
}

var lineFeatures = []Feature{
	feature("wrote-all", changedAtFix, func(c *Candidate) float64 {
		return math.Pow(ratio(c.wrote.atFix(), c.search.traced.atFix()), 2)
	}).showing((*Candidate).tokensAtFix),
	feature("last-shuffled", "last changed lines that the fix moves", func(c *Candidate) float64 { return sqrt(c.blamed[movedLine]) }),
	feature("newest-last", "", func(c *Candidate) float64 { return rank.Indicator(c.search.newestChanger == c) }),
	feature("touched-deleted", changedAtFix, func(c *Candidate) float64 { return sqrt(c.changed[deletedLine]) }),
	feature("touched-near", "", func(c *Candidate) float64 { return sqrt(c.changed[nearbyLine]) }),
	feature("touched-function", "changed the function that the fix changes", func(c *Candidate) float64 { return rank.Indicator(c.changed[inFunction] > 0) }).
		showing(func(c *Candidate) []*tracedToken { return withRelation(c.lastChangedTokens, inFunction) }),
	feature("touched-core", changedAtFix, func(c *Candidate) float64 { return rank.Indicator(c.changed.atFix() > 0) }),
	feature("blamed", "", func(c *Candidate) float64 { return sqrt(c.blamed[deletedLine]) }),
	feature("carried", "moved or rewrapped the lines at the fix", func(c *Candidate) float64 { return sqrt(c.moved[deletedLine] + c.moved[besideAddition]) }),
	feature("carried-shuffled", "moved lines that the fix moves again", func(c *Candidate) float64 { return sqrt(c.moved[movedLine]) }),
	feature("carried-near", "", func(c *Candidate) float64 { return sqrt(c.moved[nearbyLine]) }),
	feature("hunks", changedAtFix, func(c *Candidate) float64 {
		return c.search.hunksWhere(func(h *fixHunk) bool { return c.hunkShares[h] > 0 })
	}).showing((*Candidate).tokensAtFix),
	feature("best-hunk", changedAtFix, bestHunk(func(*fixHunk) float64 { return 1 })).showing((*Candidate).tokensAtFix),
	feature("spoken-hunk", "", bestHunk(func(h *fixHunk) float64 { return h.messageMatch })),
	feature("titled-hunk", "", bestHunk(func(h *fixHunk) float64 { return h.subjectMatch })),
	feature("singular-hunk", "", bestHunk(func(h *fixHunk) float64 { return h.uniqueness })),
	feature("rewrote", "", func(c *Candidate) float64 { return sqrt(c.rewrote) }),
	feature("originated", changedAtFix, func(c *Candidate) float64 { return sqrt(ratio(c.originated, c.search.traced.atFix())) }),
	feature("inserted", "", func(c *Candidate) float64 { return sqrt(ratio(c.inserted, c.search.traced.atFix())) }),
	feature("undone-share", "the fix reworks much of what it added", func(c *Candidate) float64 {
		return sqrt(min(ratio(len(c.tokensAtFix()), 2*c.inFixFiles.addedTokens+10), 1))
	}),
}

func inFixFiles(c *Candidate) *matches   { return &c.inFixFiles }
func inOtherFiles(c *Candidate) *matches { return &c.inOtherFiles }

// nameFeature measures the weight of the names of a source whose uses the candidate changed in some way.
func nameFeature(title, explain string, where func(*Candidate) *matches, source nameSource, how useChange) Feature {
	f := feature(title, explain, func(c *Candidate) float64 { return sqrt(where(c).nameWeight(source, how)) })
	f.names = func(c *Candidate) []*name { return where(c).changedNames(source, how) }
	return f
}

func nameFeatures() (list []Feature) {
	sources := [sourceCount]struct{ name, text string }{
		addedByFix:    {"added", "names that the fix adds"},
		removedByFix:  {"cut", "names that the fix takes out"},
		inMessage:     {"mentioned", "names in the fix's message"},
		fixedFunction: {"fixed", "the function that the fix changes"},
	}
	changes := []struct {
		how        useChange
		name, verb string
	}{{moreUses, "used-", "added uses of "}, {firstUse, "introduced-", "brought in "}, {fewerUses, "dropped-", "removed uses of "}}
	for source := range sourceCount {
		of := sources[source]
		for _, change := range changes {
			list = append(list,
				nameFeature(change.name+of.name, change.verb+of.text, inFixFiles, source, change.how),
				nameFeature(change.name+of.name+"-elsewhere", "in other files, "+change.verb+of.text, inOtherFiles, source, change.how))
		}
		list = append(list, ownNameFeature("own-"+of.name, "is one of few commits that used "+of.text, source, moreUses))
		if source != fixedFunction {
			list = append(list, ownNameFeature("own-dropped-"+of.name, "is one of few commits that removed uses of "+of.text, source, fewerUses))
		}
	}
	return list
}

// ofAdded gives the share of the trigrams that the fix adds which a set has.
func (c *Candidate) ofAdded(set keySet) float64 { return set.shareOf(c.search.query.addedTrigrams) }

// ofRemoved gives the share of the trigrams that the fix removes which a set has.
func (c *Candidate) ofRemoved(set keySet) float64 { return set.shareOf(c.search.query.removedTrigrams) }

var restoredFeatures = []Feature{
	feature("restored-tokens", putsBack, func(c *Candidate) float64 { return sqrt(c.ofAdded(c.inFixFiles.removedCode)) }),
	feature("restored-lines", putsBack, func(c *Candidate) float64 { return sqrt(c.inFixFiles.removedCode.shareOf(c.search.query.addedLines)) }),
	feature("restored-here", putsBack, func(c *Candidate) float64 {
		return rank.Indicator(c.restoredAroundFix) * sqrt(c.ofAdded(c.inFixFiles.removedCode))
	}),
	nameFeature("restored-name", "removed the last use of a name that the fix brings back", inFixFiles, addedByFix, lastUseRemoved),
	feature("taken-back", "made the very change that the fix takes back", func(c *Candidate) float64 { return sqrt(c.revertedShare()) }).showing(func(c *Candidate) []*tracedToken {
		return slices.DeleteFunc(c.tokensAtFix(), func(t *tracedToken) bool { return !slices.Contains(c.revertedBy, t.hunk) })
	}),
	feature("gap", "took code out where the fix is", func(c *Candidate) float64 { return sqrt(c.removedNearFix) }),
	feature("undone-tokens", broughtInCut, func(c *Candidate) float64 { return sqrt(c.ofRemoved(c.inFixFiles.addedCode)) }),
	feature("same-edit", "made the fix's change in other places", func(c *Candidate) float64 {
		here, other := &c.inFixFiles, &c.inOtherFiles
		return sqrt(min(c.ofAdded(here.addedCode)+c.ofAdded(other.addedCode), c.ofRemoved(here.removedCode)+c.ofRemoved(other.removedCode), 1))
	}),
	feature("restored-elsewhere", "removed, in another file, code that the fix adds", func(c *Candidate) float64 { return sqrt(c.ofAdded(c.inOtherFiles.removedCode)) }),
	feature("echoed-elsewhere", addedAlike, func(c *Candidate) float64 { return sqrt(c.ofAdded(c.inOtherFiles.addedCode)) }),
	feature("echoed-tokens", addedAlike, func(c *Candidate) float64 { return sqrt(c.ofAdded(c.inFixFiles.addedCode)) }),
}
