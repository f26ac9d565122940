package ranker

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/faultline/faultline/internal/filerole"
	"github.com/faultline/faultline/internal/rank"
	"github.com/faultline/faultline/internal/textindex"
	"github.com/faultline/faultline/locate/internal/digest"
)

// This file decides when a file that is not source code competes with the source.
// Most training sets hold only fixes to source code, so a fit alone would bury all others.

// A kind is a class of files that a project treats alike.
type kind struct {
	// suffix is the files' suffix or, if they have none, their name.
	suffix string
	// document tells a manual's XML, say, from the product's.
	document bool
}

func (f *File) kind() kind {
	return kind{cmp.Or(f.ext, path.Base(f.Path)), f.is(filerole.Document | filerole.Translation)}
}

// findFixedKinds finds the kinds of file that are part of this project's product though
// they are not source code: those that its fixes change without changing any source.
// It gives each kind's share of the fixes.
func findFixedKinds(corpus *Corpus) map[kind]float64 {
	const fewestFixes, leastShare, leastShareOfDocuments = 2, 0.01, 0.25
	fixes, counts := 0.0, map[kind]float64{}
	for _, c := range corpus.Past {
		if !c.Fix || len(c.Files) == 0 {
			continue
		}
		if fixes++; slices.ContainsFunc(c.Files, func(file int32) bool { return corpus.Files[file].Product() }) {
			continue
		}
		for _, file := range c.Files {
			if f := corpus.Files[file]; !f.is(filerole.Test) && !f.isChangeLog() {
				counts[f.kind()] += 1 / float64(len(c.Files))
			}
		}
	}
	shares := map[kind]float64{}
	for kind, count := range counts {
		if share := count / fixes; count >= fewestFixes && share >= max(leastShare, leastShareOfDocuments*rank.Indicator(kind.document)) {
			shares[kind] = share
		}
	}
	return shares
}

// fixedKindShare is the share of the project's fixes that change only files of this
// one's kind. It is zero for source code, tests and change logs, and if the share is very small.
func (s *search) fixedKindShare(file int) float64 {
	if f := s.Files[file]; !f.is(filerole.Source|filerole.Test) && !f.isChangeLog() {
		return s.history.fixedKinds[f.kind()]
	}
	return 0
}

// scoreRareNames finds the identifiers of the report's title and prose that only a few files have.
func (s *search) scoreRareNames() {
	t := &s.text
	t.rareName, t.onlyHere = s.newColumn(), map[int]bool{}
	for i, w := range s.words.terms {
		if w.compound && (w.asCode || w.quoted) {
			s.scoreRareName(t.matches, i)
		}
	}
	hyphenated := new(textindex.Query)
	for _, quote := range s.report.Quotes {
		for name := range digest.Hyphenated(quote) {
			hyphenated.Add(digest.HyphenKey(name), name, 1)
		}
	}
	if hyphenated.Len() > 0 {
		matches := s.match(hyphenated, keyIndex)
		for i := range hyphenated.Len() {
			s.scoreRareName(matches, i)
		}
	}
	t.rareName.dampen()
}

// scoreRareName divides one mention among the files that have a query's i-th term, if they are few.
func (s *search) scoreRareName(matches *textindex.Matches, i int) {
	const mostFiles = 4
	var files []int
	matches.Each(i, func(file int, _ fieldCounts) {
		if !s.Files[file].is(filerole.Test | filerole.Translation) {
			files = append(files, file)
		}
	})
	if len(files) > mostFiles {
		return
	}
	// A document that has the name most often describes another file that has it.
	if others := slices.DeleteFunc(slices.Clone(files), func(file int) bool { return s.Files[file].is(filerole.Document) }); len(others) > 0 {
		files = others
	}
	for _, file := range files {
		s.text.rareName[file] += 1 / float64(len(files))
		s.text.onlyHere[file] = s.text.onlyHere[file] || matches.Frequency(i) == 0 // That counts product files.
	}
}

// isOnlyHolder tells whether a file that is no document has a rare name of the report
// that no source file has, and the report has few other rare names.
func (s *search) isOnlyHolder(file int) bool {
	const leastScore = 0.6
	return s.text.onlyHere[file] && s.text.rareName[file] >= leastScore && !s.Files[file].is(filerole.Document)
}

// liftOnlyHolders gives such a file at least half of the best score. It lacks most of what
// speaks for source code, such as definitions, but in training it is right one time in three.
func (s *search) liftOnlyHolders(candidates []Candidate, scores []float64) {
	least := slices.Max(scores) / 2
	for i, c := range candidates {
		if s.isOnlyHolder(c.File) {
			scores[i] = max(scores[i], least)
		}
	}
	floats.Scale(1/floats.Sum(scores), scores)
}

// countsAsSource is 1 for source code, and for another file if the project's fixes
// change its kind, if the title names it, or if it has a name of the report that no
// source file has. It is less for a build file that matches far better than any source.
func (f file) countsAsSource() float64 {
	const farBetter, inPart = 1.25, 0.7
	if f.is(filerole.Source) || f.fixedKindShare(f.id) > 0 || f.text.onlyHere[f.id] {
		return 1
	}
	name := path.Base(f.Path)
	notAWord := f.isBuildFile() || f.ext != "" || name == strings.ToUpper(name)
	switch {
	case notAWord && len(name) > 4 && strings.Contains(f.Title, name):
		return 1
	case f.isBuildFile() && min(f.text.whole.report[f.id], f.text.whole.title[f.id]) >= farBetter:
		return inPart
	}
	return 0
}

// onlyByKind tells whether the file counts as source for its kind alone.
func (f file) onlyByKind() bool { return f.fixedKindShare(f.id) > 0 && !f.text.onlyHere[f.id] }

// kindPrior lets a fit weigh how seldom the project's fixes change such a file's kind.
func (f file) kindPrior() float64 {
	if f.onlyByKind() {
		return math.Log(f.fixedKindShare(f.id))
	}
	return 0
}
