package ranker

import (
	"slices"
	"sync"

	"github.com/faultline/faultline/internal/filerole"
	"github.com/faultline/faultline/internal/textindex"
)

// This file puts the code that does the work before the files that only echo it:
// copies of libraries, examples, generated files, bundles and help texts. They match a
// report as well or better, but come first too seldom in training for a fit to learn of them.

// putEchoesBehind corrects the scores of the shortlist. An echo stays ahead of files
// whose words match less than half as well, as the report may be about it after all.
func (s *search) putEchoesBehind(candidates []Candidate, scores []float64) {
	const share = 0.2 // An echo keeps at most this much of the leader's score.
	s.echoes = map[int]bool{}
	isEcho, words := s.echoes, s.text.whole.report
	for _, c := range candidates {
		isEcho[c.File] = s.file(c.File).isEcho()
	}
	for _, echo := range candidates {
		if isEcho[echo.File] {
			putBehind(candidates, scores, share, func(c Candidate) bool { return c.File == echo.File }, func(c Candidate) bool {
				return s.product[c.File] && !isEcho[c.File] && 2*words[c.File] >= words[echo.File]
			})
		}
	}
}

// withoutEchoes leaves out the echoes among ranked files, but for one that comes first.
func (s *search) withoutEchoes(ranked []Candidate) []Candidate {
	return slices.DeleteFunc(slices.Clone(ranked), func(c Candidate) bool { return s.echoes[c.File] && c.File != ranked[0].File })
}

func (f file) isEcho() bool {
	const mostlyHelp = 0.5
	switch {
	case f.bundles[f.id]:
		return true // Users have only the bundle, so their traces name it.
	case f.isPointedAt():
		return false
	case f.hasRole(filerole.Generated):
		return true // A fix may change it, but only by changing its source.
	case f.isCopy(), f.is(filerole.Example) && !f.titleHasAny(exampleWords()) && !f.isMaintained():
		return true
	}
	return f.shareInHelp() >= mostlyHelp && !f.titleHasAny(helpWords())
}

// isPointedAt tells whether the report gives the file's path or crashed in it, or its
// title names the file or something that only the file defines.
func (f file) isPointedAt() bool {
	const surely = 0.8
	m, e := &f.mentions, &f.exact
	return max(m.path[f.id], m.module[f.id], m.asCode[inTitle][f.id]) >= leastCertainty || m.innermost[f.id] == 1 || len(m.lines[f.id]) > 0 ||
		max(e.types[inTitle][f.id], e.functions[inTitle][f.id]) >= surely
}

// isCopy tells whether the file belongs to another project, which is then where it gets fixed.
func (f file) isCopy() bool { return f.hasRole(filerole.Vendored) && !f.isMaintained() }

// isMaintained tells whether the project fixes the file itself, again and again.
func (f file) isMaintained() bool {
	const fewestFixes = 1.5
	return f.uses(History) && f.history.fixes[f.id] >= fewestFixes
}

// The words by which a report is about an example, or about help texts.
var (
	exampleWords = sync.OnceValue(func() textindex.Bag {
		return textindex.NewBag("example demo sample tutorial snippet bench benchmark story")
	})
	helpWords = sync.OnceValue(func() textindex.Bag { return textindex.NewBag("help usage typo wording documentation docs manual") })
)

// titleHasAny tells whether the title has one of the words. The rest of a report has them by chance.
func (s *search) titleHasAny(words textindex.Bag) bool {
	return slices.ContainsFunc(s.words.terms, func(w *term) bool { return w.inTitle() && words.Count(w.id) > 0 })
}

// shareInHelp gives the share of a file's match that it owes to the help texts of options.
func (f file) shareInHelp() float64 {
	if len(f.Help) == 0 {
		return 0
	}
	inHelp, total := 0.0, 1e-9
	f.words.query.Match(f.Body, func(i, count int) {
		w := f.words.terms[i]
		score := w.contrast * textindex.Saturate(float64(count))
		inHelp += score * min(float64(f.Help.Count(w.id))/float64(count), 1)
		total += score
	})
	return inHelp / total
}
