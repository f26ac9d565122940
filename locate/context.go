package locate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/faultline/faultline/udg"
)

// DefaultBudget is the size in tokens of a rendered context.
const DefaultBudget = 4000

// bytesPerToken is what a token is taken for, unless [ContextOptions.Count] is set.
const bytesPerToken = 3

// ErrStaleResult means that a file of a result was edited or removed after the
// result was made, so that its line numbers no longer hold. Locate the report again.
var ErrStaleResult = errors.New("the result is from another version of the files")

// ContextOptions say how to render a result. The zero value works.
type ContextOptions struct {
	// Budget is the most tokens that the text may have. Zero means [DefaultBudget].
	Budget int
	// Count gives the tokens in a piece of text. Nil takes three bytes for a
	// token, which is on the safe side for code.
	Count func(text string) int
}

// An Excerpt is the part of a context that is about one file.
type Excerpt struct {
	Path string `json:"path"`
	// Spans are the lines that fitted the budget, in order. There may be none.
	Spans []udg.Span `json:"spans"`
	// Text is a heading, the best evidence, and those lines with their numbers.
	Text string `json:"text"`
}

// Context renders a result for a repair agent. It joins the texts of [Snapshot.Excerpts].
func (s *Snapshot) Context(result *Result, opts ContextOptions) (string, error) {
	excerpts, err := s.Excerpts(result, opts)
	var text strings.Builder
	for _, e := range excerpts {
		text.WriteString(e.Text)
	}
	return text.String(), err
}

// Excerpts chooses as much of a result's code as fits a budget, and gives it file by
// file, best first. The lines that a stack trace points to are chosen first, then
// the blocks of statements that the fix is likeliest to edit, each with the first
// line of its function.
//
// It fails with [ErrStaleResult] unless the snapshot has the result's files as they
// were when they were ranked.
func (s *Snapshot) Excerpts(result *Result, opts ContextOptions) ([]Excerpt, error) {
	b := &budget{left: cmp.Or(opts.Budget, DefaultBudget), count: opts.Count}
	if b.count == nil { // Counting bytes spares rounding up each line.
		b.left, b.count = bytesPerToken*min(b.left, math.MaxInt/bytesPerToken), func(text string) int { return len(text) }
	}
	sections := make([]*section, len(result.Files))
	for i, f := range result.Files {
		if now, ok := s.graph.File(f.Path); f.contentID != "" && (!ok || now.ContentID != f.contentID) {
			return nil, fmt.Errorf("%w: %s has changed", ErrStaleResult, f.Path)
		}
		sections[i] = &section{File: f, rank: i + 1, graph: s.graph, shown: map[int]bool{}}
	}

	b.fill(sections, result.Entities)

	excerpts := []Excerpt{}
	for _, sec := range sections {
		if sec.err != nil {
			return nil, sec.err
		}
		if sec.heading != "" {
			excerpts = append(excerpts, sec.excerpt())
		}
	}
	return excerpts, nil
}

// A block is a run of lines that a context shows whole or not at all.
type block struct {
	span udg.Span
	// score is the share of the fix's edits that it is expected to hold.
	score float64
	// within is the span of the definition around it, if any.
	within udg.Span
	// name is that definition's name.
	name string
	// stub marks a block that is shown only beside other lines, as it means nothing alone.
	stub bool
}

// fill spends the budget on the sections, which are in order of rank.
func (b *budget) fill(sections []*section, entities []Entity) {
	const around = 4 // Lines on each side of a reported line.
	whole := b.left
	for _, sec := range sections {
		if sec.Line > 0 && b.left >= whole/2 && b.addTitle(sec) {
			b.add(sec, udg.Span{Start: sec.Line, End: sec.Line}, b.left)
		}
	}
	// The first files are listed even if none of their lines fit. Other files join them with their blocks.
	const listed = 5
	rest := b.left
	for i, sec := range sections {
		if i == 0 || i < listed && b.left >= rest-rest/10 {
			b.addTitle(sec)
		}
	}
	for i, sec := range sections {
		if sec.heading != "" && (i == 0 || b.left >= rest-rest/25) {
			b.addEvidence(sec)
		}
	}
	for _, sec := range sections {
		if sec.Line > 0 && sec.heading != "" && b.left >= whole/2 {
			b.add(sec, udg.Span{Start: max(sec.Line-around, 1), End: sec.Line + around}, b.left)
		}
	}

	// Only the ranker gives blocks. The places that a model chose, or that another strategy gave, are shown as they are.
	blocks := byWorth(sections)
	for _, e := range entities {
		if i := slices.IndexFunc(sections, func(sec *section) bool { return sec.Path == e.Path }); i >= 0 && (e.Chosen || blocks == nil) {
			b.addEntity(sections[i], e, max(b.left/3, whole/8))
		}
	}
	for _, bl := range blocks {
		b.addBlock(bl.section, bl.block)
	}
	for _, bl := range blocks { // A stub may have got a neighbour since its turn.
		if bl.stub {
			b.addBlock(bl.section, bl.block)
		}
	}
	for _, sec := range sections {
		for _, span := range sec.Spans {
			if sec.blocks == nil {
				b.addBlock(sec, block{span: span})
			}
		}
	}
	for _, sec := range sections { // What is left goes to the other files' names.
		b.addTitle(sec)
	}
}

// A sectionBlock is a block with its file, and with what showing it is worth for each byte.
type sectionBlock struct {
	*section
	block
	worth float64
}

// byWorth orders the blocks of all sections, those first that are likeliest to be
// edited for their size. A fix often edits several blocks of one function, so each
// further block of a function adds less to the chance that the fix is seen.
func byWorth(sections []*section) (blocks []sectionBlock) {
	const overhead, fallOff = 24, 0.25 // What a gap and a share of a declaration cost, in bytes; and an exponent.
	mostFirst := func(x, y sectionBlock) int { return cmp.Compare(y.worth, x.worth) }
	for _, sec := range sections {
		start := len(blocks)
		for _, bl := range sec.blocks {
			blocks = append(blocks, sectionBlock{sec, bl, bl.score / float64(sec.size(bl.span)+overhead)})
		}
		own, better := blocks[start:], map[udg.Span]float64{}
		slices.SortStableFunc(own, mostFirst)
		for i, bl := range own {
			better[bl.within]++
			own[i].worth /= math.Pow(better[bl.within], fallOff)
		}
	}
	slices.SortStableFunc(blocks, mostFirst)
	return blocks
}

// addEntity shows an entity whole if it costs no more than allowance, or else its first line and its focus.
func (b *budget) addEntity(sec *section, e Entity, allowance int) {
	if b.addTitle(sec) && !b.add(sec, e.Span, allowance) {
		b.add(sec, udg.Span{Start: e.Span.Start, End: e.Span.Start}, allowance)
		b.add(sec, cmp.Or(e.Focus, udg.Span{Start: e.Span.Start, End: min(e.Span.End, e.Span.Start+10)}), allowance)
	}
}
