package digest

import (
	"encoding/binary"

	"github.com/faultline/faultline/udg"
)

// Encode gives the stored form.
func (s Summary) Encode() []byte {
	data := make([]byte, 0, len(s.Body)+len(s.Names)+len(s.Visible)+len(s.Help)+len(s.Keys)+len(s.Types)+len(s.Holder)+12*binary.MaxVarintLen32)
	data = appendSections(data, s.Body, s.Names, s.Visible, s.Help, s.Keys, []byte(s.Types))
	generated := 0
	if s.Generated {
		generated = 1
	}
	return appendSections(appendNumbers(data, s.Functions, s.CodeLines, s.CommentLines, s.BranchLines, generated), []byte(s.Holder))
}

// DecodeSummary reads the stored form. The result shares data's bytes.
func DecodeSummary(data []byte) (Summary, bool) {
	d := decoder{data: data}
	s := Summary{
		d.section(), d.section(), d.section(), d.section(), d.section(), string(d.section()), d.number(),
		LineCounts{d.number(), d.number(), d.number()}, Notice{d.number() == 1, string(d.section())},
	}
	return s, !d.failed
}

// Encode gives the stored form.
func (ps Passages) Encode() []byte {
	data := appendNumbers(nil, len(ps))
	for _, p := range ps {
		data = p.appendTo(data)
	}
	return data
}

// DecodePassages reads the stored form. The result shares data's bytes.
func DecodePassages(data []byte) (Passages, bool) {
	d := decoder{data: data}
	ps := make(Passages, min(d.number(), len(data)))
	for i := range ps {
		ps[i] = d.passage()
	}
	return ps, !d.failed
}

// Encode gives the stored form.
func (bs Blocks) Encode() []byte {
	data := appendNumbers(nil, len(bs))
	for _, b := range bs {
		data = appendNumbers(b.appendTo(data), b.CodeLines, b.CommentLines, b.BranchLines, b.ImportLines, b.Calls)
	}
	return data
}

// DecodeBlocks reads the stored form. The result shares data's bytes.
func DecodeBlocks(data []byte) (Blocks, bool) {
	d := decoder{data: data}
	bs := make(Blocks, min(d.number(), len(data)))
	for i := range bs {
		bs[i] = Block{d.passage(), LineCounts{d.number(), d.number(), d.number()}, d.number(), d.number()}
	}
	return bs, !d.failed
}

func (p Passage) appendTo(data []byte) []byte {
	return appendSections(appendNumbers(data, p.Definition+1, p.Start, p.End, p.Length), p.Terms)
}

func (d *decoder) passage() Passage {
	return Passage{d.number() - 1, udg.Span{Start: d.number(), End: d.number()}, d.number(), d.section()}
}

func appendNumbers(data []byte, numbers ...int) []byte {
	for _, n := range numbers {
		data = binary.AppendUvarint(data, uint64(n))
	}
	return data
}

func appendSections(data []byte, sections ...[]byte) []byte {
	for _, section := range sections {
		data = append(appendNumbers(data, len(section)), section...)
	}
	return data
}

// A decoder gives zero values once it has met damage.
type decoder struct {
	data   []byte
	failed bool
}

func (d *decoder) number() int {
	n, size := binary.Uvarint(d.data)
	if size <= 0 || n >= 1<<31 {
		d.data, d.failed = nil, true
		return 0
	}
	d.data = d.data[size:]
	return int(n)
}

func (d *decoder) section() (section []byte) {
	n := d.number()
	if n > len(d.data) {
		d.data, d.failed = nil, true
		return nil
	}
	section, d.data = d.data[:n:n], d.data[n:]
	return section
}
