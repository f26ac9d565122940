// Package message is the one reader of commit messages. It tells whether a
// commit is a fix, separates prose from trailers, finds the commits and issues
// that a message cites, and hides those for blind mode.
package message

import (
	"slices"
	"strings"
	"unicode"

	"github.com/faultline/faultline/internal/lazyregexp"
)

// Subject returns the first paragraph of a message, on one line.
func Subject(message string) string {
	var words []string
	for line := range strings.Lines(strings.TrimSpace(message)) {
		if strings.TrimSpace(line) == "" {
			break
		}
		words = append(words, strings.Fields(line)...)
	}
	return strings.Join(words, " ")
}

// Words gives the words of a text in lower case. A name such as fix_up is one word.
func Words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && r != '_' })
}

var (
	fixWords      = strings.Fields("fix fixes fixed fixing bug bugs bugfix hotfix regression crash crashes")
	bugWords      = strings.Fields("bug broke broken crash crashes npe fails failing accidentally inadvertently mistakenly incorrectly unintentionally forgot")
	cosmeticWords = strings.Fields(`typo typos spelling grammar whitespace indentation formatting checkstyle lint
		doc docs documentation javadoc docstring comment comments readme changelog`)

	fixLine      = lazyregexp.New(`(?i)^(?:fix(?:es|ed)?:? +(?:commit +)?(?:[0-9a-f]{7,}\b|\S*#\d|[a-z]+-\d|https?://)|bug: *\d)`)
	stashSubject = lazyregexp.New(`^(?:WIP|index|untracked files) on (?:\S+|\(no branch\)): [0-9a-f]{4,64}\b`)
)

// IsFix reports whether a message says that its commit fixes a bug. That holds
// if a line starts like "Fixes: 1a2b3c4", "Fixes #12" or "BUG: 123", or if the
// first line has a word such as fix, bug, regression or crash and none such as
// typo, docs or whitespace. It does not hold for the revert of a fix.
func IsFix(message string) bool {
	first, body, _ := strings.Cut(strings.TrimSpace(message), "\n")
	words := Words(first)
	hasAny := func(wanted []string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return slices.Contains(wanted, w) })
	}
	if hasAny(fixWords) && !hasAny(cosmeticWords) && !IsRevert(first) && !isStash(first) {
		return true
	}
	for line := range strings.Lines(body) {
		if initial := line[0] | 0x20; (initial == 'f' || initial == 'b') && fixLine().MatchString(line) {
			return true
		}
	}
	return false
}

// SpeaksOfBug reports whether a message is that of a fix, or tells anywhere of a bug, a failure or a regression.
func SpeaksOfBug(message string) bool {
	return IsFix(message) || slices.ContainsFunc(Words(message), func(word string) bool {
		return strings.HasPrefix(word, "regress") || slices.Contains(bugWords, word)
	})
}

// IsRevert reports whether a message starts with the word "revert", as those that git revert writes do.
func IsRevert(message string) bool {
	words := Words(message[:min(len(message), len("reverting"))])
	return len(words) > 0 && words[0] == "revert"
}

// isStash reports whether git stash wrote a message. It only repeats a branch's
// name, and the hash and subject of the commit that was checked out.
func isStash(message string) bool {
	return strings.Contains(message[:min(len(message), 20)], " on ") && stashSubject().MatchString(message)
}

// trailerKeys are the keys of trailers that have no hyphen.
var trailerKeys = strings.Split("cc,author,reviewer,reviewers,subscribers,tags,review,bug,ccbug,ccmail,differential revision", ",")

// trailerKey gives in lower case what stands before a line's colon, or "".
func trailerKey(line string) string {
	const longest = 40
	key, _, ok := strings.Cut(line[:min(len(line), longest)], ":")
	if !ok {
		return ""
	}
	return strings.ToLower(key)
}

// IsTrailer reports whether a line, other than a message's first, is of the kind
// that tools and reviewers add, such as "Signed-off-by: Ann" or git's note of a cherry-pick.
func IsTrailer(line string) bool {
	key := trailerKey(line)
	isHyphenated := strings.IndexByte(key, '-') > 0 && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz-") == ""
	return isHyphenated || slices.Contains(trailerKeys, key) || strings.HasPrefix(line, "(cherry picked") || strings.HasPrefix(line, "svn path=")
}

// Trailer gives the value of a message's last trailer with a key, such as
// "Change-Id" in any case, or "".
func Trailer(message, key string) (value string) {
	_, body, _ := strings.Cut(message, "\n")
	for line := range strings.Lines(body) {
		if strings.EqualFold(trailerKey(line), key) {
			_, value, _ = strings.Cut(line, ":")
		}
	}
	return strings.TrimSpace(value)
}

// Prose gives a message without its trailers, and without the placeholders that [Scrub] leaves.
func Prose(message string) string {
	return strings.ReplaceAll(strings.ReplaceAll(withoutLines(message, IsTrailer), hiddenCommit, ""), hiddenRef, "")
}

// WithoutAddresses gives a message without the trailers that hold an e-mail
// address, such as sign-offs. Other trailers stay, as they may name a culprit.
func WithoutAddresses(message string) string {
	return withoutLines(message, func(line string) bool { return IsTrailer(line) && strings.Contains(line, "@") })
}

// withoutLines never drops the first line.
func withoutLines(message string, drop func(line string) bool) string {
	var kept strings.Builder
	for line := range strings.Lines(message) {
		if kept.Len() == 0 || !drop(line) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// A Role is what a message says of a commit or an issue that it cites.
type Role uint8

const (
	// Mentioned is for all that has no other role, such as "see #12".
	Mentioned Role = iota
	// Culprit is a commit, pull request or issue that is said to have brought in the bug.
	Culprit
	// Reverted is a commit or pull request that this commit takes back.
	Reverted
	// CopiedFrom is the commit of which this one is a cherry-pick or a backport.
	CopiedFrom
	// Fixed is an issue that the commit is said to fix.
	Fixed
	// MaybeFixed is a key such as ABC-123 in the body, of which nothing is said.
	MaybeFixed
	// OwnPullRequest is the pull request that brought this commit, as in "Stop (#12)".
	OwnPullRequest
)

// Blames reports whether the role is [Culprit] or [Reverted].
func (r Role) Blames() bool { return r == Culprit || r == Reverted }
