package message

import (
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/lazyregexp"
)

var (
	// changeID matches a pull request, a change on Gerrit, a revision of Subversion, or an issue's key.
	changeID = lazyregexp.New(`(?:(?:\b(?i:pr|pull request) )?\B#|https?://\S+/pull/|\b(?:CL|PR) )(\d{2,})\b|\b([A-Z]{2,}-\d+|r\d{4,})\b`)
	// suspecting matches right before a change, and didSomething right after it.
	suspecting = lazyregexp.New(`(?i)\b(?:follow(?:ing|s|ed)?[ -]?up(?: (?:to|for|of|on|from))?|fix-?up (?:to|for|of)|amends?|fallout (?:from|of)|side.effect of|due to|after|as of|` +
		`(?:bug|mistake|oversight|typo|regression|leftover)s? (?:in|from|of)|` +
		`(?:caused|introduced|broken?|regressed|added|removed|changed|missed|lost|dropped|forgotten|overlooked|refactor\w*|changes?|made)(?: \w+)? (?:in|by|with|from|as part of)` +
		`)[\s:(]+(?:the )?(?:(?:fix|patch|changes?) (?:for|in|of) )?$|(?:^|\n)(?:In|With) $`)
	didSomething = lazyregexp.New(`^[),]?\s+(?:which\s+|we\s+|I\s+|has\s+|had\s+)?(?:\w+ly\s+)?` +
		`(?:broke|caused|introduced|regressed|added|removed|changed|moved|made|missed|forgot|dropped|replaced|switched|refactored|renamed|did\s+not|didn't)\b`)
	// ownNumber matches the lines that tell by which number a commit landed. Its last group is a revision of Subversion.
	ownNumber = lazyregexp.New(`(?m)^(?:Auto merge of #|Rollup merge of #|Merge #|Reviewed-on: \S+/|\s*This closes #)(\d+)\b|^Closes #(\d+) from |^git-svn-id: \S+@(\d+)`)
)

// SuspectedChanges gives the IDs of the changes that a fix's message tells of as
// the start of its bug, as in "r1234 removed the check" or "follow-up to #12".
// It takes weaker words than [BlamedIssues], and so is wrong more often.
func SuspectedChanges(message string) []string {
	ids, own := BlamedIssues(message), OwnIssues(message)
	for _, m := range changeID().FindAllStringSubmatchIndex(message, 32) {
		id := strings.ToUpper(message[max(m[2], m[4]):m[1]])
		before, after := sentenceAround(message, span{m[0], m[1]})
		if (suspecting().MatchString(before) || didSomething().MatchString(after)) && !saysInnocent().MatchString(before) &&
			!slices.Contains(ids, id) && !slices.Contains(own, id) && !isStandard(id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// landingNumbers gives the numbers that merge bots, Gerrit and git svn write into a message.
// A revision of Subversion has an R before it, as pull requests may have the same numbers.
func landingNumbers(message string) (ids []string) {
	for _, m := range ownNumber().FindAllStringSubmatch(message, -1) {
		if m[3] != "" {
			m[3] = "R" + m[3]
		}
		ids = append(ids, m[1]+m[2]+m[3])
	}
	return ids
}
