package evidence

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/faultline/faultline/internal/message"
	"github.com/faultline/faultline/szz/gitrepo"
)

// Input is one fix, which has a parent, and the means to trace it.
type Input struct {
	Repo  *gitrepo.Repo
	Fix   *gitrepo.Commit
	Diffs []gitrepo.FileDiff
	// Depth bounds the versions that are read of each file.
	Depth         int
	MaxCandidates int

	// ReadCommit reads a commit.
	ReadCommit func(gitrepo.Hash) (*gitrepo.Commit, error)
	// Ignore tells the commits to look through, as git blame --ignore-rev does.
	Ignore func(gitrepo.Hash) bool
	// Exclude tells the commits that cannot be the answer.
	Exclude func(*gitrepo.Commit) bool
	// Tolerate returns nil for an error that only makes the result incomplete.
	Tolerate func(error) error
	// Notice is told of each version, so as to learn where history is cut off.
	Notice func(*gitrepo.Version)
}

// A Result is a fix's candidates with their features.
type Result struct {
	// Candidates are in the order in which they were met: each file's newest first.
	Candidates []*Candidate
	// Rows has each candidate's value for each of [Features].
	Rows [][]float32
	// Traced is false if the fix had no line to trace.
	Traced bool
	// Language is that of the fix's heaviest hunk, or "" if that is not in a program.
	Language string
}

// A search is the state of one call of Gather.
type search struct {
	Input
	ctx    context.Context
	parent *gitrepo.Commit
	// message is the fix's, without trailers.
	message string
	subject string
	files   []*fixFile
	// hunks are those that have weight, the heaviest first.
	hunks []*fixHunk
	query query
	// matching is held to use the query from several goroutines, as it caches what it finds.
	matching sync.Mutex
	// traced is the total weight of all traced tokens.
	traced     weights
	candidates []*Candidate
	byHash     map[gitrepo.Hash]*Candidate
	// recentLog gives the commits before the fix, which are read beside the trace.
	recentLog func() ([]recentCommit, error)
	// recentWords counts the words in their messages.
	recentWords frequencies
	// commitsAgo numbers them from 1.
	commitsAgo map[gitrepo.Hash]int
	// daysBetweenCommits is the mean over the last ten of them.
	daysBetweenCommits float64
	fileNames          fileNames
	overview
	sharers
}

// Gather finds and measures the candidates.
func Gather(ctx context.Context, in Input) (*Result, error) {
	parent, err := in.ReadCommit(in.Fix.Parents[0])
	if err != nil {
		return nil, err
	}
	s := &search{
		Input: in, ctx: ctx, parent: parent, message: proseOf(in.Fix), subject: message.Subject(proseOf(in.Fix)),
		byHash: map[gitrepo.Hash]*Candidate{}, commitsAgo: map[gitrepo.Hash]int{},
	}
	s.recentLog = sync.OnceValues(s.readRecentCommits)
	var background sync.WaitGroup
	defer background.Wait()
	background.Go(func() { _, _ = s.recentLog() })
	for _, step := range []func() error{s.readFix, s.traceFiles, s.searchElsewhere, s.shortlist, s.compareCandidates} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	result := &Result{Candidates: s.candidates, Traced: len(s.hunks) > 0}
	if result.Traced && s.hunks[0].file.syntax.IsProgram() {
		result.Language = s.hunks[0].file.syntax.Name
	}
	for n, c := range s.candidates {
		row := make([]float32, len(Features))
		for i, feature := range Features {
			if feature.Family == fixFamily && n > 0 {
				row[i] = result.Rows[0][i]
			} else {
				row[i] = float32(feature.measure(c))
			}
		}
		result.Rows = append(result.Rows, row)
	}
	return result, nil
}

// proseOf gives a commit's message without trailers, and only the start of one that is a dump of data.
func proseOf(c *gitrepo.Commit) string { return message.Prose(c.Message[:min(len(c.Message), 32<<10)]) }

// byRoughScore ranks the candidates by what is known before their commits are read.
func (s *search) byRoughScore() []*Candidate {
	scores := map[*Candidate]float64{}
	for _, c := range s.candidates {
		score := float64(c.removedNearFix) + 0.5/float64(2+c.depth) + 0.1*float64(min(c.inFixFiles.removedCode.countIn(s.query.addedTrigrams), 10))
		for r := range relationCount {
			score += float64(c.wrote[r] + c.changed[r] + c.blamed[r])
		}
		for source := range sourceCount {
			score += c.inFixFiles.nameWeight(source, moreUses|fewerUses)
		}
		scores[c] = score
	}
	return slices.SortedStableFunc(slices.Values(s.candidates), func(a, b *Candidate) int { return cmp.Compare(scores[b], scores[a]) })
}

// shortlist reads the candidates' commits. It drops those that cannot be the answer
// and the least likely past MaxCandidates, and joins the copies of one change.
func (s *search) shortlist() error {
	type change struct {
		fingerprint      uint64
		authorAndSubject string
		authored         int64
	}
	first := map[change]*Candidate{}
	kept := map[*Candidate]bool{}
	for _, c := range s.byRoughScore() {
		if len(kept) == s.MaxCandidates {
			break
		}
		if s.Ignore(c.Hash) && c.wrote.atFix() == 0 {
			continue
		}
		commit, err := s.ReadCommit(c.Hash)
		if err != nil {
			return err
		}
		c.Commit, c.subject = commit, message.Subject(proseOf(commit))
		key := change{c.inFixFiles.fingerprint, commit.Author.Email + c.subject, commit.Author.When.Unix()}
		switch original := first[key]; {
		case s.Exclude(commit):
		case original != nil && key.fingerprint != 0:
			original.addCopy(c)
		default:
			first[key], kept[c] = c, true
		}
	}
	s.candidates = slices.DeleteFunc(s.candidates, func(c *Candidate) bool { return !kept[c] })
	return nil
}
