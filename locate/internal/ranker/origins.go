package ranker

import (
	"path"
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/filerole"
	"github.com/faultline/faultline/internal/gitattr"
)

// Origins holds what some files say about where others come from.
type Origins struct {
	// attributes are the rules of .gitattributes that mark copies and generated files.
	attributes []gitattr.Rule
	// foreign is set for each folder that has a licence which does not name the project's copyright holder.
	foreign map[string]bool
}

// FindOrigins reads the licences among some files.
func FindOrigins(files []*File, attributes []gitattr.Rule) Origins {
	own, o := ownHolders(files), Origins{attributes, map[string]bool{}}
	for _, f := range files {
		namesOwn := func(holder string) bool { return holder == f.Holder || f.Body.Count(firstTerm(holder)) > 0 }
		if f.licence && f.Holder != "" && len(own) > 0 && !slices.ContainsFunc(own, namesOwn) {
			o.foreign[f.dir] = true
		}
	}
	return o
}

// roleOf gives the roles, Vendored or Generated, that a file has by its origin.
func (o Origins) roleOf(f *File) (role filerole.Role) {
	attributes := gitattr.Of(f.Path, o.attributes)
	holds := func(name string) bool { return attributes[name] == gitattr.Set || attributes[name] == "true" }
	if holds("linguist-generated") {
		role = filerole.Generated
	}
	isCopy := holds("linguist-vendored")
	for dir := f.dir; dir != "."; dir = path.Dir(dir) {
		isCopy = isCopy || o.foreign[dir]
	}
	if isCopy {
		role |= filerole.Vendored
	}
	return role
}

// ownHolders gives the copyright holders that the project's licence names, or most of its source.
func ownHolders(files []*File) (own []string) {
	counts, products := map[string]int{}, 0
	for _, f := range files {
		if f.licence && f.dir == "." {
			own = append(own, f.Holder)
		} else if f.Product() && !f.is(filerole.Vendored) {
			products++
			counts[f.Holder]++
		}
	}
	for holder, count := range counts {
		if 2*count > products {
			own = append(own, holder)
		}
	}
	return slices.DeleteFunc(own, func(holder string) bool { return holder == "" })
}

func (f *File) isLicence() bool {
	name, _, _ := strings.Cut(strings.ToUpper(filerole.Stem(f.Path)), "-")
	return !f.is(filerole.Source) && (name == "LICENSE" || name == "LICENCE" || name == "COPYING")
}

// hasRole is [File.is] with the roles of the file's origin.
func (f file) hasRole(roles filerole.Role) bool {
	origin, known := f.origins[f.id]
	if !known {
		origin = f.Origins.roleOf(f.File)
		f.origins[f.id] = origin
	}
	return (f.role|origin)&roles != 0
}
