package ranker

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/faultline/faultline/internal/textindex"
	"github.com/faultline/faultline/locate/internal/clues"
	"github.com/faultline/faultline/locate/internal/digest"
)

// A term is a word or a phrase of the report.
type term struct {
	id textindex.Term
	// text is how the report first writes it.
	text string
	// counts is how often it occurs in each kind of passage.
	counts [clues.Kinds]float64
	// position is where the body first has it, in words from 1, or 0.
	position int
	// compound marks a whole identifier of several words, such as iconSize.
	compound bool
	// joined marks two adjacent words taken as one: "task manager" as taskmanager.
	joined bool
	// asCode marks a word that the title or the prose writes as code.
	asCode bool
	// quoted marks a word in quotation marks.
	quoted bool
	// parts are the two words of a phrase.
	parts [2]textindex.Term

	termStats
}

// kindWeights is what an occurrence counts for in each kind of passage.
var kindWeights = [clues.Kinds]float64{clues.Title: 1.5, clues.Prose: 1, clues.Code: 0.6, clues.Trace: 0.2, clues.Background: 0.1}

// frequencyIn is the term's weighted, logarithmic frequency in one kind of passage.
func (t *term) frequencyIn(kind clues.Kind) float64 {
	return kindWeights[kind] * math.Log2(1+t.counts[kind])
}

// frequency is the sum of that over the whole report.
func (t *term) frequency() (sum float64) {
	for kind := range clues.Kinds {
		sum += t.frequencyIn(kind)
	}
	return sum
}

func (t *term) inTitle() bool { return t.counts[clues.Title] > 0 }

// single tells whether the term is one word.
func (t *term) single() bool { return !t.compound && !t.joined }

// A termList is a list of terms, and a query that has them in the same order.
type termList struct {
	terms []*term
	query *textindex.Query
}

// newTermList keeps the most frequent terms, which bounds the work that a pasted log can cause.
func newTermList(terms []*term) termList {
	const mostTerms = 500
	slices.SortStableFunc(terms, func(a, b *term) int { return cmp.Compare(b.frequency(), a.frequency()) })
	list := termList{query: new(textindex.Query)}
	seen := map[bool]int{} // Most joined words match nothing, so they have a quota of their own.
	for _, t := range terms {
		if seen[t.joined]++; seen[t.joined] <= mostTerms {
			list.terms = append(list.terms, t)
			list.query.Add(t.id, t.text, 1)
		}
	}
	return list
}

// find gives the term with an id, or nil.
func (l termList) find(id textindex.Term) *term {
	if i := l.query.Place(id); i >= 0 {
		return l.terms[i]
	}
	return nil
}

// weights gives a number for each term.
func (l termList) weights(weigh func(*term) float64) []float64 {
	weights := make([]float64, len(l.terms))
	for i, t := range l.terms {
		weights[i] = weigh(t)
	}
	return weights
}

// readTerms gives the report's words, and its pairs of adjacent words.
func readTerms(report *clues.Report) (words, phrases termList) {
	byID, position := map[textindex.Term]*term{}, 0
	count := func(list *termList, kind clues.Kind, t term) *term {
		known := byID[t.id]
		if known == nil {
			known = new(t)
			byID[t.id], list.terms = known, append(list.terms, known)
		}
		known.joined = known.joined && t.joined
		known.counts[kind]++
		return known
	}
	for _, p := range report.Passages {
		for before, token := range digest.WordPairs(p.Text) {
			text := p.Text[token.Start:token.End]
			word := count(&words, p.Kind, term{id: token.Term, text: text, compound: token.Compound})
			if p.Kind != clues.Title {
				position++
				word.position = cmp.Or(word.position, position)
			}
			if before.Term == 0 {
				continue
			}
			phrase := p.Text[before.Start:token.End]
			count(&phrases, p.Kind, term{id: digest.Phrase(before.Term, token.Term), text: phrase, parts: [2]textindex.Term{before.Term, token.Term}})
			gap, isOption := p.Text[before.End:token.Start], strings.HasSuffix(p.Text[:before.Start], "--")
			if zoneOf(p.Kind) != inCode && gap == " " || (zoneOf(p.Kind) != inCode || isOption) && gap == "-" {
				// "task manager" may be TaskManager in the code, or taskmanager, which is stemmed.
				// The option --max-depth is max_depth there.
				joined := p.Text[before.Start:before.End] + text
				count(&words, p.Kind, term{id: textindex.Exact(joined), text: phrase, joined: true})
				if stem := firstTerm(strings.ToLower(joined)); stem != 0 && stem != textindex.Exact(joined) {
					count(&words, p.Kind, term{id: stem, text: phrase, joined: true})
				}
			}
		}
	}
	forWordsOf := func(text string, do func(*term)) {
		for token := range textindex.Tokens(text) {
			if t := byID[token.Term]; t != nil {
				do(t)
			}
		}
	}
	for _, name := range report.Names {
		if name.Marked && zoneOf(name.Kind) != inCode {
			forWordsOf(strings.Join(name.Parts, " "), func(t *term) { t.asCode = true })
		}
	}
	for _, quote := range report.Quotes {
		forWordsOf(quote, func(t *term) { t.quoted = true })
	}
	return newTermList(words.terms), newTermList(phrases.terms)
}

// generic tells whether people write the word about any bug, in any product.
func (t *term) generic() bool { return genericWords().Count(t.id) > 0 }

var genericWords = sync.OnceValue(func() textindex.Bag {
	return textindex.NewBag(`
		able actual actually add allow already always anything appear attach avoid believe better broken bug
		case cause change code correct correctly current currently describe description due even example expect
		fail fine fix following found get give good great happen hello help hi idea improve incorrect incorrectly
		instead issue know like look make maybe much need never new nice now occur one patch please possible
		probably problem properly propose really reason regression report reproduce result right see seem
		simple since solution something sometimes step still suggest support sure test thank thing think try
		two unexpected use user using version want way well without work wrong behavior behaviour`)
})

// firstTerm gives the term of the first word in text, or zero.
func firstTerm(text string) textindex.Term {
	for token := range textindex.Tokens(text) {
		return token.Term
	}
	return 0
}

// A zone is a coarse part of a report.
type zone int

const (
	inTitle zone = iota
	inProse
	inCode // Also traces, logs and all else.
	zones
)

func zoneOf(kind clues.Kind) zone {
	switch kind {
	case clues.Title:
		return inTitle
	case clues.Prose:
		return inProse
	}
	return inCode
}
