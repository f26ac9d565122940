package szz

import (
	"context"
	"slices"

	"github.com/faultline/faultline/internal/message"
	"github.com/faultline/faultline/tkg"
)

// namedShare is the probability that goes to the commits that a message gives as culprits.
const namedShare = 0.97

func (c Candidate) isNamed() bool { return c.Label == tkg.Named }

// promoteNamed puts first the ancestors that the fix's message gives as its
// culprits. If it names a commit of another branch, the candidate with the
// same subject stands for that.
func (t *Task) promoteNamed(ctx context.Context, ranked []Candidate) ([]Candidate, error) {
	var named []Candidate
	for _, cited := range message.Commits(t.Fix.Message) {
		if !cited.Role.Blames() {
			continue
		}
		hash, err := t.Repo.Resolve(cited.Hash)
		if err != nil || t.Parent.IsZero() {
			continue // most often a word or number that is no hash
		}
		isAncestor, err := t.Repo.IsAncestor(ctx, hash, t.Parent)
		if err = t.tolerate(err); err != nil {
			return nil, err
		}
		commit, err := t.commit(hash)
		if err != nil {
			return nil, err
		}
		if isAncestor && t.tooLate(commit) {
			continue
		}
		i := slices.IndexFunc(ranked, func(c Candidate) bool {
			return c.Commit == hash || !isAncestor && t.commits[c.Commit].Subject() == commit.Subject()
		})
		c := Candidate{Commit: hash}
		if i >= 0 {
			c = ranked[i]
			ranked = slices.Delete(ranked, i, i+1)
		} else if !isAncestor || slices.ContainsFunc(named, func(c Candidate) bool { return c.Commit == hash }) {
			continue
		}
		named = append(named, c.namedAs(clip(cited.Sentence, 160)))
	}
	if len(named) == 0 {
		named, ranked = t.namedByIssue(ranked)
	}
	if len(named) == 0 {
		return ranked, nil
	}
	slices.SortStableFunc(named, byScore)
	for i := range named {
		named[i].Score = namedShare/float64(len(named)) + (1-namedShare)*named[i].Score
	}
	for i := range ranked {
		ranked[i].Score *= 1 - namedShare
	}
	return append(named, ranked...), nil
}

// namedByIssue parts the candidates whose pull request or issue the fix's message blames from the others.
func (t *Task) namedByIssue(ranked []Candidate) (named, others []Candidate) {
	blamed := message.BlamedIssues(t.Fix.Message)
	if len(blamed) == 0 {
		return nil, ranked
	}
	for _, c := range ranked {
		own := message.OwnIssues(t.commits[c.Commit].Message)
		if i := slices.IndexFunc(own, func(id string) bool { return slices.Contains(blamed, id) }); i >= 0 {
			named = append(named, c.namedAs("its pull request or issue, "+own[i]))
		} else {
			others = append(others, c)
		}
	}
	return named, others
}

func (c Candidate) namedAs(quote string) Candidate {
	c.Label = tkg.Named
	c.Evidence = append([]Evidence{{Signal: "named", Text: "is named by the fix's message: " + quote}}, c.Evidence...)
	return c
}

func clip(text string, n int) string {
	if runes := []rune(text); len(runes) > n {
		return string(runes[:n-1]) + "…"
	}
	return text
}
