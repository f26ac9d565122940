package evidence

import (
	"cmp"
	"math"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/faultline/faultline/internal/message"
	"github.com/faultline/faultline/internal/parallel"
	"github.com/faultline/faultline/internal/rank"
	"github.com/faultline/faultline/internal/textindex"
	"github.com/faultline/faultline/szz/gitrepo"
)

// maxListedFiles is how many of a commit's changed files are listed.
const maxListedFiles = 200

// A standing is what is known of a shortlisted candidate's whole commit, and of its place among the others.
type standing struct {
	changedFiles int
	createdFiles int
	// filesInFixFolders counts its changed files that lie in a folder with one of the fix's.
	filesInFixFolders int
	// hunkShares has, from 0 to 1, how much of the code at each hunk of the fix it wrote or last changed.
	hunkShares map[*fixHunk]float64

	subject        string
	messageTerms   termSet
	subjectTerms   termSet
	subjectBigrams termSet
	// subjectWords are not stemmed.
	subjectWords []string
	// messageSimilarity is the cosine of its message and the fix's.
	messageSimilarity float64
	// subjectSimilarity is the cosine of its subject and the fix's.
	subjectSimilarity float64

	// order is its place among the candidates, newest first.
	order int
	// orderAtFix is its place among those that changed lines at the fix, or 0.
	orderAtFix int
	// series counts the other candidates by its author that landed within a day of it.
	series int
}

// An overview is what is known of all shortlisted candidates together.
type overview struct {
	// newestWriter has, for each relation, the newest candidate that wrote such a token.
	newestWriter [relationCount]*Candidate
	// newestChanger is the newest candidate that last changed a deleted line.
	newestChanger *Candidate
	// changersAtFix changed lines at the fix. The newest is first.
	changersAtFix []*Candidate
	// mainWriter wrote the most of the code at the fix.
	mainWriter *Candidate
	oldest     *Candidate
	// byParentAuthor counts the candidates that have the author of the fix's parent.
	byParentAuthor int

	// messageWords counts the words of the candidates' messages.
	messageWords frequencies
	// bigrams counts the bigrams of their subjects.
	bigrams               frequencies
	bestMessageSimilarity float64
	bestSubjectSimilarity float64
	fixTerms              termSet
	fixBigrams            termSet
	// codeTerms has the parts of the names that the fix adds, removes or lies in.
	codeTerms termSet
	// testTerms has the words that the fix adds to tests, and nearbyTerms those in and around its heaviest hunks.
	testTerms, nearbyTerms termSet
	// pathWords counts the words of the candidates' paths.
	pathWords frequencies
	// wordWeights has the weights of the words of the fix's message, for each way in which a candidate can have them.
	wordWeights [wordUseCount][maxWords]float64
}

func (s *search) compareCandidates() error {
	fixFiles, fixFolders := map[string]*fixFile{}, map[string]bool{}
	for _, f := range s.files {
		fixFiles[f.OldPath], fixFolders[path.Dir(f.OldPath)] = f, true
	}
	lists, errs := make([][]gitrepo.Change, len(s.candidates)), make([]error, len(s.candidates))
	if err := parallel.For(s.ctx, len(s.candidates), func(i int) {
		c := s.candidates[i]
		lists[i], errs[i] = s.Repo.Changes(s.ctx, c.Hash, gitrepo.ChangeOptions{Limit: maxListedFiles})
		c.messageTerms, c.subjectTerms, c.subjectBigrams = termsOf(proseOf(c.Commit)), termsOf(c.subject), bigramsOf(c.subject)
		c.subjectWords = message.Words(c.subject)
	}); err != nil {
		return err
	}
	for i, c := range s.candidates {
		if err := s.Tolerate(errs[i]); err != nil {
			return err
		}
		changes := lists[i]
		c.changedFiles = len(changes)
		for _, change := range changes {
			if f := fixFiles[change.Path]; f != nil && (f.importance > 0 || f.isTest) {
				c.fixFiles[f] = true
			}
			c.createdFiles += int(rank.Indicator(change.Kind == gitrepo.Added))
			c.filesInFixFolders += int(rank.Indicator(fixFolders[path.Dir(change.Path)]))
		}
		// A token counts twice if the candidate both wrote and last changed it,
		// and a hunk's weight is given out to about two relations at the fix.
		c.hunkShares = map[*fixHunk]float64{}
		for _, t := range c.tokensAtFix() {
			c.hunkShares[t.hunk] = min(c.hunkShares[t.hunk]+float64(t.weights.atFix())/t.hunk.weight/4, 1)
		}
	}
	s.countSharers()
	s.comparePaths(lists, fixFiles)
	s.compareAges()
	s.compareMessages()
	s.weighWords()
	return nil
}

// tokensAtFix gives the tokens at the fix that the candidate wrote, and then those that it last changed.
func (c *Candidate) tokensAtFix() []*tracedToken {
	return slices.DeleteFunc(slices.Concat(c.writtenTokens, c.lastChangedTokens), func(t *tracedToken) bool { return t.weights.atFix() == 0 })
}

func samePerson(a, b gitrepo.Signature) bool { return a.Name == b.Name || a.Email == b.Email }

func (s *search) compareAges() {
	written := func(c *Candidate) float32 {
		return c.wrote[deletedLine] + c.wrote[besideAddition] + 0.3*c.wrote[nearbyLine]
	}
	newestFirst := slices.SortedStableFunc(slices.Values(s.candidates), func(a, b *Candidate) int {
		return b.Commit.Committer.When.Compare(a.Commit.Committer.When)
	})
	for i, c := range newestFirst {
		c.order, s.oldest = i, c
		s.byParentAuthor += int(rank.Indicator(c.hasParentAuthor()))
		if s.mainWriter == nil || written(c) > written(s.mainWriter) {
			s.mainWriter = c
		}
		for _, newer := range slices.Backward(newestFirst[:i]) {
			if newer.Commit.Committer.When.Sub(c.Commit.Committer.When) > 24*time.Hour {
				break
			}
			if samePerson(c.Commit.Author, newer.Commit.Author) {
				c.series, newer.series = c.series+1, newer.series+1
			}
		}
		for r, weight := range c.wrote {
			if weight > 0 {
				s.newestWriter[r] = cmp.Or(s.newestWriter[r], c)
			}
		}
		if c.lastChanged[deletedLine] > 0 {
			s.newestChanger = cmp.Or(s.newestChanger, c)
		}
		if c.changed.atFix() > 0 {
			c.orderAtFix, s.changersAtFix = len(s.changersAtFix), append(s.changersAtFix, c)
		}
	}
}

// compareMessages weighs a word by how few of the candidates use it.
func (s *search) compareMessages() {
	for _, c := range s.candidates {
		s.messageWords.add(c.messageTerms)
		s.bigrams.add(c.subjectBigrams)
	}
	s.fixTerms, s.fixBigrams, s.codeTerms = termsOf(s.message), bigramsOf(s.message), s.query.nameTerms(nil, addedByFix, removedByFix, fixedFunction)
	s.testTerms, s.nearbyTerms = termsOf(s.addedTests()), termsOf(s.nearbyCode())
	fixSubject := termsOf(s.subject)
	for _, c := range s.candidates {
		c.messageSimilarity = cosine(s.fixTerms, c.messageTerms, s.messageWords.idf)
		c.subjectSimilarity = cosine(fixSubject, c.subjectTerms, s.messageWords.idf)
		s.bestMessageSimilarity = max(s.bestMessageSimilarity, c.messageSimilarity)
		s.bestSubjectSimilarity = max(s.bestSubjectSimilarity, c.subjectSimilarity)
	}
}

// A wordUse is a way in which a candidate's code can have words of the fix's message.
type wordUse int

const (
	wordInHunks wordUse = iota
	wordAdded
	wordRemoved
	wordChangedAroundFix
	wordUseCount
)

func (c *Candidate) words(use wordUse) wordSet {
	m := &c.inFixFiles
	if c.isElsewhere() {
		m = &c.inOtherFiles
	}
	return [...]wordSet{wordInHunks: m.words, wordAdded: m.addedWords, wordRemoved: c.inFixFiles.removedWords, wordChangedAroundFix: c.wordsAroundFix}[use]
}

// weighWords weighs a word of the fix's message by how few candidates have it,
// and by how early it comes. A word that none has gets no weight.
func (s *search) weighWords() {
	for use := range wordUseCount {
		var users wordCounts
		for _, c := range s.candidates {
			users.add(c.words(use), 1)
		}
		for word, n := range users {
			s.wordWeights[use][word] = rank.Indicator(n > 0) * idf(n, len(s.candidates)) * earliness(word)
		}
	}
}

// earliness falls from 1 with a word's place in the fix's message.
func earliness(word int) float64 { return 1 / (1 + float64(word)/8) }

// A termSet is the distinct stemmed words of a text, sorted.
type termSet []textindex.Term

// head gives as much of a text as is compared.
func head(text string) string { return text[:min(len(text), 4000)] }

func termsOf(text string) (terms termSet) {
	for token := range textindex.Tokens(head(text)) {
		terms = append(terms, token.Term)
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

// bigramsOf gives a term for each pair of neighbouring words.
func bigramsOf(text string) (pairs termSet) {
	var previous textindex.Term
	for token := range textindex.Tokens(head(text)) {
		if !token.Compound {
			pairs, previous = append(pairs, textindex.Pair(previous, token.Term)), token.Term
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(pairs[min(len(pairs), 1):])))
}

func (set termSet) has(term textindex.Term) bool {
	_, ok := slices.BinarySearch(set, term)
	return ok
}

// cosine is the cosine similarity of two sets, in which a term counts by its weight.
func cosine(a, b termSet, weight func(textindex.Term) float64) float64 {
	var both, sizeA, sizeB float64
	for _, term := range a {
		w := weight(term)
		sizeA, both = sizeA+w*w, both+w*w*rank.Indicator(b.has(term))
	}
	if both == 0 {
		return 0
	}
	for _, term := range b {
		w := weight(term)
		sizeB += w * w
	}
	return both / math.Sqrt(sizeA*sizeB)
}

// frequencies counts the texts that have each term.
type frequencies struct {
	with  map[textindex.Term]int
	texts int
}

func (f *frequencies) add(text termSet) {
	if f.texts++; f.with == nil {
		f.with = map[textindex.Term]int{}
	}
	for _, term := range text {
		f.with[term]++
	}
}

func (f *frequencies) idf(term textindex.Term) float64 { return idf(f.with[term], f.texts) }

// idf is the inverse document frequency of what n out of all commits have, smoothed for small numbers.
func idf(n, all int) float64 { return logOf(all+10) - logOf(n+1) }

// smallLogs spares idf, which is asked for every word of every message, most of its work.
var smallLogs = sync.OnceValue(func() (logs *[512]float64) {
	logs = new([512]float64)
	for n := range logs {
		logs[n] = math.Log(float64(n))
	}
	return logs
})

func logOf(n int) float64 {
	if logs := smallLogs(); n < len(logs) {
		return logs[n]
	}
	return math.Log(float64(n))
}
