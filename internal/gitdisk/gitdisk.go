// Package gitdisk tells how the files on disk differ from git's index, which
// is what git add -A would stage. It writes nothing and follows no link.
package gitdisk

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/bom"
	"github.com/faultline/faultline/internal/gitattr"
	"github.com/faultline/faultline/internal/gitconfig"
	"github.com/faultline/faultline/internal/gitignore"
	"github.com/faultline/faultline/internal/gitindex"
	"github.com/faultline/faultline/internal/gitobj"
)

// No fix adds as much as this. It is more likely build output or data that nobody has told git to ignore.
const (
	maxNewFileSize    = 4 << 20
	maxNewFolderFiles = 500
)

// A Tree is a work tree, with what git knows of it.
type Tree struct {
	Dir, CommonDir string
	// Within is the folder outside which no untracked file is read.
	Within string
	Config *gitconfig.Config
	Index  *gitindex.Index
	// ReadBlob reads a blob that the index names.
	ReadBlob func(gitobj.ID) ([]byte, error)
}

// A File is a file or link that may differ from its entry in the index.
type File struct {
	Path string
	// Mode is one of gitobj's, or zero if the file is gone.
	Mode uint32
	// Content is as git would store it.
	Content   []byte
	Untracked bool
}

// Scan calls found for each file that is new, gone, or touched since the index
// was written. The warnings name what it left out.
func (t Tree) Scan(ctx context.Context, found func(File)) (warnings []string, err error) {
	s := &scan{Tree: t, ctx: ctx, found: found, unseen: map[string]*gitindex.Entry{}, folders: map[string]bool{}}
	for i := range t.Index.Entries {
		e := &t.Index.Entries[i]
		s.unseen[e.Path] = e
		for end := strings.LastIndexByte(e.Path, '/'); end > 0 && !s.folders[e.Path[:end]]; end = strings.LastIndexByte(e.Path[:end], '/') {
			s.folders[e.Path[:end]] = true
		}
	}
	top, err := s.topRules()
	if err == nil {
		err = s.folder("", top)
	}
	for path, e := range s.unseen {
		if err == nil && !e.SkipWorktree && !e.AssumeUnchanged {
			found(File{Path: path})
		}
	}
	return s.warnings, err
}

type scan struct {
	Tree
	ctx      context.Context
	found    func(File)
	unseen   map[string]*gitindex.Entry
	folders  map[string]bool // those that hold tracked files
	warnings []string
}

// rules are the ignore rules and attributes that hold in one folder, the weakest first.
type rules struct {
	ignores    []ignoreFile
	attributes []gitattr.Rule
	// overrides are the attributes of .git/info/attributes, which are the strongest.
	overrides []gitattr.Rule
	ignored   bool // the folder itself is
}

type ignoreFile struct {
	folder string // with its last slash
	list   gitignore.List
}

func (s *scan) topRules() (r rules, err error) {
	ignoreName, ignoreErr := s.Config.File("core.excludesfile", "ignore", s.Dir)
	attributesName, attributesErr := s.Config.File("core.attributesfile", "attributes", s.Dir)
	if err = cmp.Or(ignoreErr, attributesErr); err != nil {
		return r, err
	}
	if r, err = s.with(r, "", gitconfig.ReadOptional, ignoreName, attributesName); err != nil {
		return r, err
	}
	weaker := r.attributes
	r.attributes = nil
	r, err = s.with(r, "", gitconfig.ReadOptional, filepath.Join(s.CommonDir, "info", "exclude"), filepath.Join(s.CommonDir, "info", "attributes"))
	r.attributes, r.overrides = weaker, r.attributes
	return r, err
}

// with adds the rules of an ignore file and of an attributes file. Either may be absent.
func (s *scan) with(r rules, folder string, read func(string) ([]byte, error), ignoreName, attributesName string) (rules, error) {
	ignores, ignoreErr := read(ignoreName)
	attributes, attributesErr := read(attributesName)
	if len(ignores)+len(attributes) == 0 {
		return r, cmp.Or(ignoreErr, attributesErr)
	}
	ignoreCase := s.Config.Bool("core.ignorecase", false)
	r.ignores = append(slices.Clip(r.ignores), ignoreFile{folder, gitignore.Parse(string(bom.Bytes(ignores)), ignoreCase)})
	r.attributes = append(slices.Clip(r.attributes), gitattr.Parse(folder, string(bom.Bytes(attributes)), ignoreCase)...)
	return r, cmp.Or(ignoreErr, attributesErr)
}

func (r rules) ignore(path string, isDir bool) bool {
	for _, f := range slices.Backward(r.ignores) {
		if ignored, matched := f.list.Match(path[len(f.folder):], isDir); matched || r.ignored {
			return ignored || r.ignored
		}
	}
	return false
}

// list reads a folder, whose path is "" or ends in a slash, and adds its rules.
func (s *scan) list(folder string, r rules) ([]fs.DirEntry, rules, error) {
	entries, err := os.ReadDir(s.onDisk(folder))
	readOwn := func(name string) ([]byte, error) {
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name && e.Type().IsRegular() }) {
			return gitconfig.ReadOptional(s.onDisk(folder + name))
		}
		if e := s.unseen[folder+name]; e != nil && e.SkipWorktree && e.Mode != gitobj.ModeLink {
			return s.ReadBlob(e.ID) // A sparse checkout left it off the disk, and it still counts.
		}
		return nil, nil
	}
	if err == nil {
		r, err = s.with(r, folder, readOwn, ".gitignore", ".gitattributes")
	}
	return entries, r, cmp.Or(s.ctx.Err(), err)
}

func (s *scan) onDisk(path string) string { return filepath.Join(s.Dir, filepath.FromSlash(path)) }

// folder scans a folder that holds tracked files.
func (s *scan) folder(folder string, r rules) error {
	entries, r, err := s.list(folder, r)
	for _, e := range entries {
		if err != nil {
			break
		}
		path := folder + e.Name()
		tracked := s.unseen[path]
		switch {
		case tracked != nil && (tracked.Mode == gitobj.ModeSubmodule) == e.IsDir():
			delete(s.unseen, path)
			if !e.IsDir() && !tracked.SkipWorktree && !tracked.AssumeUnchanged && !s.Index.Vouches(tracked, s.onDisk(path)) {
				err = s.read(path, r, tracked)
			}
		case e.IsDir() && s.unseen[path+"/"] != nil: // A sparse index has only the folder, in which git stages nothing.
		case e.IsDir() && s.folders[path]:
			inside := r
			inside.ignored = r.ignore(path, true)
			err = s.folder(path+"/", inside)
		default:
			err = s.untracked(path, e, r)
		}
	}
	return err
}

// A newFile is an untracked file, with the rules of its folder.
type newFile struct {
	path  string
	rules rules
}

// untracked reads a new file, or the files of a new folder.
func (s *scan) untracked(path string, e fs.DirEntry, r rules) error {
	var files []newFile
	err := s.listUntracked(path, e, r, &files)
	if len(files) > maxNewFolderFiles {
		s.warn("the untracked folder %s is left out, as it has over %d files; git add brings it in", path, maxNewFolderFiles)
		return err
	}
	for _, f := range files {
		if err == nil {
			err = s.read(f.path, f.rules, nil)
		}
	}
	if err != nil && s.ctx.Err() == nil {
		s.warn("something untracked is left out: %v", err)
	}
	return s.ctx.Err()
}

func (s *scan) listUntracked(path string, e fs.DirEntry, r rules, files *[]newFile) error {
	within := func(inner, outer string) bool {
		rest, err := filepath.Rel(outer, inner)
		return err == nil && filepath.IsLocal(rest)
	}
	switch name := s.onDisk(path); {
	case e.Name() == ".git" || len(*files) > maxNewFolderFiles || r.ignore(path, e.IsDir()):
		return nil
	case !within(name, s.Within) && !within(s.Within, name):
		return nil
	case !e.IsDir():
		*files = append(*files, newFile{path, r})
		return nil
	}
	entries, r, err := s.list(path+"/", r)
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }) {
		return nil // another repository
	}
	for _, e := range entries {
		if err == nil {
			err = s.listUntracked(path+"/"+e.Name(), e, r, files)
		}
	}
	return err
}

// read hands on a file or link. tracked is its entry in the index, or nil.
func (s *scan) read(path string, r rules, tracked *gitindex.Entry) error {
	info, err := os.Lstat(s.onDisk(path))
	if err = cmp.Or(s.ctx.Err(), err); err != nil {
		return err
	}
	f := File{Path: path, Mode: s.modeOf(info, tracked), Untracked: tracked == nil}
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(s.onDisk(path))
		if err != nil {
			return err
		}
		f.Content = []byte(filepath.ToSlash(target))
	case !info.Mode().IsRegular():
		return nil
	case info.Size() > gitobj.MaxSize || f.Untracked && info.Size() > maxNewFileSize:
		s.warn("%s is left out, as it has %d MiB", path, info.Size()>>20)
		return nil
	default:
		attributes := r.attributesOf(path)
		if name := attributes.unsupported(); name != "" {
			s.warn("any edit to %s is left out, as it has the attribute %s; git add brings it in", path, name)
			return nil
		}
		if f.Content, err = os.ReadFile(s.onDisk(path)); err != nil {
			return err
		}
		f.Content = s.clean(f.Content, attributes, tracked)
	}
	if tracked != nil && tracked.Stage > 0 && bytes.Contains(f.Content, []byte("\n>>>>>>> ")) {
		s.warn("%s has conflict markers, which count as part of the change", path)
	}
	s.found(f)
	return nil
}

// modeOf gives the mode that git would store, on a disk that may lack links or an executable bit.
func (s *scan) modeOf(info fs.FileInfo, tracked *gitindex.Entry) uint32 {
	var stored uint32
	if tracked != nil {
		stored = tracked.Mode
	}
	switch trusted := s.Config.Bool("core.filemode", true); {
	case info.Mode()&fs.ModeSymlink != 0, stored == gitobj.ModeLink && !s.Config.Bool("core.symlinks", true):
		return gitobj.ModeLink
	case trusted && info.Mode()&0o100 != 0, !trusted && stored == gitobj.ModeExec:
		return gitobj.ModeExec
	}
	return gitobj.ModeFile
}

// warn keeps a few warnings, as a fresh copy of a work tree may give one for each file.
func (s *scan) warn(format string, args ...any) {
	const mostWarnings = 10
	if len(s.warnings) < mostWarnings {
		s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
	}
}
