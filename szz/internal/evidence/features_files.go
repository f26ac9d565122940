package evidence

import (
	"path"
	"slices"

	"github.com/faultline/faultline/internal/filerole"
	"github.com/faultline/faultline/internal/rank"
	"github.com/faultline/faultline/szz/gitrepo"
)

// This file has the features of the paths that a candidate changed.

// maxComparedPaths is how many of a commit's paths are compared with the fix.
const maxComparedPaths = 40

// A footprint is what the paths of a candidate's changed files say.
type footprint struct {
	// testShare and sourceShare are the shares of tests and of the product's source among them.
	testShare, sourceShare float64

	// The rest is about the files that the fix does not change. Each number is the largest over the source files among them.

	// namedFile is how clearly the fix names the file.
	namedFile float64
	// coChange is the share of the other commits to the fix's files that changed it too.
	coChange float64
	// nearness is the share of a fixed file's path that its path starts with.
	nearness float64
	// pathTerms has the words of the names of the files and their folders.
	pathTerms termSet
}

// A changedPath is a path that some candidate changed.
type changedPath struct {
	isTest, isSource bool
	terms            termSet
	named, nearness  float64
	// together adds up the weights of the commits that changed it with a file of the fix.
	together float64
}

func (s *search) newChangedPath(file string) *changedPath {
	role := filerole.Of(file)
	p := &changedPath{
		isTest: role&filerole.Test != 0, isSource: role&(filerole.Source|filerole.Test) == filerole.Source,
		terms: termsOf(filerole.Stem(file) + " " + path.Base(path.Dir(file))), named: s.fileNames.weightOf(file),
	}
	for _, fixed := range s.files[:min(len(s.files), maxComparedPaths)] {
		p.nearness = max(p.nearness, min(ratio(closeness(file, fixed.OldPath), len(fixed.OldPath)), 1))
	}
	return p
}

// comparePaths sets the footprints, given each candidate's changed files and the fix's by their paths.
func (s *search) comparePaths(lists [][]gitrepo.Change, fixFiles map[string]*fixFile) {
	paths, weights, total := map[string]*changedPath{}, make([]float64, len(lists)), 1.0
	for i, changes := range lists {
		weights[i] = rank.Indicator(!s.candidates[i].isElsewhere()) * coChangeWeight(changes)
		total += weights[i]
		for _, change := range changes[:min(len(changes), maxComparedPaths)] {
			if paths[change.Path] == nil {
				paths[change.Path] = s.newChangedPath(change.Path)
			}
			paths[change.Path].together += weights[i]
		}
	}
	for i, c := range s.candidates {
		changes := lists[i][:min(len(lists[i]), maxComparedPaths)]
		for _, change := range changes {
			p := paths[change.Path]
			c.testShare += rank.Indicator(p.isTest) / float64(len(changes))
			c.sourceShare += rank.Indicator(p.isSource) / float64(len(changes))
			if fixFiles[change.Path] != nil {
				continue
			}
			if c.pathTerms = append(c.pathTerms, p.terms...); p.isSource {
				c.namedFile, c.nearness = max(c.namedFile, p.named), max(c.nearness, p.nearness)
				c.coChange = max(c.coChange, (p.together-weights[i])/total)
			}
		}
		slices.Sort(c.pathTerms)
		c.pathTerms = slices.Compact(c.pathTerms)
		s.pathWords.add(c.pathTerms)
	}
}

var fileFeatures = []Feature{
	feature("named-file", "changed another file that the fix names", func(c *Candidate) float64 { return c.namedFile }),
	feature("co-changed", "changed a file that often changes with the fix's", func(c *Candidate) float64 { return sqrt(c.coChange) }),
	feature("near-file", "", func(c *Candidate) float64 { return c.nearness }),
	feature("test-share", "", func(c *Candidate) float64 { return c.testShare }),
	feature("source-share", "", func(c *Candidate) float64 { return c.sourceShare }),
	feature("paths-in-message", "changed other files whose names have words of the fix's message", func(c *Candidate) float64 {
		return sqrt(cosine(c.search.fixTerms, c.pathTerms, c.search.pathWords.idf))
	}),
	feature("paths-in-code", "changed other files whose names have words of the fix's code", func(c *Candidate) float64 {
		return sqrt(cosine(c.search.codeTerms, c.pathTerms, c.search.pathWords.idf))
	}),
	feature("tokens-elsewhere", "", func(c *Candidate) float64 { return logCount(c.inOtherFiles.addedTokens + c.inOtherFiles.removedTokens) }),
}
