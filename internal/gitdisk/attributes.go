package gitdisk

import (
	"bytes"
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/bom"
	"github.com/faultline/faultline/internal/gitattr"
	"github.com/faultline/faultline/internal/gitindex"
	"github.com/faultline/faultline/internal/lazyregexp"
)

// attributes are those of one path.
type attributes gitattr.Attributes

func (r rules) attributesOf(path string) attributes {
	return attributes(gitattr.Of(path, slices.Concat(r.attributes, r.overrides)))
}

// unsupported names an attribute with which only git can tell what it would
// store, such as a filter that runs a program. It gives "" if there is none.
func (a attributes) unsupported() string {
	if filter := a["filter"]; filter != "" && filter != gitattr.Unset {
		return "filter=" + filter
	}
	if encoding := a["working-tree-encoding"]; encoding != "" && encoding != gitattr.Unset && !a.isUTF16() {
		return "working-tree-encoding=" + encoding
	}
	return ""
}

func (a attributes) isUTF16() bool {
	return slices.Contains([]string{"UTF-16", "UTF-16LE-BOM"}, strings.ToUpper(a["working-tree-encoding"]))
}

var expandedID = lazyregexp.New(`\$Id:[^$\n]*\$`)

// clean converts a file's content as git does when it stores it.
func (s *scan) clean(content []byte, a attributes, tracked *gitindex.Entry) []byte {
	if a.isUTF16() {
		content = bom.Bytes(content)
	}
	if a["ident"] == gitattr.Set {
		content = expandedID().ReplaceAllLiteral(content, []byte("$Id$"))
	}
	crlf := []byte("\r\n")
	if !bytes.Contains(content, crlf) {
		return content
	}
	autocrlf, _ := s.Config.Get("core.autocrlf")
	switch text := a["text"]; {
	case text == gitattr.Set, text == "" && (a["eol"] == "lf" || a["eol"] == "crlf"):
	case text == "auto", text == "" && (autocrlf == "input" || s.Config.Bool("core.autocrlf", false)):
		// Left to guess, git spares a binary file, and one that it already stores with CRLF.
		if bytes.IndexByte(content, 0) >= 0 || bytes.Count(content, crlf) != bytes.Count(content, crlf[:1]) {
			return content
		}
		if tracked != nil {
			if stored, err := s.ReadBlob(tracked.ID); err == nil && bytes.Contains(stored, crlf) {
				return content
			}
		}
	default:
		return content
	}
	return bytes.ReplaceAll(content, crlf, crlf[1:])
}
