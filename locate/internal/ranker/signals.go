package ranker

import "math"

// A Source is the kind of evidence that a signal draws on.
type Source string

// The sources. A prior does not depend on the report.
const (
	Text    Source = "text"
	Graph   Source = "graph"
	History Source = "history"
	Issues  Source = "issues"
	Prior   Source = "prior"
)

// A signal is one feature of a candidate of type C.
type signal[C any] struct {
	// name is what its weight is stored under, and so never changes.
	name   string
	source Source
	// reason is the evidence shown for a high value, or nil if none is. The weight
	// of a signal that has one is never negative.
	reason  *reason[C]
	measure func(C) float64
}

// measure gives a candidate's row of values. Those of a source that is not used are zero.
func measure[C any](s *search, signals []signal[C], candidate C) []float32 {
	row := make([]float32, len(signals))
	for i, signal := range signals {
		if s.uses(signal.source) {
			row[i] = float32(signal.measure(candidate))
		}
	}
	return row
}

func log1p(n int) float64 { return math.Log1p(float64(n)) }
