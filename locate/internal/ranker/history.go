package ranker

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/faultline/faultline/internal/message"
	"github.com/faultline/faultline/internal/textindex"
)

// A Commit is an earlier change. In this package its age is its index in [Corpus.Past].
type Commit struct {
	Message textindex.Bag
	// Label names it for people, and starts with 12 digits of its hash.
	Label string
	// When is in seconds since 1970.
	When int64
	// Files are the files that it changed, followed through later renames.
	Files []int32
	// Size counts the files that it changed, including those that are gone.
	Size int
	// Fix tells whether its message says that it fixes a bug.
	Fix bool
}

// weight is how much a commit says about each of its files: the wider, the less.
func (c *Commit) weight() float64 { return 1 / math.Sqrt(float64(max(c.Size, 1))) }

// historyScores is what earlier commits say of every file.
type historyScores struct {
	// matches is how the report's words match the commits' messages.
	matches *textindex.Matches

	activityScores

	// votes is for the files changed by the commits whose messages are most like the report.
	votes columnPair
	// likeReport and likeTitle are what [search.vote] gives for each commit.
	likeReport, likeTitle []float64
	// folderVotes is each folder's share of votes.
	folderVotes map[string]float64
	// suffixVotes is each suffix's share of votes.
	suffixVotes map[string]float64
	// recentVotes is a vote of all matching commits, in which newer ones count for more.
	recentVotes column
	// nearest is the vote of a file's one best matching commit.
	nearest bestCommits
	// cited is for the files of commits that the report cites.
	cited bestCommits
	// messages is BM25 over all the messages of a file's commits, taken as one document.
	messages columnPair
	// likelihood is set for the shortlist only: see [search.scoreMessageLikelihood].
	likelihood map[int]float64
}

// bestCommits holds for each file the commit that scores highest in some respect.
type bestCommits struct {
	scores column
	ages   []int32
}

func (s *search) newBestCommits() bestCommits {
	return bestCommits{s.newColumn(), make([]int32, len(s.Files))}
}

// offer gives the score to the commit's files, where it is the highest so far.
func (b bestCommits) offer(c *Commit, age int, score float64) {
	for _, file := range c.Files {
		if score > b.scores[file] {
			b.scores[file], b.ages[file] = score, int32(age)
		}
	}
}

func (s *search) scoreHistory() {
	if !s.uses(History) {
		return
	}
	s.history.activityScores, s.history.matches = *s.Activity.scores(&s.Corpus), s.Activity.match(&s.Corpus, s.words.query)
	s.scoreSimilarCommits()
	s.scoreCitedCommits()
	s.scoreMessages()
}

func (s *search) scoreSimilarCommits() {
	h := &s.history
	h.votes.title, h.likeTitle = s.vote(s.text.titleWeights)
	h.votes.report, h.likeReport = s.vote(s.text.weights)

	h.nearest, h.recentVotes = s.newBestCommits(), s.newColumn()
	for age, similarity := range h.likeReport {
		if similarity == 0 {
			continue
		}
		c := &s.Past[age]
		score := similarity * similarity * h.weights[age]
		h.nearest.offer(c, age, score)
		for _, file := range c.Files {
			h.recentVotes[file] += score / (1 + float64(age)/50)
		}
	}
	s.normalize(h.recentVotes).apply(math.Sqrt)

	h.folderVotes, h.suffixVotes = map[string]float64{}, map[string]float64{}
	total := floats.Dot(h.votes.report, h.votes.report)
	for file, vote := range h.votes.report {
		if vote > 0 {
			h.folderVotes[s.Files[file].dir] += vote * vote / total
			h.suffixVotes[s.Files[file].ext] += vote * vote / total
		}
	}
}

// vote lets the commits whose messages best match the weighted words vote for their
// files. It also gives each commit's BM25 divided by the best, or nil if none matches.
func (s *search) vote(weights []float64) (votes column, similarities []float64) {
	const voters = 60
	votes, similarities = s.newColumn(), s.history.matches.Scores(weights, textindex.Field{Weight: 1, B: 0.6})
	hits := textindex.Top(similarities, voters, func(age int) bool { return len(s.Past[age].Files) > 0 }, nil)
	if len(hits) == 0 {
		return votes, nil
	}
	floats.Scale(1/hits[0].Score, similarities)
	for _, hit := range hits {
		for _, file := range s.Past[hit.Doc].Files {
			votes[file] += cube(similarities[hit.Doc]) * s.history.weights[hit.Doc]
		}
	}
	return s.normalize(votes).apply(math.Sqrt), similarities
}

// scoreCitedCommits finds the commits that the report cites, by their hash or by
// an issue number in their message. Such a commit often brought the bug in.
func (s *search) scoreCitedCommits() {
	const mostCitations, labelDigits, longestText = 20, 12, 20000
	const fewestHashDigits, fewestIssueDigits = 7, 3 // Shorter ones match by chance.
	h := &s.history
	h.cited = s.newBestCommits()
	cite := func(ages ...int) {
		for _, age := range ages {
			h.cited.offer(&s.Past[age], age, h.weights[age]/float64(len(ages)))
		}
	}
	text := s.Title + "\n" + s.Description[:min(len(s.Description), longestText)]
	commits, issues := message.Commits(text), message.Issues(text)
	for _, cited := range commits[:min(len(commits), mostCitations)] {
		hash := cited.Hash[:min(len(cited.Hash), labelDigits)]
		age := slices.IndexFunc(s.Past, func(c Commit) bool { return strings.HasPrefix(c.Label, hash) })
		if age >= 0 && len(hash) >= fewestHashDigits {
			cite(age)
		}
	}
	for _, cited := range issues[:min(len(issues), mostCitations)] {
		number := cited.ID[strings.LastIndexByte(cited.ID, '-')+1:]
		var ages []int
		if i := s.words.query.Place(textindex.Exact(number)); i >= 0 && len(number) >= fewestIssueDigits {
			h.matches.Each(i, func(age int, _ fieldCounts) { ages = append(ages, age) })
		}
		cite(ages...)
	}
}

// countCommitsWith adds to counts, for each file, its commits whose messages have
// the i-th word. It gives the files whose counts were zero before.
func (s *search) countCommitsWith(i int, counts column) (files []int32) {
	s.history.matches.Each(i, func(age int, _ fieldCounts) {
		weight := s.history.weights[age]
		for _, file := range s.Past[age].Files {
			if counts[file] == 0 {
				files = append(files, file)
			}
			counts[file] += weight
		}
	})
	return files
}

func (s *search) scoreMessages() {
	lengths := s.history.messageLengths
	var total, changed float64
	for file, length := range lengths {
		if length > 0 && s.product[file] {
			total += length
			changed++
		}
	}
	meanLength := max(total/max(changed, 1), 1)

	h, counts := &s.history, s.newColumn()
	h.messages = columnPair{s.newColumn(), s.newColumn()}
	for i := range s.words.terms {
		idf := h.matches.IDF(i)
		for _, file := range s.countCommitsWith(i, counts) {
			score := idf * textindex.Saturate(counts[file]/(0.5+0.5*lengths[file]/meanLength))
			h.messages.report[file] += s.text.weights[i] * score
			h.messages.title[file] += s.text.titleWeights[i] * score
			counts[file] = 0
		}
	}
	s.normalize(h.messages.report)
	s.normalize(h.messages.title)
}

// scoreMessageLikelihood measures how much likelier the report's words are in the
// messages of a file's commits than in any message, as a weighted mean of log ratios.
// Unlike a vote of commits, that does not favour a file for being changed often.
func (s *search) scoreMessageLikelihood(shortlist []int) {
	const priorCommits = 10 // Each file is taken to have had this many average commits too.
	if !s.uses(History) {
		return
	}
	h, counts, total := &s.history, s.newColumn(), 1e-9
	h.likelihood = map[int]float64{}
	for i, w := range s.words.terms {
		if h.matches.Frequency(i) == 0 {
			continue
		}
		counted := s.countCommitsWith(i, counts)
		usualRate := (float64(h.matches.Frequency(i)) + 0.5) / float64(len(s.Past)+1)
		for _, file := range shortlist {
			h.likelihood[file] += w.contrast * math.Log((counts[file]/usualRate+priorCommits)/(h.commits[file]+priorCommits))
		}
		total += w.contrast
		for _, file := range counted {
			counts[file] = 0
		}
	}
	for _, file := range shortlist {
		h.likelihood[file] /= total
	}
}

// cochanges gives each file the share of the seeds' commits that changed it too.
func (s *search) cochanges(seeds []weightedFile) column {
	scores := s.newColumn()
	if !s.uses(History) {
		return scores
	}
	perCommit := s.newColumn() // A seed's weight, divided among its commits.
	for _, seed := range seeds {
		perCommit[seed.file] = seed.weight / (s.history.activity[longTerm][seed.file] + 1)
	}
	for age := range s.Past {
		c, total := &s.Past[age], 0.0
		for _, file := range c.Files {
			total += perCommit[file]
		}
		if total == 0 {
			continue
		}
		weight := s.history.weights[age] * s.history.weights[age] * decay(age, longTerm)
		for _, file := range c.Files {
			scores[file] += max(total-perCommit[file], 0) * weight
		}
	}
	return scores
}
