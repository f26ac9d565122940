package rank

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// simulate draws each case's answer from the softmax of truth, beside a "none
// of these" of the given score.
func simulate(cases, candidates, width int, none float64, truth func([]float32) float64) Data {
	r := rand.New(rand.NewPCG(3, 4))
	gumbel := func() float64 { return -math.Log(r.ExpFloat64()) }
	var d Data
	for i := range width {
		d.Signals = append(d.Signals, fmt.Sprint("s", i))
	}
	for n := range cases {
		c := Case{Group: fmt.Sprint(n % 7), Right: make([]bool, candidates)}
		best, answer := none+gumbel(), -1
		for i := range candidates {
			row := make([]float32, width)
			for j := range row {
				row[j] = 4 * r.Float32()
			}
			c.Rows = append(c.Rows, row)
			if score := truth(row) + gumbel(); score > best {
				best, answer = score, i
			}
		}
		if answer >= 0 {
			c.Right[answer] = true
		}
		d.Cases = append(d.Cases, c)
	}
	return d
}

func plane(row []float32) float64 { return float64(2*row[0] - row[1]) }

func TestFitRecoversTheWeightsAndTheChanceOfNone(t *testing.T) {
	m, err := Fit(t.Context(), simulate(4000, 8, 3, 6, plane), Options{None: true, L2: 1e-5})
	if err != nil {
		t.Fatal(err)
	}
	got := append(m.Contributions([]float32{1, 1, 1}, nil), float64(*m.none)/3)
	for i, want := range []float64{2, -1, 0, 2} {
		if math.Abs(got[i]-want) > 0.12 {
			t.Fatalf("got %v; value %d should be near %v", got, i, want)
		}
	}
}

func TestRisingSignalsNeverCountAgainst(t *testing.T) {
	m, err := Fit(t.Context(), simulate(500, 8, 2, math.Inf(-1), plane), Options{Rising: []string{"s0", "s1"}})
	if err != nil {
		t.Fatal(err)
	}
	if got := m.Contributions([]float32{1, 1}, nil); got[0] < 1 || got[1] != 0 {
		t.Errorf("the weights are %v", got)
	}
}

func TestTreesLearnWhatAPlaneCannot(t *testing.T) {
	d := simulate(700, 8, 3, math.Inf(-1), func(row []float32) float64 { return float64(3 * (row[0] - 2) * (row[1] - 2)) })
	hits := func(opts Options) (n int) {
		places, err := CrossValidate(t.Context(), d, 2, opts)
		if err != nil {
			t.Fatal(err)
		}
		for _, place := range places {
			if place == 1 {
				n++
			}
		}
		return n
	}
	if linear, trees := hits(Options{}), hits(Options{Trees: 400}); linear > 200 || trees < 400 {
		t.Errorf("of 700, a linear model got %d and trees %d", linear, trees)
	}
}

func TestGradientMatchesTheLoss(t *testing.T) {
	d := simulate(1, 5, 3, math.Inf(-1), plane)
	d.Cases[0].Right = []bool{true, false, true, false, false}
	p, err := newProblem(d, Options{None: true, Spread: 0.3})
	if err != nil {
		t.Fatal(err)
	}
	r := rand.New(rand.NewPCG(1, 1))
	net, gradient := make(weights, 4), make(weights, 4)
	for i := range net {
		net[i] = r.Float32() - 0.5
	}
	loss := p.learn(net, gradient, p.cases[0], 1)
	for i, want := range gradient {
		net[i] += 1e-3
		if got := (p.learn(net, make(weights, 4), p.cases[0], 1) - loss) / 1e-3; math.Abs(got-float64(want)) > 0.02 {
			t.Errorf("parameter %d: slope %v, gradient %v", i, got, want)
		}
		net[i] -= 1e-3
	}
}

func TestWeightsFollowTheirNames(t *testing.T) {
	d := simulate(100, 5, 3, 5, plane).Without(func(name string) bool { return name == "s2" })
	m, err := Fit(t.Context(), d, Options{None: true, Trees: 20})
	if err != nil {
		t.Fatal(err)
	}
	data, err := m.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := Load(data, []string{"s1", "new", "s0"})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := loaded.Probabilities([][]float32{{1, 9, 3}}), m.Probabilities([][]float32{{3, 1}}); math.Abs(got[0]-want[0]) > 1e-5 {
		t.Errorf("got %v, want %v", got, want)
	}
	if _, err := Load(data, []string{"s0"}); err == nil {
		t.Error("a weight for an unknown signal was accepted")
	}
}

func TestContributionsAreWhatTheScoreWouldLose(t *testing.T) {
	d := simulate(300, 8, 3, 5, func(row []float32) float64 { return float64(row[0]*row[1] - row[2]) })
	m, err := Fit(t.Context(), d, Options{None: true, Trees: 50})
	if err != nil {
		t.Fatal(err)
	}
	baseline := []float32{2, 0.5, 3}
	for _, row := range d.Cases[0].Rows {
		for i, got := range m.Contributions(row, baseline) {
			changed := slices.Clone(row)
			changed[i] = baseline[i]
			if want := m.Score(row) - m.Score(changed); math.Abs(got-want) > 1e-4 {
				t.Errorf("signal %d of %v adds %v, not %v", i, row, want, got)
			}
		}
	}
}

func TestDamagedTreesAreRefused(t *testing.T) {
	for _, tree := range []string{
		`{}`, `{"if":["a"],"over":[1],"leaves":[1]}`, `{"if":["a"],"leaves":[1,2]}`, `{"if":["b"],"over":[1],"leaves":[1,2]}`,
	} {
		if _, err := Load([]byte(`{"version":1,"trees":[`+tree+`]}`), []string{"a"}); err == nil {
			t.Errorf("%s was accepted", tree)
		}
	}
}

func TestFitRefuses(t *testing.T) {
	d := simulate(10, 3, 2, 0, plane)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Fit(cancelled, d, Options{}); err == nil {
		t.Error("a cancelled fit succeeded")
	}
	d.Cases[0].Rows[0][1] = float32(math.NaN())
	if slices.ContainsFunc([]Data{d, {}}, func(d Data) bool { _, err := Fit(t.Context(), d, Options{}); return err == nil }) {
		t.Error("bad data was fitted")
	}
}

func BenchmarkFit(b *testing.B) {
	d := simulate(3000, 100, 80, 8, plane)
	for _, trees := range []int{0, 500} {
		b.Run(fmt.Sprint("trees=", trees), func(b *testing.B) {
			for b.Loop() {
				if _, err := Fit(b.Context(), d, Options{None: true, Trees: trees}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestBalanceEvensOutGroupsAndThenLanguages(t *testing.T) {
	d := Data{Cases: []Case{{Group: "a", Language: "c"}, {Group: "a", Language: "c"}, {Group: "b", Language: "c"}, {Group: "c", Language: "go"}}}
	d.Balance(0)
	for i, want := range []float64{0.25, 0.25, 0.5, 1} {
		if got := d.Cases[i].Weight; got != want {
			t.Errorf("case %d weighs %v, want %v", i, got, want)
		}
	}
}
