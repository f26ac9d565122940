package message

import (
	"slices"
	"strings"

	"github.com/faultline/faultline/internal/lazyregexp"
)

// An Issue is a key or number by which a message cites an issue or a pull request.
type Issue struct {
	// ID is a key in capitals, such as "ABC-123", or a number without its #.
	ID string
	// Repo is "owner/name", if the message gives it.
	Repo string
	// Text is the citation as it is written, such as "BUG-12" for the ID "12".
	Text string
	// IsURL means that the citation is a web address.
	IsURL bool
	// IsPullRequest is set if the text shows that. "#12" alone does not.
	IsPullRequest bool
	// Role is any but CopiedFrom.
	Role Role
}

// The groups of issuePattern.
const (
	urlRepo = iota + 1
	urlKind
	urlNumber
	trackerNumber
	labelledNumber
	hashRepo
	hashNumber
	letteredKey
	bareNumber
)

// beforeKey ends a pattern that must match right before a key or its address.
const beforeKey = `:? *(?:(?:pull request|pr|mr|issue) +)?(?:https?://\S*/)?$`

var (
	issuePattern = lazyregexp.New(`(?i)https?://\S*?(?:/([\w.-]+/[\w.-]+)/(?:-/)?(issues|pull|merge_requests)/(\d+)|(?:show_bug\.cgi\?id=|/ticket/)(\d+))\b` +
		`|\b(?:(?:bug|bz|bugzilla|issue|ticket|gh)(?::? +#?|:|-)|ab#)(\d+)(?:\b|_)` + // BUG: 123, GH-12, and AB#12 of Azure Boards
		`|(?:\b([\w.-]+/[\w.-]+)|\B)[#!](\d+)\b` + // #12, owner/name#12, and GitLab's !12
		`|([a-z][a-z0-9_]*-\d+)(?:\b|_)` + // ABC-123
		`|\b(\d{5,})\b`) // a number too long to be a count or a year
	saysFixed   = lazyregexp.New(`(?i)\b(?:fix(?:e[sd]|ing)?|clos(?:e[sd]?|ing)|resolv(?:e[sd]?|ing))(?: for)?` + beforeKey)
	saysCulprit = lazyregexp.New(`(?i)\b(?:(?:caused|introduced|broken|added|regress(?:ion|ed))[ -](?:by|in|from|of|with)|since|` +
		`(?:started|broke|broken|regressed) (?:after|with|in)|bisect\w* (?:\w+ )?to|culprit(?: is)?)` + beforeKey)
	saysInnocent = lazyregexp.New(`(?i)\b` + denial + beforeKey)
	saysReverted = lazyregexp.New(`(?i)\brevert(?:s|ed|ing)?` + beforeKey)
	saysOwn      = lazyregexp.New(`(?i)^(?:merge pull request|see merge request|merged pr|pr-url|pull-request)` + beforeKey)
	saysRelated  = lazyregexp.New(`(?i)\b(?:see(?: also)?|refs?|references|related(?: to)?|after|unlike|pull request|pr)` + beforeKey)
	// saysItBroke matches right after a key.
	saysItBroke = lazyregexp.New(`(?i)^,? (?:which )?(?:broke|caused|introduced) (?:this|it|the (?:bug|regression|problem)|a (?:bug|regression))\b`)
	listGap     = lazyregexp.New(`^(?:[ ,&]|and)*$`)
)

// Issues lists the issues and pull requests that a message cites, in order.
//
// An issue is [Fixed] after a word such as "fixes", as "BUG: 123" at the start
// of a line, and anywhere in the first line, where a bare number must come
// first. Words such as "see" or "caused by" give it another role, and a revert fixes nothing.
func Issues(message string) (cited []Issue) {
	const lookBack = 120 // bytes before a key in which the words about it may stand
	if isStash(message) {
		return nil
	}
	isSubject := true
	for line := range strings.Lines(message) {
		line = strings.TrimLeft(line, " \t*-")
		var role Role
		end, isStated := 0, false
		for _, m := range findIssues(line) {
			group := func(n int) string { return line[max(m[2*n], 0):max(m[2*n+1], 0)] }
			before := line[max(end, m[0]-lookBack):m[0]]
			if end == 0 || !listGap().MatchString(before) { // A list shares its verb.
				role, isStated = statedRole(before)
			}
			end = m[1]
			issue := Issue{
				ID:   strings.ToUpper(group(urlNumber) + group(trackerNumber) + group(labelledNumber) + group(hashNumber) + group(letteredKey) + group(bareNumber)),
				Repo: group(urlRepo) + group(hashRepo), Text: strings.TrimSuffix(group(0), "_"), Role: role,
			}
			issue.IsURL = strings.Contains(issue.Text, "://")
			isNumbered := group(trackerNumber)+group(labelledNumber) != ""
			switch {
			case role == Mentioned && saysItBroke().MatchString(line[end:]):
				issue.Role = Culprit
			case isStated:
			case group(hashNumber) != "" && strings.HasSuffix(before, "("):
				if isSubject && strings.TrimSpace(line[end:]) == ")" {
					issue.Role = OwnPullRequest
				}
			case isSubject && (group(bareNumber) == "" || m[0] == 0), isNumbered && m[0] == 0:
				issue.Role = Fixed
			case group(letteredKey) != "":
				issue.Role = MaybeFixed
			}
			if issue.Role.Blames() && isStandard(issue.ID) { // As in "caused by UTF-8 characters".
				issue.Role = Mentioned
			}
			issue.IsPullRequest = issue.Role == OwnPullRequest || strings.Contains(issue.Text, "!") || group(urlKind) != "" && !strings.EqualFold(group(urlKind), "issues")
			if (issue.Role == Fixed || issue.Role == MaybeFixed) && (issue.IsPullRequest || IsRevert(message)) {
				issue.Role = Mentioned
			}
			cited = append(cited, issue)
		}
		isSubject = false
	}
	return cited
}

// statedRole gives the role that the words before a key give it, if any do.
func statedRole(before string) (Role, bool) {
	switch {
	case before == "":
	case saysOwn().MatchString(before):
		return OwnPullRequest, true
	case saysReverted().MatchString(before):
		return Reverted, true
	case saysInnocent().MatchString(before):
		return Mentioned, true
	case saysCulprit().MatchString(before):
		return Culprit, true
	case saysRelated().MatchString(before):
		return Mentioned, true
	case saysFixed().MatchString(before):
		return Fixed, true
	}
	return Mentioned, false
}

// findIssues spares the expression the many lines that have no digit.
func findIssues(line string) [][]int {
	if !strings.ContainsAny(line, "0123456789") {
		return nil
	}
	return issuePattern().FindAllStringSubmatchIndex(line, -1)
}

// BlamedIssues gives the IDs of the pull requests and issues, of the message's own
// repository, that it says brought in a bug, as in "a regression from #12".
func BlamedIssues(message string) (ids []string) {
	for _, cited := range Issues(message) {
		// An address is most often of the same repository, and owner/name#12 of another.
		if cited.Role == Culprit && (cited.Repo == "" || cited.IsURL) && !slices.Contains(ids, cited.ID) {
			ids = append(ids, cited.ID)
		}
	}
	return ids
}

// standards has the starts of names that only look like the key of an issue.
var standards = strings.Fields("UTF UCS LATIN ISO WINDOWS CP SHA CRC AES RSA X86 IEEE RFC PEP")

// isStandard reports whether an [Issue]'s ID is the name of a standard, such as UTF-8 or SHA-256.
func isStandard(id string) bool {
	prefix, _, _ := strings.Cut(id, "-")
	return slices.Contains(standards, prefix)
}

// OwnIssues gives the IDs by which a later message may blame this one's commit:
// its pull request, its number in Gerrit or Subversion, and keys such as ABC-123 in its subject.
func OwnIssues(message string) []string {
	ids := landingNumbers(message)
	for _, cited := range Issues(message) {
		if cited.Role == OwnPullRequest || cited.Role == Fixed && strings.Contains(cited.ID, "-") {
			ids = append(ids, cited.ID)
		}
	}
	return ids
}
