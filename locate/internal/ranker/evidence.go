package ranker

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/rank"
	"github.com/faultline/faultline/internal/textindex"
)

// Evidence is one reason for a candidate's score.
type Evidence struct {
	// Signal is the strongest of the signals that share the reason.
	Signal string
	Source Source
	Text   string
	// Weight is what those signals add to the logarithm of the odds, compared with an average candidate.
	Weight float64
}

// A reason puts into words what high values of some signals mean for a candidate
// of type C. Signals that share a reason are shown as one piece of evidence.
type reason[C any] struct {
	text string
	// detail, if set, gives text with the words, lines or commits behind it, or "" if there are none.
	detail func(c C, text string) string
}

func says[C any](text string) *reason[C] { return &reason[C]{text: text} }

func (r *reason[C]) describe(c C) string {
	if r.detail == nil {
		return r.text
	}
	return cmp.Or(r.detail(c, r.text), r.text)
}

// The reasons that several signals of files share, or that have details.
var (
	hasWords   = &reason[file]{"has the report's words", func(f file, text string) string { return listed(text, f.bestWords(f.Body)) }}
	pathWords  = &reason[file]{"its path has the report's words", func(f file, text string) string { return listed(text, f.bestWords(f.nameWords, f.folderWords)) }}
	showsWords = &reason[file]{"shows users the report's words", func(f file, text string) string { return listed(text, f.bestWords(f.Visible)) }}
	defines    = &reason[file]{"defines what the report names", func(f file, text string) string { return listed(text, f.bestKeys(false)) }}
	hasString  = &reason[file]{"has a string that the report quotes", func(f file, text string) string { return listed(text, f.bestKeys(true)) }}
	inTrace    = &reason[file]{"is in the stack trace", func(f file, text string) string {
		if frames := f.mentions.frames[f.id]; len(frames) > 0 && len(frames[0].Function) > 0 {
			return text + ", at " + frames[0].Function[len(frames[0].Function)-1]
		}
		return ""
	}}
	hasPassage = &reason[file]{"has a passage that reads like the report", func(f file, _ string) string {
		if spans := f.passages.files[f.id].spans; len(spans) > 0 {
			return fmt.Sprintf("lines %d-%d read like the report", spans[0].Start, spans[0].End)
		}
		return ""
	}}
	similarCommits = &reason[file]{"was changed by commits that read like the report", func(f file, text string) string {
		if nearest := f.history.nearest; nearest.scores[f.id] > 0 {
			return text + ", such as " + f.Past[nearest.ages[f.id]].Label
		}
		return ""
	}}
	citedCommit = &reason[file]{"was changed by a commit that the report cites", func(f file, text string) string {
		return text + ": " + f.Past[f.history.cited.ages[f.id]].Label
	}}
	similarIssues = &reason[file]{"was changed for similar issues", func(f file, text string) string {
		if id := f.issues.nearestID[f.id]; id != "" {
			return text + ", such as " + id
		}
		return ""
	}}
	usedBySeed = &reason[file]{"is used by a likely file", func(f file, _ string) string {
		if seed, ok := f.related.linkedFrom[f.id]; ok {
			return "is used by " + f.Files[seed].Path
		}
		return ""
	}}
	hasRareName = says[file]("is one of the few files that have an identifier of the report")
	mentioned   = says[file]("is named in the report")
	active      = says[file]("has been changed often or lately")
	nearLikely  = says[file]("lies among likely files")
)

// The reasons that several signals of definitions share.
var (
	inLikelyFile     = says[*definition]("lies in a likely file")
	textMatches      = says[*definition]("has the report's words")
	nameMatches      = says[*definition]("its name has the report's words")
	named            = says[*definition]("is named in the report")
	usesNamed        = says[*definition]("uses a name that the report has")
	writtenBySimilar = &reason[*definition]{"was changed by commits that read like the report", func(d *definition, text string) string {
		return text + ", such as " + d.history.label
	}}
	ownerMatches = says[*definition]("belongs to a type that the report is about")
)

// meanRow gives the signals of an average candidate. A short list counts as filled
// up with rows of zeros, or a lone candidate would stand out in nothing.
func meanRow(rows [][]float32) []float32 {
	return rank.MeanRow(slices.Concat(rows, make([][]float32, max(shortlistFiles-len(rows), 0))))
}

// reasonsFor gives a piece of evidence for each reason that has a signal above the baseline.
func reasonsFor[C any](c C, signals []signal[C], model *rank.Model, row, baseline []float32) (evidence []Evidence) {
	contributions, done := model.Contributions(row, baseline), map[*reason[C]]bool{nil: true}
	for _, first := range signals {
		if done[first.reason] {
			continue
		}
		done[first.reason] = true
		e, highest := Evidence{Source: first.source}, 0.0
		for i, signal := range signals {
			if signal.reason != first.reason {
				continue
			}
			if e.Weight += contributions[i]; contributions[i] > highest && row[i] > baseline[i] {
				e.Signal, highest = signal.name, contributions[i]
			}
		}
		if e.Signal != "" && e.Weight >= leastEvidence {
			e.Text = first.reason.describe(c)
			evidence = append(evidence, e)
		}
	}
	return evidence
}

// leastEvidence is the smallest weight worth showing.
const leastEvidence = 0.15

// strongest gives the few weightiest pieces of evidence, in order.
func strongest(evidence []Evidence) []Evidence {
	slices.SortStableFunc(evidence, func(a, b Evidence) int { return cmp.Compare(b.Weight, a.Weight) })
	return evidence[:min(len(evidence), 5)]
}

// explain gives the evidence for a file, from its row and its boost by embedding.
func (f file) explain(row, baseline []float32, boost float64) []Evidence {
	evidence := reasonsFor(f, fileSignals, f.model(Files), row, baseline)
	if boost >= leastEvidence {
		evidence = append(evidence, Evidence{"embedding", Text, "is near the report in meaning", boost})
	}
	evidence = strongest(evidence)
	if slices.ContainsFunc(evidence, func(e Evidence) bool { return strings.HasPrefix(e.Text, hasWords.text) }) {
		return evidence
	}
	return append(evidence, f.sharedWords()...)
}

// sharedWords lists the words that a file shares with the report. People want to
// see them even where they do not set the file apart.
func (f file) sharedWords() []Evidence {
	if f.text.whole.report[f.id] == 0 {
		return nil
	}
	return []Evidence{{Signal: "words", Source: Text, Text: hasWords.describe(f)}}
}

func listed(text string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return text + ": " + strings.Join(items, ", ")
}

// bestWords gives the report's words that count most in some bags.
func (s *search) bestWords(bags ...textindex.Bag) []string {
	scores := make([]float64, len(s.words.terms))
	for _, bag := range bags {
		s.words.query.Match(bag, func(i, count int) {
			scores[i] += s.words.terms[i].weight * s.words.terms[i].idf * textindex.Saturate(float64(count))
		})
	}
	return bestTexts(s.words.query, scores, 5)
}

// bestKeys gives the file's rarest exact matches, either of strings or of names.
func (f file) bestKeys(ofStrings bool) []string {
	scores := make([]float64, len(f.exact.keys))
	f.exact.query.Match(f.Keys, func(i, _ int) {
		if k := &f.exact.keys[i]; k.isString() == ofStrings {
			scores[i] = k.weight() * k.share()
		}
	})
	return bestTexts(f.exact.query, scores, 3)
}

// bestTexts gives the texts of a query's best terms, except those within a better one.
func bestTexts(q *textindex.Query, scores []float64, most int) (texts []string) {
	for _, hit := range textindex.Top(scores, 2*most, nil, nil) {
		text := q.Word(hit.Doc)
		if len(texts) < most && !slices.ContainsFunc(texts, func(better string) bool { return strings.Contains(better, text) }) {
			texts = append(texts, text)
		}
	}
	return texts
}
