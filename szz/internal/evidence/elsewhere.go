package evidence

import (
	"cmp"
	"math"
	"path"
	"slices"
	"time"

	"github.com/faultline/faultline/internal/filerole"
	"github.com/faultline/faultline/internal/linediff"
	"github.com/faultline/faultline/internal/parallel"
	"github.com/faultline/faultline/szz/gitrepo"
)

// recentCommits is how many commits before the fix are searched by their messages.
const recentCommits = 400

// A recentCommit is one of those, with how like the fix it is.
type recentCommit struct {
	hash  gitrepo.Hash
	when  time.Time
	terms termSet
	score float64
}

// searchElsewhere adds the recent commits, to any file, whose messages are about
// the same things as the fix, and the last few whatever they say. It matches the other files
// of the best of them, and of the best candidates so far, with the query. Then it searches the related files.
func (s *search) searchElsewhere() error {
	const maxAdded, maxMatched, lastCommits = 30, 8, 6
	if !slices.ContainsFunc(s.files, func(f *fixFile) bool { return f.text != nil }) {
		return nil
	}
	s.collectFileNames()
	toMatch := s.byRoughScore()[:min(len(s.candidates), maxMatched)]
	recent, err := s.rankRecentCommits()
	if err = s.Tolerate(err); err != nil {
		return err
	}
	added := 0
	for _, r := range recent {
		if s.byHash[r.hash] == nil && added < maxAdded && r.score > 0 {
			if c := s.candidate(r.hash); added < maxMatched {
				toMatch = append(toMatch, c)
			}
			added++
		}
		if len(s.hunks) > 0 && s.commitsAgo[r.hash] <= lastCommits && !slices.Contains(toMatch, s.candidate(r.hash)) {
			toMatch = append(toMatch, s.candidate(r.hash))
		}
		if c := s.byHash[r.hash]; c != nil {
			c.recentScore = r.score
		}
	}
	errs := make([]error, len(toMatch))
	if err := parallel.For(s.ctx, len(toMatch), func(i int) { errs[i] = s.matchOtherFiles(toMatch[i]) }); err != nil {
		return err
	}
	for _, err := range errs {
		if err := s.Tolerate(err); err != nil {
			return err
		}
	}
	return s.searchRelatedFiles()
}

// readRecentCommits gives the commits before the fix that are no merges, newest first.
func (s *search) readRecentCommits() (recent []recentCommit, err error) {
	for c, err := range s.Repo.Log(s.ctx, s.parent.Hash) {
		if err != nil || len(recent) == recentCommits {
			return recent, err
		}
		if len(c.Parents) == 1 {
			recent = append(recent, recentCommit{hash: c.Hash, when: c.Committer.When, terms: termsOf(proseOf(c))})
		}
	}
	return recent, nil
}

// rankRecentCommits compares the recent commits' messages with the fix's message,
// names and paths. The best comes first, and older ones count a little less.
func (s *search) rankRecentCommits() ([]recentCommit, error) {
	recent, err := s.recentLog()
	for i, r := range recent {
		s.commitsAgo[r.hash] = i + 1
		s.recentWords.add(r.terms)
	}
	if gaps := min(len(recent), 10) - 1; gaps > 0 {
		s.daysBetweenCommits = max(recent[0].when.Sub(recent[gaps].when).Hours()/24, 0) / float64(gaps)
	}
	var paths []string
	for _, f := range s.files {
		if f.importance > 0 {
			paths = append(paths, filerole.Stem(f.Path), path.Base(path.Dir(f.Path)))
		}
	}
	said, code := termsOf(s.message), s.query.nameTerms(paths, addedByFix, removedByFix, inMessage, fixedFunction)
	for i, r := range recent {
		similarity := cosine(said, r.terms, s.recentWords.idf) + cosine(code, r.terms, s.recentWords.idf)
		recent[i].score = similarity / math.Pow(float64(i+10)/10, 0.2)
	}
	slices.SortStableFunc(recent, func(a, b recentCommit) int { return cmp.Compare(b.score, a.score) })
	return recent, err
}

// matchOtherFiles matches the query with those of a commit's untraced files that
// the fix names, or that lie closest to its own. It may run for several candidates at once.
func (s *search) matchOtherFiles(c *Candidate) error {
	const maxMatchedFiles = 5
	changes, err := s.Repo.Changes(s.ctx, c.Hash, gitrepo.ChangeOptions{Limit: maxListedFiles})
	if err != nil {
		return err
	}
	changes = slices.DeleteFunc(changes, func(change gitrepo.Change) bool {
		isSame := func(f *fixFile) bool { return path.Base(f.OldPath) == path.Base(change.Path) }
		return change.Submodule || importanceOf(change.Path) == 0 || !c.isElsewhere() && slices.ContainsFunc(s.files, isSame)
	})
	toFix := make(map[string]int, len(changes))
	for _, change := range changes {
		named := int(100 * s.fileNames.weightOf(change.Path))
		for _, f := range s.files[:min(len(s.files), maxFiles)] {
			toFix[change.Path] = max(toFix[change.Path], named+closeness(change.Path, f.OldPath))
		}
	}
	slices.SortStableFunc(changes, func(a, b gitrepo.Change) int { return toFix[b.Path] - toFix[a.Path] })
	for _, change := range changes[:min(len(changes), maxMatchedFiles)] {
		before, after, err := s.readPair(change.Old, change.New, nil)
		if err != nil {
			return err
		}
		s.matchOtherFile(c, change.New, before, after)
	}
	return nil
}

// matchOtherFile matches with the query a candidate's change of a file, whose new content is blob.
func (s *search) matchOtherFile(c *Candidate, blob gitrepo.Hash, before, after *linediff.Text) {
	hunks := tokenizeHunks(before, after, linediff.Local(before, after))
	s.matching.Lock()
	defer s.matching.Unlock()
	c.inOtherFiles.add(&s.query, hunks)
	c.matchedBlobs = append(c.matchedBlobs, blob)
}
