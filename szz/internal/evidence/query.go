package evidence

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/lexer"
	"github.com/faultline/faultline/internal/rank"
	"github.com/faultline/faultline/internal/textindex"
)

// A query is what the candidates' hunks are searched for.
type query struct {
	// names has the identifiers by their tokens' keys.
	names           map[uint64]*name
	addedTrigrams   keySet
	removedTrigrams keySet
	// addedLines has the keys of the lines that the fix adds and does not just move.
	addedLines keySet
	// words numbers the stemmed words of the fix's message, in their order there.
	words        map[textindex.Term]int
	subjectWords wordSet
	// wordsByToken remembers the results of wordsIn.
	wordsByToken map[uint64]wordSet
}

// A keySet holds the hashes of tokens, trigrams or lines.
type keySet map[uint64]bool

// countIn counts the keys that other has too.
func (set keySet) countIn(other keySet) (n int) {
	for key := range set {
		n += int(rank.Indicator(other[key]))
	}
	return n
}

func (set keySet) shareOf(all keySet) float64 { return ratio(set.countIn(all), len(all)) }

// sortBySign puts the keys with counts above zero in one set, and those with counts below in the other.
func sortBySign(counts map[uint64]int, above, below keySet) {
	for key, n := range counts {
		if n > 0 {
			above[key] = true
		} else if n < 0 {
			below[key] = true
		}
	}
}

// A nameSource is a reason to search for a name.
type nameSource int

const (
	addedByFix nameSource = iota
	removedByFix
	inMessage
	fixedFunction
	sourceCount
)

// A name is an identifier of the query.
type name struct {
	text []byte
	// weights add up to at most 1 for each source, over all names.
	weights [sourceCount]float64
	// users counts the candidates that added uses of it, and droppers those that removed some.
	users, droppers int
}

// nameTerms gives the terms of the names that have weight from any of some sources, and of others.
func (q *query) nameTerms(others []string, sources ...nameSource) termSet {
	for _, n := range q.names {
		if slices.ContainsFunc(sources, func(source nameSource) bool { return n.weights[source] > 0 }) {
			others = append(others, string(n.text))
		}
	}
	slices.Sort(others) // Only the head of a text is read.
	return termsOf(strings.Join(others, " "))
}

// A wordSet has a bit for each of the first maxWords words of the fix's message.
type wordSet uint64

const (
	maxWords         = 64
	allWords wordSet = math.MaxUint64
)

// each yields the numbers of the words in the set.
func (set wordSet) each(yield func(word int) bool) {
	for set != 0 && yield(bits.TrailingZeros64(uint64(set))) {
		set &= set - 1
	}
}

func (set wordSet) sum(weight func(word int) float64) (sum float64) {
	for word := range set.each {
		sum += weight(word)
	}
	return sum
}

// wordCounts has a count for each word of the fix's message.
type wordCounts [maxWords]int

func (counts *wordCounts) add(set wordSet, n int) {
	for word := range set.each {
		counts[word] += n
	}
}

// wordsIn gives the words of the fix's message that are parts of an identifier, as "total" is of cartTotal.
func (q *query) wordsIn(r *tokenRange, token int) wordSet {
	if !r.tokens[token].Word {
		return 0
	}
	set, ok := q.wordsByToken[r.tokens[token].Key]
	if !ok {
		set = q.wordsInText(string(r.word(token)))
		q.wordsByToken[r.tokens[token].Key] = set
	}
	return set
}

func (q *query) wordsInText(text string) (set wordSet) {
	for part := range textindex.Tokens(text) {
		if word, ok := q.words[part.Term]; ok {
			set |= 1 << word
		}
	}
	return set
}

// buildQuery needs the files to be indexed.
func (s *search) buildQuery(files []*fixFile) {
	s.query = query{
		names: map[uint64]*name{}, addedTrigrams: keySet{}, removedTrigrams: keySet{}, addedLines: keySet{},
		words: map[textindex.Term]int{}, subjectWords: 1<<len(termsOf(s.subject)) - 1, wordsByToken: map[uint64]wordSet{},
	}
	for token := range textindex.Tokens(s.message) {
		if _, ok := s.query.words[token.Term]; !ok && len(s.query.words) < maxWords {
			s.query.words[token.Term] = len(s.query.words)
		}
	}
	s.collectNames(files)
	s.collectCode()
	s.matchHunksWithMessage()
}

// isName reports whether a word can say what code is about.
func isName(word []byte, syntax lexer.Syntax) bool {
	return len(word) > 1 && !syntax.IsKeyword(string(word))
}

// looksLikeCode tells an identifier in prose from an ordinary word.
func looksLikeCode(word, after []byte) bool {
	isCompound := bytes.IndexByte(word, '_') >= 0 || !bytes.Equal(bytes.ToLower(word[1:]), word[1:])
	return len(word) > 3 && isCompound || bytes.HasPrefix(after, []byte("(")) || bytes.HasPrefix(after, []byte("`"))
}

// shortName is a function's name without its classes, and the key of its token.
func shortName(f *lexer.Function) (text []byte, key uint64) {
	text = []byte(f.Name[strings.LastIndexByte(f.Name, '.')+1:])
	token, _ := lexer.Next(text, 0)
	return text, token.Key
}

// collectNames weighs a name by its length, and by how seldom the traced files use it.
func (s *search) collectNames(files []*fixFile) {
	const maxUses = 48
	names, uses := s.query.names, map[uint64]int{}
	for _, f := range files {
		for key, n := range f.uses {
			uses[key] = max(uses[key], n)
		}
	}
	var totals [sourceCount]float64
	add := func(word []byte, key uint64, syntax lexer.Syntax, source nameSource, weight float64) {
		if !isName(word, syntax) || uses[key] > maxUses {
			return
		}
		if names[key] == nil {
			names[key] = &name{text: word}
		}
		weight *= min(float64(len(word)), 10) / 10 / math.Sqrt(float64(max(uses[key], 1)))
		totals[source] += max(weight-names[key].weights[source], 0)
		names[key].weights[source] = max(weight, names[key].weights[source])
	}
	for _, h := range s.hunks {
		for side, i := range h.changedWords {
			source := removedByFix
			if side == &h.new {
				source = addedByFix
			}
			add(side.word(i), side.tokens[i].Key, h.file.syntax, source, 1)
		}
		if f := h.function(); f != nil {
			text, key := shortName(f)
			add(text, key, h.file.syntax, fixedFunction, 1)
		}
	}
	text, mainSyntax := []byte(s.message), lexer.For("")
	if len(files) > 0 {
		mainSyntax = files[0].syntax
	}
	for _, t := range lexer.AppendTokens(nil, text) {
		if word := text[t.Start:t.End]; t.Word && looksLikeCode(word, text[t.End:]) {
			add(word, t.Key, mainSyntax, inMessage, 1)
		} else if t.Word && len(word) > 4 && uses[t.Key] > 0 {
			add(word, t.Key, mainSyntax, inMessage, 0.15)
		}
	}
	for _, n := range names {
		for source, total := range totals {
			n.weights[source] /= max(total, 0.5) // Weak names alone do not add up to a strong one.
		}
	}
}

// collectCode finds the trigrams and lines of which the fix leaves more or fewer.
func (s *search) collectCode() {
	q, net := &s.query, map[uint64]int{}
	for _, h := range s.hunks {
		for key := range trigrams(h.new.tokens) {
			net[key]++
		}
		for line := h.New; line < h.NewEnd(); line++ {
			if letters(h.new.text, line, line+1) >= 6 {
				q.addedLines[h.new.text.Key(line)] = true
			}
		}
	}
	for _, h := range s.hunks {
		for key := range trigrams(h.old.tokens) {
			net[key]--
		}
		for line := h.Old; line < h.OldEnd(); line++ {
			delete(q.addedLines, h.old.text.Key(line))
		}
	}
	sortBySign(net, q.addedTrigrams, q.removedTrigrams)
}

// matchHunksWithMessage sets each hunk's messageMatch, subjectMatch and
// uniqueness. A word counts for less the more hunks have it.
func (s *search) matchHunksWithMessage() {
	// A shape is the same for hunks that change the same identifiers.
	shapes, repeats := make([]uint64, len(s.hunks)), map[uint64]int{}
	changed, all := make([]wordSet, len(s.hunks)), make([]wordSet, len(s.hunks))
	var hunksWith wordCounts
	for n, h := range s.hunks {
		seen := keySet{}
		for side, i := range h.changedWords {
			if key := side.tokens[i].Key; !seen[key] {
				seen[key], shapes[n], changed[n] = true, shapes[n]+key, changed[n]|s.query.wordsIn(side, i)
			}
		}
		for _, side := range h.sides() {
			for i := range side.tokens {
				all[n] |= s.query.wordsIn(side, i)
			}
		}
		if f := h.function(); f != nil {
			text, _ := shortName(f)
			all[n] |= s.query.wordsInText(string(text))
		}
		hunksWith.add(all[n], 1)
		repeats[shapes[n]]++
	}
	rarity := func(word int) float64 { return 1 / float64(hunksWith[word]) }
	for n, h := range s.hunks {
		h.messageMatch, h.subjectMatch = min(changed[n].sum(rarity)/3, 1), min((all[n]&s.query.subjectWords).sum(rarity)/2, 1)
		h.uniqueness = ratio(1, repeats[shapes[n]])
	}
}
