package ranker

import (
	"path"
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/filerole"
	"github.com/faultline/faultline/internal/textindex"
	"github.com/faultline/faultline/locate/internal/digest"
)

// A File is the summary of a file's content, with what its path tells. It never changes.
type File struct {
	Path string
	digest.Summary

	role filerole.Role
	// licence is set for a file such as LICENSE.md.
	licence bool
	// dir is the folder, or ".".
	dir string
	// ext is the suffix in lower case, with its dot.
	ext string
	// module is the path without the suffix or, for a file such as __init__.py, the folder.
	module string
	// stemKey is the [nameKey] of the file's name without its suffix.
	stemKey textindex.Term
	// moduleKey is the [nameKey] of the last part of module: what code calls the file.
	moduleKey textindex.Term
	// typeKeys holds the term of each of Types.
	typeKeys []textindex.Term
	// folderWords holds the words of dir.
	folderWords textindex.Bag
	// nameWords holds the words of the last part of module.
	nameWords textindex.Bag
}

// NewFile describes the file at a path. A file that has a parser counts as
// source code whatever its suffix.
func NewFile(name string, summary digest.Summary, hasParser bool) *File {
	f := &File{Path: name, Summary: summary, role: filerole.Of(name), dir: path.Dir(name), ext: strings.ToLower(path.Ext(name))}
	if hasParser {
		f.role |= filerole.Source
	} else if f.ext == ".ts" && f.Functions == 0 && f.Body.Count(firstTerm("translation")) > 1 {
		f.role = filerole.Translation // Qt Linguist shares TypeScript's suffix.
	}
	if f.isChangeLog() {
		f.role |= filerole.Document
	}
	if f.licence = f.isLicence(); summary.Generated {
		f.role |= filerole.Generated
	}
	if f.is(filerole.Test) {
		f.Keys, f.Visible = nil, nil // A test only leads to code, and its words are enough for that.
	}
	stem := filerole.Stem(name)
	f.module = strings.TrimSuffix(name, path.Ext(name))
	if f.dir != "." && (stem == "__init__" || stem == "index" || stem == "mod") {
		f.module = f.dir
	}
	base := path.Base(f.module)
	f.stemKey, f.moduleKey = nameKey(stem), nameKey(strings.TrimSuffix(base, "_p")) // Qt's private headers end in _p.
	// The name of foldermodel.cpp is two words if the file defines FolderModel.
	for typ := range strings.FieldsSeq(f.Types) {
		key := textindex.Exact(typ)
		if f.typeKeys = append(f.typeKeys, key); key == f.moduleKey {
			base = typ
		}
	}
	f.folderWords, f.nameWords = textindex.NewBag(f.dir), textindex.NewBag(base)
	return f
}

// is tells whether the file has any of the roles.
func (f *File) is(roles filerole.Role) bool { return f.role&roles != 0 }

// Product tells whether the file is source code and not a test.
func (f *File) Product() bool { return f.is(filerole.Source) && !f.is(filerole.Test) }

// nameLength counts the words of the file's name. The bag of a name of several
// words also holds the whole name, which is not counted.
func (f *File) nameLength() float64 { return float64(max(f.nameWords.Distinct()-1, 1)) }

// buildFiles are the suffixes and names of files that build, configure or style a product.
var buildFiles = strings.Fields(`Makefile Dockerfile CMakeLists.txt .mk .cmake .gradle .bazel .build
	.toml .cfg .ini .conf .yml .yaml .properties .desktop .service .kcfg .ui .css .scss .proto`)

func (f *File) isBuildFile() bool {
	return slices.Contains(buildFiles, f.ext) || slices.Contains(buildFiles, path.Base(f.Path))
}

// changeLogs are the names, in lower case and without a suffix, of lists of a project's changes.
var changeLogs = strings.Fields("changes changelog news history releasenotes release-notes release_notes")

// isChangeLog tells whether the file lists the project's changes. Such a file reads like
// a report and is changed by many fixes, but never holds the bug.
func (f *File) isChangeLog() bool {
	isProse := f.ext == "" || f.is(filerole.Document)
	return isProse && !f.is(filerole.Source) && slices.Contains(changeLogs, strings.ToLower(filerole.Stem(f.Path)))
}

// nameKey identifies a name whatever its case, hyphens and underscores.
func nameKey(name string) textindex.Term { return textindex.Exact(strings.ReplaceAll(name, "-", "")) }
