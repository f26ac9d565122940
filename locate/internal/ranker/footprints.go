package ranker

import (
	"cmp"
	"math"
	"slices"

	"github.com/faultline/faultline/internal/textindex"
)

// This file finds where in the best files some earlier commits wrote. Fixes
// tend to land in lines that are new, or whose commit reads like the report.

// mostFootprints is how many diffs a search reads. Most of the gain comes with the first few.
const mostFootprints = 8

// A footprint is what one commit did to one of the parsed files.
type footprint struct {
	file *parsedFile
	age  int
	// interest decides which footprints are read.
	interest float64
	// lines has the keys of the lines that the commit wrote.
	lines textindex.Bag
}

// lineHistory sums what is known of the commits that wrote a block or a definition.
// A commit counts for less the more files and places it changed.
type lineHistory struct {
	// recent favours the newest commits.
	recent float64
	// likeReport and likeTitle favour those whose messages read like the report and its title.
	likeReport, likeTitle float64
	// cited counts those that the report cites.
	cited float64
	// label names the commit that reads most like the report, and nearest is how much it does.
	label   string
	nearest float64
}

// historyOf gives what a commit of some age counts for in one of its files.
func (s *search) historyOf(file, age int) lineHistory {
	h, weight := &s.history, s.history.weights[age]
	squared := func(similarities []float64) float64 {
		if similarities == nil {
			return 0
		}
		return weight * similarities[age] * similarities[age]
	}
	scores := lineHistory{recent: weight / (1 + float64(age)/5), likeReport: squared(h.likeReport), likeTitle: squared(h.likeTitle), label: s.Past[age].Label}
	if h.cited.scores[file] > 0 && int(h.cited.ages[file]) == age {
		scores.cited = weight
	}
	return scores
}

// add adds a commit that wrote in so many places.
func (h *lineHistory) add(commit lineHistory, places int) {
	share := 1 / math.Sqrt(float64(places))
	h.recent += share * commit.recent
	h.likeReport += share * commit.likeReport
	h.likeTitle += share * commit.likeTitle
	h.cited += share * commit.cited
	if likeness := commit.likeReport + commit.likeTitle; likeness > h.nearest {
		h.label, h.nearest = commit.label, likeness
	}
}

// chooseFootprints gives the footprints that are worth reading, the most interesting first.
func (s *search) chooseFootprints(files []*parsedFile) (chosen []footprint) {
	if !s.uses(History) {
		return nil
	}
	later := make([]int, len(files)) // How many newer commits changed each file.
	for age := range s.Past {
		c := &s.Past[age]
		for i, f := range files {
			if !slices.Contains(c.Files, int32(f.File)) {
				continue
			}
			later[i]++
			h, weight := s.historyOf(f.File, age), s.history.weights[age]
			interest := (h.likeReport+h.likeTitle/2+3*h.cited)/weight + math.Sqrt(h.recent/weight) + 0.2/float64(later[i])
			chosen = append(chosen, footprint{file: f, age: age, interest: interest * math.Sqrt(f.Score*weight)})
		}
	}
	slices.SortStableFunc(chosen, func(a, b footprint) int { return cmp.Compare(b.interest, a.interest) })
	return chosen[:min(len(chosen), mostFootprints)]
}

// scoreFootprint adds a commit to the history of the blocks and definitions that still have its lines.
func (s *search) scoreFootprint(f footprint) {
	const mostCopies = 2 // A line that is in more blocks does not tell where the commit wrote.
	query := new(textindex.Query)
	for key := range f.lines.All() {
		query.Add(key, "", 1)
	}
	having := make([][]*block, query.Len())
	for _, b := range f.file.blocks {
		query.Match(b.Terms, func(i, _ int) { having[i] = append(having[i], b) })
	}
	blocks, defs := map[*block]bool{}, map[*definition]bool{}
	for _, copies := range having {
		if len(copies) <= mostCopies {
			for _, b := range copies {
				blocks[b], defs[b.def] = true, true
			}
		}
	}
	commit := s.historyOf(f.file.File, f.age)
	for b := range blocks {
		b.history.add(commit, len(blocks))
	}
	for d := range defs {
		d.history.add(commit, len(defs))
	}
}
