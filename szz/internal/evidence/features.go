package evidence

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// A Feature is one named measure of a candidate.
type Feature struct {
	// Name is what weights are stored under, so it never changes.
	Name string
	// Family groups features, so that a study can leave out a kind of evidence.
	Family string
	// Explain is the sentence for users when the value is above zero and speaks
	// for the candidate. Features without one only adjust the others.
	Explain string

	measure func(*Candidate) float64
	// tokens, if set, gives the traced tokens behind the value.
	tokens func(*Candidate) []*tracedToken
	// names, if set, gives the names behind the value.
	names func(*Candidate) []*name
}

func feature(name, explain string, measure func(*Candidate) float64) Feature {
	return Feature{Name: name, Explain: explain, measure: measure}
}

// showing gives the feature with the lines of some tokens as its evidence.
func (f Feature) showing(tokens func(*Candidate) []*tracedToken) Feature {
	f.tokens = tokens
	return f
}

// Features lists all features, in the order of a row.
var Features = slices.Concat(
	family("lines", slices.Concat(relationFeatures(), lineFeatures)), family("names", nameFeatures()), family("restored", slices.Concat(restoredFeatures, ownCodeFeatures)),
	family("time", timeFeatures), family("commit", commitFeatures), family("files", fileFeatures), family("people", peopleFeatures),
	family("message", messageFeatures), family(fixFamily, fixFeatures),
)

// fixFamily has the features that are the same for all candidates of a fix.
const fixFamily = "fix"

func family(name string, features []Feature) []Feature {
	for i := range features {
		features[i].Family = name
	}
	return features
}

// Names lists the names of some families' features, or of all, in the order of a row.
func Names(families ...string) (names []string) {
	for _, f := range Features {
		if families == nil || slices.Contains(families, f.Family) {
			names = append(names, f.Name)
		}
	}
	return names
}

// A Line is a line of the fix's parent, counted from 1.
type Line struct {
	Path   string
	Number int
}

// Lines gives the lines behind a candidate's value, in order.
func (f *Feature) Lines(c *Candidate) (lines []Line) {
	if f.tokens != nil {
		for _, t := range f.tokens(c) {
			lines = append(lines, Line{t.file.OldPath, t.line + 1})
		}
	}
	slices.SortFunc(lines, func(a, b Line) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Number-b.Number) })
	return slices.Compact(lines)
}

// Text gives the feature's sentence for a candidate.
func (f *Feature) Text(c *Candidate) string {
	if f.Explain == changedAtFix {
		// Many features measure this, and people read them as one. Say the most that is true.
		if i := slices.IndexFunc(atFixRelations, func(r relation) bool { return c.wrote[r] > 0 }); i >= 0 {
			return "wrote " + relationTable[atFixRelations[i]].code
		}
		if c.changed.atFix() == 0 && c.wrote[forerunner] > 0 {
			return "wrote " + relationTable[forerunner].code
		}
	}
	if f.names == nil {
		return f.Explain
	}
	var shown []string
	for _, n := range f.names(c) {
		if !slices.Contains(shown, string(n.text)) {
			shown = append(shown, string(n.text))
		}
	}
	return f.Explain + ": " + strings.Join(shown[:min(len(shown), 3)], ", ")
}

// ratio is 0 where whole is.
func ratio[N int | float32 | float64](part, whole N) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// sqrt spreads out small shares, as a little of something says much more than none.
func sqrt[N float32 | float64](share N) float64 { return math.Sqrt(float64(share)) }

func logCount(n int) float64 { return math.Log1p(float64(n)) }
