package cpp

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/faultline/faultline/internal/lazyregexp"
	"github.com/faultline/faultline/udg"
	"github.com/faultline/faultline/udg/lang/internal/syntax"
)

// A finder stands in for the compiler's include path, which only a build knows.
type finder struct {
	tree *udg.Tree
	// modules lists by name the files that declare a C++ module or a partition.
	modules func() map[string][]string
}

var moduleDeclaration = lazyregexp.New(`(?m)^\s*(?:export\s+module\s+([\w.:]+)|module\s+([\w.]+:[\w.]+))\s*;`)

func newFinder(tree *udg.Tree) udg.Finder {
	return finder{tree, sync.OnceValue(func() map[string][]string {
		modules := map[string][]string{}
		for _, p := range tree.WithSuffix(syntax.Suffixes("cpp", ".h", ".hpp")...) {
			for _, name := range tree.Facts(p, "c++ module/1", declaredModule) {
				modules[name] = append(modules[name], p)
			}
		}
		return modules
	})}
}

func declaredModule(text []byte) []string {
	if !bytes.Contains(text, []byte("module")) {
		return nil
	}
	if m := moduleDeclaration().FindSubmatch(text); m != nil {
		return []string{string(m[1]) + string(m[2])}
	}
	return nil
}

func (f finder) Find(from, module, _ string) []string {
	if name, ok := strings.CutPrefix(module, namedModule); ok {
		return syntax.NearestOf(from, f.modules()[name])
	}
	header, angled := strings.CutPrefix(module, "<")
	header = path.Clean(strings.ReplaceAll(header, `\`, "/"))
	if beside := path.Join(path.Dir(from), header); !angled && beside != from && f.tree.HasFile(beside) {
		return []string{beside}
	}
	for strings.HasPrefix(header, "../") {
		header = header[len("../"):]
	}
	namesakes := slices.DeleteFunc(f.tree.Named(path.Base(header)), func(p string) bool { return p == from })
	found := slices.DeleteFunc(slices.Clone(namesakes), func(p string) bool {
		return p != header && !strings.HasSuffix(p, "/"+header) || angled && isSystemHeader(header) && !isInIncludeFolder(p, header)
	})
	if len(found) == 0 && isInstalledName(header) {
		found = namesakes
	}
	return likeliest(from, header, found)
}

// maxRivals is the most headers that one #include leads to.
const maxRivals = 8

// likeliest chooses among the files that an #include of header fits. It gives several
// if only the build can tell: those that share the most folders with the includer,
// and those in a usual place, unless just one file is both.
func likeliest(from, header string, found []string) []string {
	if len(found) < 2 {
		return found
	}
	nearest := udg.Nearest(from, found)
	around := path.Dir(from)
	for around != udg.Root && !isInside(nearest, around) {
		around = path.Dir(around)
	}
	var both, either []string
	for _, p := range found {
		switch near, usual := isInside(p, around), isInUsualPlace(p, header, from); {
		case near && usual:
			both = append(both, p)
		case near || usual:
			either = append(either, p)
		}
	}
	if both != nil {
		return both
	}
	return either[:min(len(either), maxRivals)]
}

// isInUsualPlace tells whether p is header as seen from a folder above the includer,
// or from the include folder of one.
func isInUsualPlace(p, header, from string) bool {
	root, ok := strings.CutSuffix(p, header)
	if root = path.Clean(root); path.Base(root) == "include" {
		root = path.Dir(root)
	}
	return ok && isInside(from, root)
}

func isInside(p, folder string) bool { return folder == udg.Root || strings.HasPrefix(p, folder+"/") }

// isInstalledName tells whether a header's folders are those that it is
// installed in, as with <QtQuick/qquickitem.h> and <private/qquickitem_p.h>,
// and not those of the source.
func isInstalledName(header string) bool {
	return strings.Contains(header, "/") && ('A' <= header[0] && header[0] <= 'Z' || strings.HasSuffix(header, "_p.h"))
}

// systemHeaders are those of standard C, POSIX and the common systems, without ".h".
// Projects use their names too, for code of their own or as a stand-in on one platform.
var systemHeaders = strings.Fields(`assert complex ctype errno fenv float inttypes limits locale math setjmp signal stdalign stdarg
	stdatomic stdbool stddef stdint stdio stdlib string threads time uchar wchar wctype
	aio arpa/inet dirent dlfcn fcntl fnmatch ftw glob grp iconv langinfo libgen net/if netdb netinet/in netinet/tcp poll pthread pwd
	regex sched search semaphore spawn strings syslog termios unistd utime wordexp
	sys/file sys/ioctl sys/ipc sys/mman sys/msg sys/resource sys/select sys/sem sys/shm sys/socket sys/stat sys/statvfs sys/time
	sys/times sys/types sys/uio sys/un sys/utsname sys/wait
	alloca endian err error features getopt io link malloc memory process windows`)

func isSystemHeader(header string) bool {
	return path.Ext(header) == "" || slices.Contains(systemHeaders, strings.TrimSuffix(header, ".h"))
}

func isInIncludeFolder(p, header string) bool {
	return p == "include/"+header || strings.HasSuffix(p, "/include/"+header)
}
