package issuelink

import (
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/lazyregexp"
	"github.com/faultline/faultline/internal/message"
	"github.com/faultline/faultline/sic"
)

// issueKeys finds issues by the keys that commit messages cite.
type issueKeys struct {
	// places has each issue's place under its ID, in capitals and without a
	// leading #, and under REPO#ID if it names its repository.
	places map[string]int
	// home is the repository that a bare #12 is about, or "" if that is unknown.
	home string
}

func newIssueKeys(issues []sic.Issue, home string) issueKeys {
	keys := issueKeys{map[string]int{}, home}
	for i, issue := range issues {
		id := strings.ToUpper(strings.TrimPrefix(issue.ID, "#"))
		keys.places[id], keys.places[strings.ToUpper(issue.Repo+"#"+number(issue))] = i, i
	}
	return keys
}

// ownNumber matches a citation by which a forge means an issue of the commit's own
// repository. The numbers of other trackers, as in "BUG: 123", serve all repositories.
var ownNumber = lazyregexp.New(`(?i)^(?:[#!]|gh|issue|\d)`)

// find gives the place of a cited issue.
func (k issueKeys) find(cited message.Issue) (place int, ok bool) {
	// BUG-12 may be a whole key.
	names := []string{cited.Text, cited.Repo + "#" + cited.ID}
	switch {
	case cited.Repo == "" && ownNumber().MatchString(cited.Text):
		names = []string{k.home + "#" + cited.ID, "#" + cited.ID}
		if cited.Text != cited.ID { // GH-12 may be a whole key.
			names = append(names, cited.Text)
		}
	case cited.Repo == "":
		// In a branch's name such as fix_ABC-1, the key may be only the end.
		names = []string{cited.Text, cited.ID, cited.ID[strings.LastIndexByte(cited.ID, '_')+1:], k.home + "#" + cited.ID}
	case cited.IsURL:
		names = append(names, "#"+cited.ID) // The export may not say whose issues it has.
	}
	for _, name := range names {
		if place, ok = k.places[strings.ToUpper(name)]; ok {
			break
		}
	}
	return place, ok
}

// fixedBy returns the places of the issues that a message says its commit
// fixes. If it says so of none, other keys such as ABC-123 count.
func (k issueKeys) fixedBy(text string) []int {
	byRole := map[message.Role][]int{}
	for _, cited := range message.Issues(text) {
		if place, ok := k.find(cited); ok {
			byRole[cited.Role] = append(byRole[cited.Role], place)
		}
	}
	fixed := byRole[message.Fixed]
	if fixed == nil {
		fixed = byRole[message.MaybeFixed]
	}
	slices.Sort(fixed)
	return slices.Compact(fixed)
}
