package ranker

import (
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/textindex"
	"github.com/faultline/faultline/locate/internal/clues"
	"github.com/faultline/faultline/locate/internal/digest"
	"github.com/faultline/faultline/locate/internal/testfile"
)

// A Corpus is one state of a repository. Throughout this package a file is
// identified by its index in Files.
type Corpus struct {
	// Files is sorted by path.
	Files []*File
	// Catalog is what [NewCatalog] gives for Files.
	*Catalog
	// Origins is what [FindOrigins] gives for Files.
	Origins Origins
	// Form holds the repository's issue templates.
	Form clues.Form
	// Past holds the earlier commits, newest first.
	Past []Commit
	// Activity is needed if there is a Past.
	Activity *ActivityCache
	// Indexes, if set, speeds up repeated searches.
	Indexes *IndexCache
	Reader
}

// Find gives the index of the file at a path, or -1.
func (c *Corpus) Find(path string) int {
	i, found := slices.BinarySearchFunc(c.Files, path, func(f *File, path string) int { return strings.Compare(f.Path, path) })
	if !found {
		return -1
	}
	return i
}

// A Reader gives the details of a file, which are needed only for the best few.
// It is called from several goroutines, and gives nothing for a file that it
// cannot read.
type Reader interface {
	// Text gives the file's content.
	Text(file int) string
	// Passages splits the file at the definitions that the lexer finds.
	Passages(file int) digest.Passages
	// Parse gives the definitions that the file's parser finds, and splits the file into blocks.
	Parse(file int) ([]digest.Definition, digest.Blocks)
	// Footprint gives the [digest.Footprint] of what the commit of some age did to the file.
	Footprint(file, age int) textindex.Bag
	// Tests gives the tests in the file, or nil if it has none.
	Tests(file int) *testfile.File
}

// A Catalog finds files by name, and tells which are product files.
type Catalog struct {
	// product is true for each product file.
	product []bool
	// products counts the product files.
	products int
	// byStem lists all files by the [nameKey] of their stem.
	byStem map[textindex.Term][]int
	// byModule lists the product files by the [nameKey] of their module.
	byModule map[textindex.Term][]int
}

// NewCatalog gives the catalog of files. It reuses that of old if no path or role has changed.
func NewCatalog(files []*File, old *Corpus) *Catalog {
	if old.Catalog != nil && slices.EqualFunc(files, old.Files, func(a, b *File) bool { return a == b || a.Path == b.Path && a.role == b.role }) {
		return old.Catalog
	}
	c := &Catalog{product: make([]bool, len(files)), byStem: make(map[textindex.Term][]int, len(files)), byModule: map[textindex.Term][]int{}}
	noSource := !slices.ContainsFunc(files, (*File).Product) // Then every file counts as the product.
	for i, f := range files {
		c.byStem[f.stemKey] = append(c.byStem[f.stemKey], i)
		if noSource || f.Product() {
			c.product[i] = true
			c.products++
			c.byModule[f.moduleKey] = append(c.byModule[f.moduleKey], i)
		}
	}
	return c
}

func (c *Catalog) isProduct(file int) bool { return c.product[file] }
