package evidence

import (
	"maps"
	"slices"

	"github.com/faultline/faultline/szz/gitrepo"
	"github.com/faultline/faultline/tkg"
)

// A Candidate is a commit that may be the culprit, with what the search learnt of it.
type Candidate struct {
	Hash   gitrepo.Hash
	Commit *gitrepo.Commit
	// Copies are other commits that make the same change.
	Copies []gitrepo.Hash

	search *search
	// wrote is the weight of the traced tokens that it wrote.
	wrote weights
	// changed is the weight of those on lines that it changed.
	changed weights
	// lastChanged is the weight of those on lines that no newer commit changed.
	lastChanged weights
	// blamed is the weight of those that git blame would give it.
	blamed weights
	// moved is the weight of those that it only moved or rewrapped.
	moved             weights
	writtenTokens     []*tracedToken
	lastChangedTokens []*tracedToken

	// These divide the weight of the tokens that it wrote at the fix, or on earlier forms of those lines.
	// rewrote is for tokens that stood on a line which it removed, and originated for the rest.
	rewrote, originated float32
	// inserted is the part of originated in hunks that removed nothing.
	inserted float32

	// removedNearFix is, from 0 to 1, how near to a hunk of the fix it removed code.
	removedNearFix float32
	// addedAroundFix counts the new tokens of its hunks near the fix or in the fixed functions.
	addedAroundFix int
	// removedAroundFix counts the old tokens of those hunks.
	removedAroundFix int
	// wordsAroundFix has the words of the fix's message that those hunks change.
	wordsAroundFix wordSet
	// restoredAroundFix means that the fix puts back something that those hunks removed.
	restoredAroundFix bool
	// revertedBy has the hunks of the fix that take back exactly what it did there.
	revertedBy []*fixHunk
	// reorderedFunction means that it moved lines within a function that the fix changes.
	reorderedFunction bool

	inFixFiles   matches
	inOtherFiles matches
	// matchedBlobs has the new contents of the files behind inOtherFiles.
	matchedBlobs []gitrepo.Hash
	// fixFiles has the fix's files that it changed.
	fixFiles map[*fixFile]bool
	// respacedFiles counts those in which it changed nothing but white space.
	respacedFiles int
	// createdFile means that it created one of those that has weight.
	createdFile bool
	// depth is its least place in the history of a fixed file, or -1.
	depth int
	// sinceRelevant is that of its version at that place.
	sinceRelevant int
	// recentScore is how like the fix its message is, if it is a recent commit.
	recentScore float64
	standing
	footprint
}

// candidate gives the candidate for a commit, and adds it if it is new.
func (s *search) candidate(commit gitrepo.Hash) *Candidate {
	c := s.byHash[commit]
	if c == nil {
		c = &Candidate{Hash: commit, search: s, depth: -1, fixFiles: map[*fixFile]bool{}, inFixFiles: newMatches(), inOtherFiles: newMatches()}
		s.byHash[commit], s.candidates = c, append(s.candidates, c)
	}
	return c
}

// isElsewhere reports whether no trace met the candidate.
func (c *Candidate) isElsewhere() bool { return c.depth < 0 }

// addCopy takes over what was learnt of a copy of the same change.
func (c *Candidate) addCopy(other *Candidate) {
	c.Copies = append(append(c.Copies, other.Hash), other.Copies...)
	c.wrote.add(&other.wrote)
	c.lastChanged.add(&other.lastChanged)
	c.blamed.add(&other.blamed)
	c.rewrote, c.originated, c.inserted = c.rewrote+other.rewrote, c.originated+other.originated, c.inserted+other.inserted
	c.writtenTokens = append(c.writtenTokens, other.writtenTokens...)
	c.lastChangedTokens = append(c.lastChangedTokens, other.lastChangedTokens...)
	maps.Copy(c.fixFiles, other.fixFiles)
}

// Label says how the candidate was found.
func (c *Candidate) Label() tkg.Label {
	switch {
	case c.blamed.atFix() > 0:
		return tkg.Blame
	case c.changed.atFix() > 0:
		return tkg.Origin
	case c.inFixFiles.removedCode.countIn(c.search.query.addedLines) > 0 || c.restoredAroundFix:
		return tkg.Restored
	case c.changed[inFunction] > 0:
		return tkg.FunctionHistory
	case c.isElsewhere():
		return tkg.Elsewhere
	case len(c.inFixFiles.names) > 0:
		return tkg.StringMatch
	}
	return tkg.BFCAncestor
}

// onlyChangedForm reports whether the candidate rewrapped, renamed or moved the code
// at or around the fix, and changed nothing of it, or changed nothing but white space.
func (c *Candidate) onlyChangedForm() bool {
	if c.respacedFiles > 0 && c.respacedFiles == c.changedFiles {
		return true
	}
	moved := c.moved.atFix() > 0 || c.moved.aroundFix() > 0 && c.changed == weights{}
	return moved && c.changed.aroundFix()+c.removedNearFix+c.moved[movedLine] == 0 && !c.restoredAroundFix && !c.reorderedFunction
}

// revertedShare is the share of the fix that takes back exactly what the candidate did.
func (c *Candidate) revertedShare() float64 {
	return c.search.hunksWhere(func(h *fixHunk) bool { return slices.Contains(c.revertedBy, h) })
}

// PreferWriters hands most of the probability of two kinds of commit to those that
// changed the logic: commits that changed only the form of the code, and, if the whole
// fix reverts one commit's edit, later ones that edited other parts of the same lines. Fitting
// cannot learn this: its labels often come from plain blame, which stops at the last commit to touch a line.
func (r *Result) PreferWriters(scores []float64) {
	const keptShare = 0.1
	reverted := slices.IndexFunc(r.Candidates, func(c *Candidate) bool { return c.wrote[removedToken] > 0 && c.revertedShare() > 0.99 })
	isDemoted := func(c *Candidate) bool {
		isLater := reverted >= 0 && c.order < r.Candidates[reverted].order
		return c.onlyChangedForm() || isLater && c.changed.atFix() > 0 && c.wrote[removedToken] == 0
	}
	var handedOver, ofWriters float64
	for i, c := range r.Candidates {
		if isDemoted(c) {
			handedOver += (1 - keptShare) * scores[i]
		} else if c.changed.atFix() > 0 {
			ofWriters += scores[i]
		}
	}
	if ofWriters == 0 {
		return
	}
	for i, c := range r.Candidates {
		if isDemoted(c) {
			scores[i] *= keptShare
		} else if c.changed.atFix() > 0 {
			scores[i] += handedOver * scores[i] / ofWriters
		}
	}
}
