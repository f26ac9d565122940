package udg

import (
	"encoding/binary"

	"github.com/faultline/faultline/internal/store"
	"github.com/faultline/faultline/udg/internal/content"
)

// Stored values are sequences of unsigned varints and of strings, each string
// after its length. They carry no tags: formatVersion is in their keys, and the
// store checks their integrity.
//
//	folder  count, then for each entry: key, content id, and for a file its verdict
//	verdict status, bridges, size, lines
//	parse   face (16 bytes), why the parser gave up, error line, definitions, uses, literals
//
// The last three are strings, so that each is decoded only when it is wanted;
// decoded text points into the value. Positions are stored as lines, and those
// of a definition as byte offsets too.

type encoder struct {
	data []byte
	// line turns an offset into a line. Where it is nil, positions are left out.
	line func(offset int) int
}

func (e *encoder) int(n int) { e.data = binary.AppendUvarint(e.data, uint64(max(n, 0))) }

func (e *encoder) string(s string) {
	e.int(len(s))
	e.data = append(e.data, s...)
}

func (e *encoder) bools(bits ...bool) {
	n := 0
	for i, bit := range bits {
		if bit {
			n |= 1 << i
		}
	}
	e.int(n)
}

// encodeList keeps nil apart from empty.
func encodeList[S ~string](e *encoder, list []S) {
	if list == nil {
		e.int(0)
		return
	}
	e.int(len(list) + 1)
	for _, s := range list {
		e.string(string(s))
	}
}

func (e *encoder) at(offset int) {
	if e.line != nil {
		e.int(e.line(offset))
	}
}

// A decoder gives zeros once it has run past the end of its data.
type decoder struct {
	data   string
	failed bool
}

func (d *decoder) int() int {
	n := 0
	for i := 0; i < len(d.data) && i < 5; i++ {
		n |= int(d.data[i]&0x7f) << (7 * i)
		if d.data[i] < 0x80 {
			d.data = d.data[i+1:]
			return n
		}
	}
	d.data, d.failed = "", true
	return 0
}

// count reads a number of things, each of which takes a byte or more.
func (d *decoder) count() int {
	if n := d.int(); n <= len(d.data) {
		return n
	}
	d.data, d.failed = "", true
	return 0
}

func (d *decoder) string() string {
	n := d.count()
	s := d.data[:n]
	d.data = d.data[n:]
	return s
}

func (d *decoder) expr() Expr { return Expr(d.string()) }

func (d *decoder) bools(bits ...*bool) {
	n := d.int()
	for i, bit := range bits {
		*bit = n&(1<<i) != 0
	}
}

func decodeList[S ~string](d *decoder) []S {
	n := d.int()
	if n == 0 || n-1 > len(d.data) {
		d.failed = d.failed || n > 0
		return nil
	}
	list := make([]S, n-1)
	for i := range list {
		list[i] = S(d.string())
	}
	return list
}

// scope reads a scope, and takes one past limit for the file.
func (d *decoder) scope(limit int) Scope {
	if n := d.int(); n <= limit {
		return Scope(n)
	}
	return 0
}

func (e *encoder) verdict(f *file) {
	e.int(int(f.status))
	e.int(int(f.bridges))
	e.int(int(f.Size))
	e.int(f.lines)
}

func (d *decoder) verdict() item {
	return item{known: true, status: status(d.int()), bridges: uint(d.int()), size: d.int(), lines: d.int()}
}

func encodeFolder(d *folder) []byte {
	var e encoder
	e.int(len(d.entries))
	for _, entry := range d.entries {
		e.string(entry.key)
		if entry.folder != nil {
			e.string(entry.folder.id)
		} else {
			e.string(entry.file.ContentID)
			e.verdict(entry.file)
		}
	}
	return e.data
}

func decodeFolder(data []byte) ([]item, bool) {
	d := decoder{data: string(data)}
	items := make([]item, d.count())
	for i := range items {
		key, id := d.string(), d.string()
		if key == "" {
			return nil, false
		}
		if key[len(key)-1] != '/' {
			items[i] = d.verdict()
		}
		items[i].key, items[i].id = key, id
	}
	return items, !d.failed
}

func encodeUnit(u *Unit, gaveUp string, line func(offset int) int) []byte {
	// The parts are written in borrowed room, and then copied once.
	room := content.Buffer(0)
	defer content.Release(room)
	parts := encoder{data: *room}
	parts.definitions(u)
	face := store.NewKey(string(parts.data))

	parts = encoder{data: parts.data[:0], line: line}
	parts.definitions(u)
	usesAt := len(parts.data)
	parts.refs(u.Refs)
	literalsAt := len(parts.data)
	parts.int(len(u.Strings))
	for _, s := range u.Strings {
		parts.string(s.Text)
		parts.at(s.At)
		parts.bools(s.UI)
	}
	*room = parts.data

	e := encoder{data: make([]byte, 0, 40+len(parts.data))}
	e.string(string(face[:]))
	e.string(gaveUp)
	if u.Partial {
		e.int(line(u.ErrorAt))
	} else {
		e.int(0)
	}
	for _, section := range [][]byte{parts.data[:usesAt], parts.data[usesAt:literalsAt], parts.data[literalsAt:]} {
		e.int(len(section))
		e.data = append(e.data, section...)
	}
	return e.data
}

func (e *encoder) definitions(u *Unit) {
	e.string(u.Package)
	e.int(int(u.Builds))
	encodeList(e, u.Private)
	e.int(len(u.Defs))
	for i := range u.Defs {
		d := &u.Defs[i]
		for _, s := range [...]string{string(d.Kind), d.Name, string(d.Owner), string(d.Type), string(d.Receiver), string(d.Implementation), d.Getter} {
			e.string(s)
		}
		e.int(int(d.In))
		e.int(int(d.Flags))
		e.int(d.Required)
		encodeList(e, d.Params)
		e.refs(d.Bases)
		if e.line != nil {
			e.int(d.Start)
			e.int(d.End - d.Start)
			e.at(d.Start)
			e.at(max(d.End-1, d.Start))
		}
	}
	e.int(len(u.Imports))
	for _, im := range u.Imports {
		e.string(im.Module)
		e.string(string(im.Name))
		e.string(im.As)
		e.int(int(im.In))
		e.at(im.At)
		e.bools(im.All, im.Shared, im.Implicit, im.Header)
	}
	e.int(len(u.Exports))
	for _, ex := range u.Exports {
		for _, s := range [...]string{ex.Bridge, ex.Name, ex.Module, ex.Opens, string(ex.Target)} {
			e.string(s)
		}
		e.int(int(ex.In))
		e.bools(ex.Global)
	}
}

func (e *encoder) refs(refs []Ref) {
	e.int(len(refs))
	for _, r := range refs {
		e.string(string(r.Target))
		e.int(int(r.Use))
		e.int(int(r.In))
		e.at(r.At)
		encodeList(e, r.Args)
		e.string(r.Detail)
	}
}

func decodeOutline(data []byte) (*outline, bool) {
	top := decoder{data: string(data)}
	o := &outline{face: top.string(), gaveUp: top.string(), errorLine: top.int()}
	d := decoder{data: top.string()}
	o.uses, o.literals = top.string(), top.string()

	o.pkg, o.builds, o.private = d.string(), Builds(d.int()), decodeList[string](&d)
	o.defs = make([]def, d.count())
	for i := range o.defs {
		v := &o.defs[i]
		v.Def = Def{
			Kind: Kind(d.string()), Name: d.string(), Owner: d.expr(), Type: d.expr(), Receiver: d.expr(), Implementation: d.expr(), Getter: d.string(),
			In: d.scope(i), Flags: Flags(d.int()), Required: d.int(), Params: decodeList[string](&d), Bases: d.refs(0), Start: d.int(),
		}
		v.End = v.Start + d.int()
		v.span = Span{d.int(), d.int()}
	}
	o.imports = make([]Import, d.count())
	for i := range o.imports {
		im := &o.imports[i]
		*im = Import{Module: d.string(), Name: d.expr(), As: d.string(), In: d.scope(len(o.defs)), At: d.int()}
		d.bools(&im.All, &im.Shared, &im.Implicit, &im.Header)
	}
	o.exports = make([]Export, d.count())
	for i := range o.exports {
		ex := &o.exports[i]
		*ex = Export{Bridge: d.string(), Name: d.string(), Module: d.string(), Opens: d.string(), Target: d.expr(), In: d.scope(len(o.defs))}
		d.bools(&ex.Global)
	}
	return o, !top.failed && !d.failed
}

func (d *decoder) refs(scopes int) []Ref {
	refs := make([]Ref, d.count())
	for i := range refs {
		refs[i] = Ref{Target: d.expr(), Use: Use(d.int()), In: d.scope(scopes), At: d.int(), Args: decodeList[Expr](d), Detail: d.string()}
	}
	return refs
}

func (o *outline) decodeRefs() []Ref {
	d := decoder{data: o.uses}
	return d.refs(len(o.defs))
}

func (o *outline) decodeLiterals() []Literal {
	d := decoder{data: o.literals}
	literals := make([]Literal, d.count())
	for i := range literals {
		literals[i] = Literal{Text: d.string(), Line: d.int()}
		d.bools(&literals[i].UI)
	}
	return literals
}
