package locate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/faultline/faultline/udg"
)

// A section is an excerpt being chosen.
type section struct {
	File
	rank  int
	graph *udg.Graph
	// heading is empty until the file is in the context.
	heading string
	// shown holds the numbers of the lines chosen.
	shown map[int]bool
	// lines is nil until the file is read.
	lines []string
	// err is why it could not be read.
	err error
}

// numbers lists the lines of a span that the file has and that are not chosen yet.
func (sec *section) numbers(span udg.Span) (numbers []int) {
	if sec.lines == nil && sec.err == nil {
		var text []byte
		text, sec.err = sec.graph.Text(sec.Path)
		sec.lines = slices.Collect(strings.Lines(strings.ToValidUTF8(string(text), "\uFFFD")))
	}
	for n := max(span.Start, 1); n <= min(span.End, len(sec.lines)); n++ {
		if !sec.shown[n] {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// adjoins tells whether the line before a span is shown, or the one after it.
func (sec *section) adjoins(span udg.Span) bool {
	return sec.shown[span.Start-1] || sec.shown[span.End+1]
}

// longestLine is the most bytes of a line that are shown.
const longestLine = 240

// size is about how many bytes it takes to add a span.
func (sec *section) size(span udg.Span) (bytes int) {
	for _, n := range sec.numbers(span) {
		bytes += len("123| ") + min(len(sec.lines[n-1]), longestLine)
	}
	return bytes
}

// line renders the line of a number. The number in front keeps it from passing for a heading.
func (sec *section) line(n int) string {
	text := strings.TrimRight(sec.lines[n-1], " \t\r\n")
	if len(text) > longestLine {
		text = strings.ToValidUTF8(text[:longestLine], "") + "…"
	}
	return fmt.Sprintf("%d| %s\n", n, text)
}

// gap stands between runs of lines.
const gap = "...\n"

func (sec *section) excerpt() Excerpt {
	e := Excerpt{Path: sec.Path, Spans: []udg.Span{}}
	var text strings.Builder
	text.WriteString(sec.heading)
	for n := 1; n <= len(sec.lines); n++ {
		if !sec.shown[n] {
			continue
		}
		if !sec.shown[n-1] {
			if len(e.Spans) > 0 {
				text.WriteString(gap)
			}
			e.Spans = append(e.Spans, udg.Span{Start: n})
		}
		e.Spans[len(e.Spans)-1].End = n
		text.WriteString(sec.line(n))
	}
	e.Text = text.String()
	return e
}

// A budget counts each piece of a context as it is added. Pieces end at line
// breaks, so the whole text never counts for more than their sum.
type budget struct {
	left  int
	count func(string) int
}

// addToHeading adds text to a section's heading, if it fits.
func (b *budget) addToHeading(sec *section, text string) bool {
	cost := b.count(text)
	if cost > b.left {
		return false
	}
	b.left -= cost
	sec.heading += text
	return true
}

// addTitle puts a file in the context, and tells whether it is there.
func (b *budget) addTitle(sec *section) bool {
	path := strings.ToValidUTF8(strings.ReplaceAll(sec.Path, "\n", `\n`), "\uFFFD")
	return sec.heading != "" || b.addToHeading(sec, fmt.Sprintf("## %d. %s\n", sec.rank, path))
}

func (b *budget) addEvidence(sec *section) {
	text := ""
	for _, e := range sec.Evidence[:min(len(sec.Evidence), 3)] {
		text += "- " + strings.Join(strings.Fields(e.Text), " ") + "\n"
	}
	b.addToHeading(sec, text)
}

// cost is what it takes to add the lines of a span that are not shown yet. It stops
// counting once that exceeds the budget.
func (b *budget) cost(sec *section, span udg.Span) (cost int) {
	numbers := sec.numbers(span)
	if len(numbers) > 0 && !sec.adjoins(udg.Span{Start: numbers[0], End: numbers[len(numbers)-1]}) {
		cost = b.count(gap) // It starts a run of its own.
	}
	for _, n := range numbers {
		if cost += b.count(sec.line(n)); cost > b.left {
			break
		}
	}
	return cost
}

// add shows a span whole and tells so, if it costs no more than allowance.
func (b *budget) add(sec *section, span udg.Span, allowance int) bool {
	cost := b.cost(sec, span)
	if cost > min(allowance, b.left) {
		return false
	}
	b.left -= cost
	for _, n := range sec.numbers(span) {
		sec.shown[n] = true
	}
	return true
}

// addBlock shows a block whole or not at all, and with it the lines that declare its definition.
func (b *budget) addBlock(sec *section, bl block) {
	if bl.stub && !sec.adjoins(bl.span) || b.left <= bl.span.Len() || !b.addTitle(sec) || !b.add(sec, bl.span, b.left) {
		return
	}
	b.closeGaps(sec, bl.span)
	if declaration, ok := sec.declarationOf(bl); ok && b.add(sec, declaration, b.left) {
		b.closeGaps(sec, declaration)
	}
}

// declarationOf finds the lines before a block that declare its definition: the one
// with its name and, if they are few, the others with its parameters.
func (sec *section) declarationOf(bl block) (udg.Span, bool) {
	const mostAnnotations, longest = 12, 8 // The lines that may come before the name, and from it on.
	end := min(bl.span.Start, len(sec.lines)+1)
	for first := bl.within.Start; bl.name != "" && first < min(end, bl.within.Start+mostAnnotations); first++ {
		if !strings.Contains(sec.lines[first-1], bl.name) {
			continue
		}
		open := 0
		for last := first; last < min(end, first+longest); last++ {
			if open += strings.Count(sec.lines[last-1], "(") - strings.Count(sec.lines[last-1], ")"); open <= 0 || last == end-1 {
				return udg.Span{Start: first, End: last}, true
			}
		}
		return udg.Span{Start: first, End: first}, true
	}
	return udg.Span{}, false
}

// closeGaps shows what lies between a span and its shown neighbours, where that is
// no more than some blank lines and brackets.
func (b *budget) closeGaps(sec *section, span udg.Span) {
	const mostLines, mostBytes = 3, 36
	join := func(between udg.Span, neighbour int) {
		if sec.shown[neighbour] && sec.size(between) <= mostBytes {
			b.add(sec, between, b.left)
		}
	}
	for n := 1; n <= mostLines; n++ {
		join(udg.Span{Start: span.Start - n, End: span.Start - 1}, span.Start-n-1)
		join(udg.Span{Start: span.End + 1, End: span.End + n}, span.End+n+1)
	}
}
