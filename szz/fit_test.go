package szz

import (
	"math"
	"slices"
	"testing"

	"github.com/faultline/faultline/internal/rank"
)

func TestACommonLanguageCountsForLess(t *testing.T) {
	var lessons []*Lesson
	for group, language := range map[string]string{"a": "c", "b": "c", "c": "java"} {
		for _, language := range []string{"shell", "", "", "", language, language} {
			lessons = append(lessons, &Lesson{Group: group, measured: rank.Case{Language: language}})
		}
	}
	data, _, _ := fitting(lessons)
	weight := func(group string) float64 {
		return data.Cases[slices.IndexFunc(data.Cases, func(c rank.Case) bool { return c.Group == group })].Weight
	}
	if got, want := weight("c")/weight("a"), math.Pow(2, 0.25); math.Abs(got-want) > 1e-9 {
		t.Errorf("a fix in Java counts as %g of those in C, want %g", got, want)
	}
}
