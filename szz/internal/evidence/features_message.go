package evidence

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/faultline/faultline/internal/lazyregexp"
	"github.com/faultline/faultline/internal/message"
	"github.com/faultline/faultline/internal/rank"
	"github.com/faultline/faultline/internal/textindex"
)

// This file has the features of a candidate's message, and those of the fix alone.

const (
	likeMessage  = "its message is like the fix's"
	codeHasWords = "its code has the words of the fix's message"
)

// subjectSays measures whether a candidate's subject has a word that starts with one of some stems.
func subjectSays(stems string) func(*Candidate) float64 {
	list := strings.Fields(stems)
	return func(c *Candidate) float64 {
		return rank.Indicator(slices.ContainsFunc(c.subjectWords, func(word string) bool {
			return slices.ContainsFunc(list, func(stem string) bool { return strings.HasPrefix(word, stem) })
		}))
	}
}

// wordShare gives the weight of the words that the candidate's code has, among some words of the fix's message.
func (c *Candidate) wordShare(use wordUse, among wordSet) float64 {
	weight := func(word int) float64 { return c.search.wordWeights[use][word] }
	return ratio((c.words(use) & among).sum(weight), among.sum(weight))
}

// sharedWords has the rarity, from 0 to 1, of each word that the candidate's message shares with the fix's, and a 0.
func (c *Candidate) sharedWords() []float64 {
	rarities, among, recent := []float64{0}, &c.search.messageWords, &c.search.recentWords
	for _, term := range c.messageTerms {
		if c.search.fixTerms.has(term) {
			rarities = append(rarities, among.idf(term)/idf(0, among.texts)*recent.idf(term)/idf(0, recent.texts))
		}
	}
	return rarities
}

// addedTests gives the lines that the fix adds to tests.
func (s *search) addedTests() string {
	var text []byte
	for _, f := range s.files {
		if !f.isTest {
			continue
		}
		for _, h := range f.hunks {
			after := h.new.text
			text = append(text, after.Data[after.Offset(h.New):after.Offset(h.NewEnd())]...)
		}
	}
	return string(text)
}

// nearbyCode gives the lines in and around the fix's heaviest hunks.
func (s *search) nearbyCode() string {
	const most, margin = 8, 4
	var text []byte
	for _, h := range s.hunks[:min(len(s.hunks), most)] {
		from, to := h.linesAround(margin)
		text = append(text, h.file.text.Data[h.file.text.Offset(from):h.file.text.Offset(to)]...)
	}
	return string(text)
}

// scopePrefix matches the start of a subject that names a part of the project, such as "net: tcp:".
var scopePrefix = lazyregexp.New(`^(\[?[\w/,.-]+[:\]] ?)+`)

func scopeOf(subject string) termSet { return termsOf(scopePrefix().FindString(subject)) }

var messageFeatures = []Feature{
	feature("like-subject", likeMessage, func(c *Candidate) float64 { return sqrt(c.subjectSimilarity) }),
	feature("like-message", likeMessage, func(c *Candidate) float64 { return sqrt(c.messageSimilarity) }),
	feature("likest-subject", likeMessage, func(c *Candidate) float64 { return ratio(c.subjectSimilarity, c.search.bestSubjectSimilarity) }),
	feature("likest-message", likeMessage, func(c *Candidate) float64 { return ratio(c.messageSimilarity, c.search.bestMessageSimilarity) }),
	// The share of its subject's words that the fix's message or code has.
	feature("quoted", likeMessage, func(c *Candidate) float64 {
		var quoted, all float64
		for _, term := range c.subjectTerms {
			weight := c.search.messageWords.idf(term)
			quoted, all = quoted+weight*rank.Indicator(c.search.fixTerms.has(term) || c.search.codeTerms.has(term)), all+weight
		}
		return quoted / (all + 2)
	}),
	// The bigrams of its subject that the fix's message has.
	feature("phrased", likeMessage, func(c *Candidate) float64 {
		sum := 0.0
		for _, pair := range c.subjectBigrams {
			sum += rank.Indicator(c.search.fixBigrams.has(pair)) * c.search.bigrams.idf(pair) / idf(1, c.search.bigrams.texts)
		}
		return math.Log1p(sum)
	}),
	feature("about-code", "its message speaks of the code that the fix changes", func(c *Candidate) float64 {
		return sqrt(cosine(c.search.codeTerms, c.messageTerms, c.search.messageWords.idf))
	}),
	feature("about-tests", "its message speaks of what the fix's tests do", func(c *Candidate) float64 {
		return sqrt(cosine(c.search.testTerms, c.messageTerms, c.search.messageWords.idf))
	}),
	feature("about-nearby", "its subject speaks of the code around the fix", func(c *Candidate) float64 {
		return sqrt(cosine(c.search.nearbyTerms, c.subjectTerms, c.search.messageWords.idf))
	}),
	ownTopic,
	feature("on-topic", codeHasWords, func(c *Candidate) float64 { return c.wordShare(wordInHunks, allWords) }),
	feature("raised-topic", codeHasWords, func(c *Candidate) float64 { return c.wordShare(wordAdded, allWords) }),
	feature("raised-subject", codeHasWords, func(c *Candidate) float64 { return c.wordShare(wordAdded, c.search.query.subjectWords) }),
	feature("lowered-topic", "removed words of the fix's message", func(c *Candidate) float64 { return c.wordShare(wordRemoved, allWords) }),
	feature("local-topic", "changed "+codeInMessage, func(c *Candidate) float64 { return c.wordShare(wordChangedAroundFix, allWords) }),
	feature("local-subject", "changed "+codeInMessage, func(c *Candidate) float64 { return c.wordShare(wordChangedAroundFix, c.search.query.subjectWords) }),
	feature("shared-words", likeMessage, func(c *Candidate) float64 { return math.Log1p(3 * math.Pow(floats.Norm(c.sharedWords(), 2), 2)) }),
	feature("rarest-word", likeMessage, func(c *Candidate) float64 { return slices.Max(c.sharedWords()) }),
	feature("same-scope", likeMessage, func(c *Candidate) float64 {
		return cosine(scopeOf(c.search.subject), scopeOf(c.subject), func(textindex.Term) float64 { return 1 })
	}),
	feature("message-length", "", func(c *Candidate) float64 { return logCount(len(c.messageTerms)) }),
	feature("lead", "is recent, and about the same things as the fix", func(c *Candidate) float64 { return sqrt(c.recentScore) }),
	feature("says-cosmetic", "", subjectSays("style whitespace format reformat indent typo spell comment cosmetic checkpatch checkstyle lint warning licen copyright javadoc renam")),
	feature("says-refactor", "", subjectSays("refactor clean simplif rework mov split reorgan restructur extract factor consolidat")),
	feature("says-convert", "", subjectSays("convert replac switch migrat port use")),
	feature("says-feature", "", subjectSays("add support implement introduc new enabl allow")),
	feature("says-fix", "", func(c *Candidate) float64 { return rank.Indicator(message.IsFix(c.subject)) }),
	feature("says-revert", "", func(c *Candidate) float64 { return rank.Indicator(message.IsRevert(c.Commit.Message)) }),
}

func ofFix(name string, measure func(*search) float64) Feature {
	return feature(name, "", func(c *Candidate) float64 { return measure(c.search) })
}

// fixSays measures whether the fix's message matches a pattern.
func fixSays(name, pattern string) Feature {
	words := lazyregexp.New(pattern)
	return ofFix(name, func(s *search) float64 { return rank.Indicator(words().MatchString(head(strings.ToLower(s.message)))) })
}

// fixHunks measures the weight of the fix's hunks of some kind.
func fixHunks(name string, is func(*fixHunk) bool) Feature {
	return ofFix(name, func(s *search) float64 { return s.hunksWhere(is) })
}

// fixFeatures tell how far to trust the other features, and how likely it is that no candidate is the culprit.
var fixFeatures = []Feature{
	ofFix("fix-cuts", func(s *search) float64 { return float64(s.traced[removedToken]) }),
	ofFix("fix-deletes", func(s *search) float64 { return float64(s.traced[deletedLine]) }),
	ofFix("fix-in-functions", func(s *search) float64 { return float64(s.traced[inFunction]) }),
	ofFix("fix-hunks", func(s *search) float64 { return logCount(len(s.hunks)) }),
	ofFix("fix-additions", func(s *search) float64 { return logCount(len(s.query.addedTrigrams)) }),
	ofFix("fix-writers", func(s *search) float64 { return logCount(len(s.changersAtFix)) }),
	fixHunks("fix-only-removes", func(h *fixHunk) bool { return len(h.new.tokens) == 0 }),
	fixHunks("fix-tweaks", func(h *fixHunk) bool { return h.OldLen > 0 && h.NewLen > 0 && h.changedTokens() <= 4 }),
	fixHunks("fix-of-tests", func(h *fixHunk) bool { return h.file.isTest }),
	fixHunks("fix-of-source", func(h *fixHunk) bool { return h.file.importance == 1 }),
	ofFix("fix-files", func(s *search) float64 { return logCount(len(s.files)) }),
	ofFix("fix-words", func(s *search) float64 { return logCount(len(s.query.words)) }),
	ofFix("fix-own-share", func(s *search) float64 { return ratio(s.byParentAuthor, len(s.candidates)) }),
	ofFix("fix-by-writer", func(s *search) float64 { return rank.Indicator(s.mainWriter.hasParentAuthor()) }),
	ofFix("fix-code-age", func(s *search) float64 { return math.Log1p(s.mainWriter.age()) }),
	fixSays("fix-regression", `regress|broke|no longer|used to|previously|restore|revert|refactor|accident|recent`),
	fixSays("fix-after-change", `\b(since|after|now)\b|anymore|changed|switch|conversion|migrat`),
	fixSays("fix-after-addition", `introduc|added`),
	fixSays("fix-of-build", `build|compil|warning|undefined|undeclared`),
	fixSays("fix-by-analysis", `coverity|static anal|smatch|asan|saniti|findbugs|spotbugs|lint`),
	fixSays("fix-of-leak", `leak|free`),
	fixSays("fix-of-crash", `crash|null|segf|\bnpe|panic`),
	fixSays("fix-of-race", `\brace|\b(dead)?lock`),
	fixSays("fix-of-slip", `typo|spell|wrong|incorrect`),
	fixSays("fix-of-omission", `forg[oe]t|\bmiss`),
}
