package evidence

import (
	"math"
	"slices"
)

// This file has the features of what few candidates did. Each name, trigram or word
// of the query is shared out among the candidates that changed its uses in the same way:
// if three commits added calls of a function that the fix removes, each owns a third of that name.

// sharers counts the candidates that added or removed each part of the query.
// One that did so both in the fix's files and in others counts twice for a trigram.
type sharers struct {
	addingCode, removingCode map[uint64]int
	addingWord               wordCounts
}

func (c *Candidate) allMatches() [2]*matches { return [...]*matches{&c.inFixFiles, &c.inOtherFiles} }

func (c *Candidate) addedWords() wordSet { return c.inFixFiles.addedWords | c.inOtherFiles.addedWords }

func (s *search) countSharers() {
	s.addingCode, s.removingCode = map[uint64]int{}, map[uint64]int{}
	for _, c := range s.candidates {
		s.addingWord.add(c.addedWords(), 1)
		for _, m := range c.allMatches() {
			for key := range m.addedCode {
				s.addingCode[key]++
			}
			for key := range m.removedCode {
				s.removingCode[key]++
			}
			for n, change := range m.names {
				if change&moreUses != 0 {
					n.users++
				}
				if change&fewerUses != 0 {
					n.droppers++
				}
			}
		}
	}
}

// ownNameFeature measures a candidate's part of the names of a source, of which it left more or fewer uses.
func ownNameFeature(title, explain string, source nameSource, how useChange) Feature {
	names := func(c *Candidate) []*name {
		return append(c.inFixFiles.changedNames(source, how), c.inOtherFiles.changedNames(source, how)...)
	}
	f := feature(title, explain, func(c *Candidate) float64 {
		sum := 0.0
		for _, n := range names(c) {
			among := n.users
			if how == fewerUses {
				among = n.droppers
			}
			sum += n.weights[source] / float64(among)
		}
		return sqrt(sum)
	})
	f.names = names
	return f
}

// ownCode is a candidate's part of the wanted trigrams that are in its sets.
func ownCode(wanted keySet, sharers map[uint64]int, sets ...keySet) float64 {
	sum := 0.0
	for _, set := range sets {
		var keys []uint64
		for key := range set {
			if wanted[key] {
				keys = append(keys, key)
			}
		}
		slices.Sort(keys) // so that the sum rounds alike on every run
		for _, key := range keys {
			sum += 1 / float64(sharers[key])
		}
	}
	return math.Log1p(sum)
}

func (c *Candidate) ownAdded(wanted keySet) float64 {
	return ownCode(wanted, c.search.addingCode, c.inFixFiles.addedCode, c.inOtherFiles.addedCode)
}

func (c *Candidate) ownRemoved(wanted keySet) float64 {
	return ownCode(wanted, c.search.removingCode, c.inFixFiles.removedCode, c.inOtherFiles.removedCode)
}

var ownCodeFeatures = []Feature{
	feature("own-echoed", addedAlike, func(c *Candidate) float64 { return c.ownAdded(c.search.query.addedTrigrams) }),
	feature("own-undone", broughtInCut, func(c *Candidate) float64 { return c.ownAdded(c.search.query.removedTrigrams) }),
	feature("own-restored", putsBack, func(c *Candidate) float64 { return c.ownRemoved(c.search.query.addedTrigrams) }),
	feature("own-same-cut", "removed the same code as the fix in other places", func(c *Candidate) float64 { return c.ownRemoved(c.search.query.removedTrigrams) }),
}

var ownTopic = feature("own-topic", codeHasWords, func(c *Candidate) float64 {
	return math.Log1p(c.addedWords().sum(func(word int) float64 { return earliness(word) / float64(c.search.addingWord[word]) }))
})
