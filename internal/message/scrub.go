package message

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/faultline/faultline/internal/lazyregexp"
)

const (
	hiddenCommit = "<commit>"
	hiddenRef    = "<ref>"
	// These bound the work for a message that is a long list of hashes: how many
	// are looked up, past which all count as hashes, and how many subjects are sought.
	maxResolved, maxSubjects = 2000, 64
)

var (
	// culpritTrailers are the keys of trailers that lead to another commit.
	culpritTrailers = strings.Fields("fixes fix fixed reverts revert amends fixes-commit change-id git-svn-id regression-from caused-by introduced-by introduced-in broken-by")
	// reference matches, within one word: URLs, issue keys (in lower case only with
	// three digits or more), #12 and !12, and Subversion's r1234.
	reference = lazyregexp.New(`(?i:[a-z][a-z+]*://|\bwww\.)[^\s<>]*[^\s<>.,;)\]]|(?:\b|_)[A-Z][A-Z0-9]+-\d+(?:\b|_(?:[A-Z][A-Z0-9]+-\d+_?)*)|(?i:\b(gh|pr|bug|issue|bz|mr)[-/:]?\d+\b)|[\w./-]*[#!]\d+\b|\b[A-Za-z]{2,}-\d{3,}\b|\br\d{4,}\b|\bI[0-9a-f]{8,40}\b`)
	numberCue = lazyregexp.New(`(?i)^\W*(bugs?|issues?|prs?|mr|request|ticket|id|bz|bugzilla|revision|rev|fixes|closes|resolves|cl)\W*$`)
	// quotedSubject matches what stands in quotes or brackets next to a hash, or after Revert.
	quotedSubject = lazyregexp.New(`(?s)(<commit>[\s,:-]*)(\(\s*".{0,300}?"[^()]{0,40}\)|\((?:[^()]|\([^()]*\)){0,300}\)|".{0,300}?"|“.{0,300}?”|'[^']{0,300}'|\[.{0,300}?\])|"[^"]{0,300}"([\s,(]*(?:commit\s+)?<commit>)|(?i:(\b(?:revert|reapply)\w*:?\s+))"[^\n]*"`)
)

// Scrub takes out of a message all that names another commit. subjectOf gives
// the subject of a commit by its short hash, or "".
func Scrub(message string, subjectOf func(digits string) string) string {
	var subjects []string
	// A commit with the same subject is a copy of this one, as after "cherry picked from".
	own := sync.OnceValue(func() string { return Subject(message) })
	resolved := 0
	isHash := func(digits string) bool {
		if resolved++; resolved > maxResolved {
			return true
		}
		subject := subjectOf(digits)
		if subject != "" && subject != own() && len(subjects) < maxSubjects && !slices.Contains(subjects, subject) {
			subjects = append(subjects, subject)
		}
		// A hash of another repository tells as much as one of this.
		return subject != "" || len(digits) >= 7 && strings.ContainsAny(digits, "0123456789") && strings.ContainsAny(digits, "abcdefABCDEF")
	}
	var out strings.Builder
	dropping, unclosed, previous := false, 0, ""
	for line := range strings.Lines(message) {
		continues := dropping && strings.TrimSpace(line) != "" && (unclosed > 0 || line[0] == ' ' || line[0] == '\t')
		if !continues {
			unclosed = 0
		}
		// The subject "Fix: crash on save" is no trailer.
		isTrailer := out.Len() > 0 && slices.Contains(culpritTrailers, strings.Trim(trailerKey(line), " \t*-"))
		if dropping = continues || isTrailer; dropping {
			unclosed += strings.Count(line, "(") - strings.Count(line, ")")
			hideHashes(line, isHash)
			continue
		}
		if !hasHexRun(line) && !strings.ContainsAny(line, "0123456789/") {
			out.WriteString(line)
			previous = line[strings.LastIndexByte(strings.TrimRight(line, " \r\n"), ' ')+1:]
			continue
		}
		for word := range strings.SplitAfterSeq(line, " ") {
			out.WriteString(scrubWord(word, previous, isHash))
			if strings.TrimSpace(word) != "" {
				previous = word
			}
		}
	}
	text := out.String()
	if strings.Contains(text, hiddenCommit) || strings.Contains(text, `evert`) || strings.Contains(text, `eapply`) {
		text = quotedSubject().ReplaceAllString(text, "$1$3$4")
	}
	for _, subject := range subjects {
		text = dropQuotation(text, subject)
	}
	return text
}

func scrubWord(word, previous string, isHash func(string) bool) string {
	hasDigit := strings.ContainsFunc(word, unicode.IsDigit)
	hidden := hideHashes(word, isHash)
	if strings.Contains(word, "://") {
		return reference().ReplaceAllString(word, hiddenRef)
	}
	if !hasDigit {
		return hidden
	}
	if number := strings.TrimFunc(hidden, func(r rune) bool { return !inWord(r) }); number != "" &&
		strings.Trim(number, "0123456789") == "" && numberCue().MatchString(previous) {
		return strings.Replace(hidden, number, hiddenRef, 1)
	}
	return reference().ReplaceAllString(hidden, hiddenRef)
}

// hideHashes replaces each word that looks like a hash and that isHash accepts.
func hideHashes(text string, isHash func(string) bool) string {
	var out strings.Builder
	written := 0
	for _, w := range hashesIn(text) {
		if isHash(strings.TrimPrefix(text[w.start:w.end], "g")) {
			out.WriteString(text[written:w.start] + hiddenCommit)
			written = w.end
		}
	}
	return out.String() + text[written:]
}

// dropQuotation removes each stretch of text that repeats most of a subject,
// however it is quoted, wrapped or cut short.
func dropQuotation(text, subject string) string {
	quoted, words := runsOf(subject, inWord), runsOf(text, inWord)
	least := max(min(len(quoted), 4), len(quoted)*3/5)
	if len(quoted) < 2 {
		return text
	}
	var out strings.Builder
	written := 0
	for i := 0; i < len(words); i++ {
		longest := 0
		for j := 0; j+least <= len(quoted); j++ {
			n := 0
			for i+n < len(words) && j+n < len(quoted) &&
				strings.EqualFold(text[words[i+n].start:words[i+n].end], subject[quoted[j+n].start:quoted[j+n].end]) {
				n++
			}
			longest = max(longest, n)
		}
		if longest >= least {
			out.WriteString(text[written:words[i].start])
			i += longest - 1
			written = words[i].end
		}
	}
	return out.String() + text[written:]
}
