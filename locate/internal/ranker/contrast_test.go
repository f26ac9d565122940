package ranker

import (
	"maps"
	"slices"
	"testing"

	"github.com/faultline/faultline/internal/lexer"
	"github.com/faultline/faultline/internal/textindex"
	"github.com/faultline/faultline/locate/internal/digest"
)

// searched matches a title against some files, which are numbered in order of path.
func searched(t *testing.T, title string, texts map[string]string, past ...Commit) *search {
	t.Helper()
	c := Corpus{Past: past, Activity: new(ActivityCache)}
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		c.Files = append(c.Files, NewFile(path, digest.Summarize(lexer.For(path), texts[path]), true))
	}
	c.Catalog = NewCatalog(c.Files, new(Corpus))
	s := newSearch(t.Context(), c, Query{Title: title})
	t.Cleanup(s.takeSlab())
	s.scoreText()
	s.scoreHistory()
	return s
}

func commits(n int, message string, file int32) []Commit {
	return slices.Repeat([]Commit{{Message: textindex.NewBag(message), Files: []int32{file}, Size: 1}}, n)
}

func TestWordThatTheLikelyFilesShareCountsLess(t *testing.T) {
	// The two words are equally rare.
	s := searched(t, "panel shadow", map[string]string{"a.py": "panel", "b.py": "panel", "c.py": "shadow", "d.py": "shadow"})
	s.scoreContrast([]Candidate{{File: 0, Score: 0.4}, {File: 1, Score: 0.4}, {File: 2, Score: 0.2}})
	if words := s.contrast.whole; words[2] <= words[0] {
		t.Errorf("the files score %v, want the shadow ahead of the panel", words)
	}
}

func TestHistoryTellsWhichWordsPointAtCode(t *testing.T) {
	s := searched(t, "tooltip flickers", map[string]string{"a.py": "tooltip", "b.py": "flickers", "c.py": "other"},
		slices.Concat(commits(10, "Move the tooltip", 0), commits(10, "It flickers", 2))...)
	precisions := s.wordPrecisions()
	of := func(word string) float64 { return precisions[s.words.query.Place(firstTerm(word))] }
	if of("tooltip") < 0.8 || of("flickers") > 0.1 {
		t.Errorf("the precision of tooltip is %.2f, and that of flickers %.2f", of("tooltip"), of("flickers"))
	}
}

func TestMessageLikelihoodDoesNotFavourABusyFile(t *testing.T) {
	s := searched(t, "tooltip", map[string]string{"busy.py": "tooltip", "quiet.py": "tooltip"},
		slices.Concat(commits(5, "Move the tooltip", 0), commits(95, "Tidy", 0), commits(3, "Move the tooltip", 1))...)
	s.scoreContrast(nil)
	s.scoreMessageLikelihood([]int{0, 1})
	if ratios := s.history.likelihood; ratios[0] >= 0 || ratios[1] <= 0 {
		t.Errorf("the log ratios are %v, want the busy file below zero and the quiet one above", ratios)
	}
}
