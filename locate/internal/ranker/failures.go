package ranker

import (
	"fmt"
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/filerole"
	"github.com/faultline/faultline/internal/rank"
	"github.com/faultline/faultline/internal/textindex"
	"github.com/faultline/faultline/locate/internal/clues"
	"github.com/faultline/faultline/locate/internal/testfile"
)

// readFailingTests adds to the report what a reader of a test log would look up
// next: where the product crashed or, if it did not, the source of each failing
// test. What a test is named after is read as a part of the title.
func (s *search) readFailingTests() {
	const mostTests, mostLines = 8, 80
	if len(s.report.Failures) == 0 || s.readCrashSites() {
		return
	}
	for _, failure := range s.report.Failures[:min(len(s.report.Failures), mostTests)] {
		file, test := s.findTest(failure)
		if file == nil {
			continue
		}
		failure.Path = file.Path
		s.report.Add(s.ctx, clues.Passage{Kind: clues.Title, Text: failure.Subject()})
		if test == nil {
			continue
		}
		lines := strings.Split(file.Source(test), "\n")
		for _, line := range lines[:min(len(lines), mostLines)] {
			s.report.Add(s.ctx, clues.Passage{Kind: clues.Code, Text: line})
		}
	}
}

// callerShare is the most that a test or a caller keeps of the score of what it is put behind.
const callerShare = 0.5

// putCallersBehind corrects the scores for a report that is only a program's output.
// That quotes the failing test, or names each caller on the stack, so these match
// its words well whatever is wrong. So tests are put behind the product, and in a
// bare trace all files behind that of the innermost frame.
func (s *search) putCallersBehind(candidates []Candidate, scores []float64) {
	switch {
	case len(s.report.Failures) > 0:
		isTest := func(c Candidate) bool { return !s.product[c.File] && s.Files[c.File].is(filerole.Test) }
		putBehind(candidates, scores, callerShare, isTest, func(c Candidate) bool { return s.product[c.File] })
	case s.report.IsBareTrace():
		putBehind(candidates, scores, callerShare, func(c Candidate) bool { return !s.crashedIn(c) }, s.crashedIn)
	}
}

// crashedIn tells whether a candidate's file is that of the innermost frame in the product.
func (s *search) crashedIn(c Candidate) bool {
	return s.mentions.innermost[c.File] == 1 && s.product[c.File]
}

// putReportedFirst corrects the scores of definitions. If the innermost frame lies in the
// best file, or the report links to a line there, the function with that line goes first.
func (s *search) putReportedFirst(best Candidate, defs []Candidate, scores []float64) {
	if best.Reported.Start == 0 || best.Reported.Len() > 1 || s.mentions.frames[best.File] != nil && !s.crashedIn(best) {
		return
	}
	isSite := func(d Candidate) bool {
		return d.File == best.File && d.Reported == best.Reported && d.Definition.IsFunction()
	}
	putBehind(defs, scores, callerShare, func(d Candidate) bool { return !isSite(d) }, isSite)
}

// putBehind scales down the scores of the followers, until the best has at most
// a share of that of the best leader. The scores still add up to 1.
func putBehind(candidates []Candidate, scores []float64, share float64, follows, leads func(Candidate) bool) {
	var follower, leader, sum float64
	for i, c := range candidates {
		follower = max(follower, scores[i]*rank.Indicator(follows(c)))
		leader = max(leader, scores[i]*rank.Indicator(leads(c)))
	}
	if leader == 0 || follower <= share*leader {
		return
	}
	for i, c := range candidates {
		if follows(c) {
			scores[i] *= share * leader / follower
		}
		sum += scores[i]
	}
	for i := range scores {
		scores[i] /= sum
	}
}

// readCrashSites adds to the title the innermost frame of each stack that lies in
// the product. It tells whether there is any.
func (s *search) readCrashSites() bool {
	const mostStacks = 8
	read := map[int]bool{}
	for _, frame := range innermostFirst(s.report.Frames) {
		files := s.filesAt(frame.Path)
		if read[frame.Stack] || len(read) == mostStacks || len(files) == 0 || files[0].weight < 1 || !s.product[files[0].file] {
			continue
		}
		read[frame.Stack] = true
		function := strings.Join(frame.Function[max(len(frame.Function)-2, 0):], ".")
		s.report.Add(s.ctx, clues.Passage{Kind: clues.Title, Text: fmt.Sprintf("`%s` `%s`", s.Files[files[0].file].Path, function)})
	}
	return len(read) > 0
}

// findTest gives the file and the case of a failing test. The case is nil if
// only the file is known, and the file too if the corpus has no such test.
func (s *search) findTest(failure clues.Test) (file *testfile.File, _ *testfile.Case) {
	const mostFiles = 6
	var named, others []int
	for _, f := range s.filesAt(failure.Path) {
		named = append(named, f.file)
	}
	for _, part := range slices.Backward(failure.Name) { // A class or a module.
		named = append(named, s.byStem[nameKey(part)]...)
	}
	name := ""
	if n := len(failure.Name); n > 0 {
		name = failure.Name[n-1]
		term := textindex.WholeName(name)
		for id, f := range s.Files {
			if f.Names.Count(term) > 0 && f.is(filerole.Test) {
				others = append(others, id)
			}
		}
	}
	files := slices.Concat(named, others)
	for i, id := range files[:min(len(files), mostFiles)] {
		tests := s.Tests(id)
		if tests == nil {
			continue
		}
		for j, c := range tests.Cases {
			if len(c.Name) > 0 && c.Name[len(c.Name)-1] == name || c.Title != "" && (c.Title == failure.Title || c.Title == name) {
				return tests, &tests.Cases[j]
			}
		}
		if i < len(named) && file == nil && s.Files[id].is(filerole.Test) {
			file = tests
		}
	}
	return file, nil
}
