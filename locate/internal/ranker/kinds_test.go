package ranker

import (
	"testing"

	"github.com/faultline/faultline/locate/internal/digest"
)

func TestChangeLogsAndManualsDoNotCompeteByTheirKind(t *testing.T) {
	for _, c := range []struct {
		path     string
		fixes    int // Of 100, those that change this file alone.
		competes bool
	}{
		{"conf/cart.xml", 5, true},
		{"conf/history.xml", 5, true},
		{"docs/cart.xml", 5, false},
		{"docs/cart.xml", 50, true},
		{"Dockerfile", 5, true},
		{"CHANGES", 5, false},
		{"NEWS.md", 50, false},
	} {
		s := new(search)
		s.Files = []*File{NewFile("cart.py", digest.Summary{}, true), NewFile(c.path, digest.Summary{}, false)}
		for i := range 100 {
			fix := Commit{Fix: true, Files: []int32{0}}
			if i < c.fixes {
				fix.Files[0] = 1
			}
			s.Past = append(s.Past, fix)
		}
		s.history.fixedKinds = findFixedKinds(&s.Corpus)
		if competes := s.fixedKindShare(1) > 0; competes != c.competes {
			t.Errorf("%s after %d fixes: competes is %v", c.path, c.fixes, competes)
		}
	}
}
