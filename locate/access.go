package locate

import (
	"slices"

	"github.com/faultline/faultline/locate/internal/access"
	"github.com/faultline/faultline/locate/internal/ranker"
)

func init() {
	access.Corpus = func(snapshot any) *ranker.Corpus { return &snapshot.(*Snapshot).corpus }
	access.BriefWarnings = func(snapshot any) []string { return slices.Clone(snapshot.(*Snapshot).briefWarnings()) }
}
