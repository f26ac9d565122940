package ranker

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/faultline/faultline/internal/rank"
	"github.com/faultline/faultline/internal/textindex"
)

// The periods over which a file's changes are counted.
const (
	shortTerm = iota
	midTerm
	longTerm
	periods
)

// halfLives are the ages at which a change counts half. In a busy project they
// are about a week, a season and some years.
var halfLives = [periods]float64{15, 200, 2500}

// activityScores is what earlier commits say of every file, whatever the report.
type activityScores struct {
	// weights holds each commit's [Commit.weight].
	weights []float64
	// activity counts a file's changes, with older ones decaying by each half-life.
	activity [periods]column
	// commits counts them with no decay.
	commits column
	// messageLengths sums the lengths of their messages.
	messageLengths column
	// fixes counts those of the long term that are fixes.
	fixes column
	// latest counts each change by 1/age, and so favours the last few commits.
	latest column
	// daysSinceChange counts the days from a file's newest change to the newest commit.
	daysSinceChange column
	// daysOld is the same for its oldest change.
	daysOld column
	// fixedKinds is what [findFixedKinds] found.
	fixedKinds map[kind]float64
}

// An ActivityCache keeps between searches what they learn from one [Corpus.Past] and
// one [Catalog]. It changes no answer. The zero value is ready, and is safe for concurrent use.
type ActivityCache struct {
	scored, inverted sync.Once
	activity         *activityScores
	searches         atomic.Int64
	messages         *textindex.Inverted
	// ages numbers the commits for messages.
	ages []int32
}

func (a *ActivityCache) scores(c *Corpus) *activityScores {
	a.scored.Do(func() { a.activity = scoreActivity(c) })
	return a.activity
}

// match finds a query's terms in the commits' messages. Like [IndexCache], it inverts them for a second search.
func (a *ActivityCache) match(c *Corpus, q *textindex.Query) *textindex.Matches {
	message := func(age, _ int) textindex.Bag { return c.Past[age].Message }
	if a.searches.Add(1) == 1 || c.Indexes == nil {
		return textindex.Scan(q, len(c.Past), 1, message)
	}
	a.inverted.Do(func() {
		a.messages = textindex.Invert(len(c.Past), 1, message)
		for age := range int32(len(c.Past)) {
			a.ages = append(a.ages, age)
		}
	})
	return a.messages.Scan(q, a.ages, message)
}

// decay is what a change of some age counts for in a period.
func decay(age, period int) float64 {
	return math.Exp(-math.Ln2 * min(float64(age)/halfLives[period], 60))
}

func scoreActivity(corpus *Corpus) *activityScores {
	h := &activityScores{fixedKinds: findFixedKinds(corpus)}
	newColumn := func() column { return make(column, len(corpus.Files)) }
	days := func(c *Commit) float64 { return max(0, float64(corpus.Past[0].When-c.When)/(24*60*60)) }
	// A file that no commit changed is at least as old as the oldest.
	h.daysOld = slices.Repeat(column{days(&corpus.Past[len(corpus.Past)-1])}, len(corpus.Files))
	h.daysSinceChange, h.fixes, h.latest = slices.Clone(h.daysOld), newColumn(), newColumn()
	h.activity = [periods]column{newColumn(), newColumn(), newColumn()}
	h.commits, h.messageLengths = newColumn(), newColumn()
	for age := range corpus.Past {
		c := &corpus.Past[age]
		weight, days, decays := c.weight(), days(c), [periods]float64{decay(age, shortTerm), decay(age, midTerm), decay(age, longTerm)}
		h.weights = append(h.weights, weight)
		for _, file := range c.Files {
			if h.daysOld[file] = days; h.latest[file] == 0 {
				h.daysSinceChange[file] = days
			}
			h.commits[file] += weight
			h.messageLengths[file] += weight * float64(c.Message.Len())
			h.latest[file] += weight * weight / float64(age+1)
			h.fixes[file] += weight * decays[longTerm] * rank.Indicator(c.Fix)
			for period, decayed := range decays {
				h.activity[period][file] += weight * decayed
			}
		}
	}
	return h
}
