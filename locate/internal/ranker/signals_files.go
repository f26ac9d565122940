package ranker

import (
	"math"
	"path"
	"slices"

	"github.com/faultline/faultline/internal/filerole"
	"github.com/faultline/faultline/internal/rank"
)

// A file is one file as a signal sees it: with all the scores of the search.
type file struct {
	*search
	*File
	// id is its index in the corpus, and so in every column.
	id int
}

func (s *search) file(id int) file { return file{s, s.Files[id], id} }

// prerankSignals are cheap enough to measure for every retrieved file.
var prerankSignals = []signal[file]{
	{"words", Text, hasWords, func(f file) float64 { return f.text.whole.report[f.id] }},
	{"words-title", Text, hasWords, func(f file) float64 { return f.text.whole.title[f.id] }},
	{"words-place", Text, hasWords, func(f file) float64 {
		// Only product files have a rank. Another file that beats them all counts as the first.
		return max(f.text.reciprocalRank[f.id], rank.Indicator(!f.product[f.id] && f.text.whole.report[f.id] >= 1))
	}},
	{"defined-names", Text, hasWords, func(f file) float64 { return f.text.fields[definedField][f.id] }},
	{"folder", Text, pathWords, func(f file) float64 { return f.text.fields[folderField][f.id] }},
	{"file-name", Text, pathWords, func(f file) float64 { return f.text.fields[nameField][f.id] }},
	{"file-name-covered", Text, pathWords, func(f file) float64 { return f.text.nameCoverage.report[f.id] }},
	{"file-name-covered-title", Text, pathWords, func(f file) float64 { return f.text.nameCoverage.title[f.id] }},
	{"visible-text", Text, showsWords, func(f file) float64 { return f.text.visible.report[f.id] }},
	{"visible-text-title", Text, showsWords, func(f file) float64 { return f.text.visible.title[f.id] }},
	{"title-covered", Text, hasWords, func(f file) float64 { return f.text.titleCoverage[f.id] }},
	{"telling-word", Text, hasWords, func(f file) float64 { return f.text.concentration[f.id] }},
	{"words-share", Text, hasWords, func(f file) float64 { return math.Sqrt(f.text.occurrences[f.id] / float64(f.Body.Len()+50)) }},
	{"file-name-left-over", Text, nil, func(f file) float64 { return math.Log1p(max(f.nameLength()-f.text.nameMatches[f.id], 0)) }},
	{"rare-name", Text, hasRareName, func(f file) float64 { return f.text.rareName[f.id] }},
	{"prose", Text, hasWords, func(f file) float64 { return f.text.prose[f.id] }},

	{"path", Text, mentioned, func(f file) float64 { return f.mentions.path[f.id] }},
	{"path-in-code", Text, mentioned, func(f file) float64 { return f.mentions.pathInCode[f.id] }},
	{"module", Text, mentioned, func(f file) float64 { return f.mentions.module[f.id] }},
	{"named-in-title", Text, mentioned, func(f file) float64 { return f.mentions.asCode[inTitle][f.id] }},
	{"named-in-prose", Text, mentioned, func(f file) float64 { return f.mentions.asCode[inProse][f.id] }},
	{"named-in-code", Text, mentioned, func(f file) float64 { return f.mentions.asCode[inCode][f.id] }},
	{"spoken-in-title", Text, mentioned, func(f file) float64 { return f.mentions.asWords[inTitle][f.id] }},
	{"spoken-in-prose", Text, mentioned, func(f file) float64 { return f.mentions.asWords[inProse][f.id] }},
	{"spoken-in-code", Text, mentioned, func(f file) float64 { return f.mentions.asWords[inCode][f.id] }},
	{"named-first", Text, mentioned, func(f file) float64 { return f.mentions.first[f.id] }},
	{"line", Text, mentioned, func(f file) float64 { return rank.Indicator(len(f.mentions.lines[f.id]) > 0) }},
	{"innermost-frame", Text, inTrace, func(f file) float64 { return f.mentions.innermost[f.id] }},

	{"type-in-title", Text, defines, func(f file) float64 { return f.exact.types[inTitle][f.id] }},
	{"type-in-prose", Text, defines, func(f file) float64 { return f.exact.types[inProse][f.id] }},
	{"type-in-code", Text, defines, func(f file) float64 { return f.exact.types[inCode][f.id] }},
	{"function-in-title", Text, defines, func(f file) float64 { return f.exact.functions[inTitle][f.id] }},
	{"function-in-prose", Text, defines, func(f file) float64 { return f.exact.functions[inProse][f.id] }},
	{"function-in-code", Text, defines, func(f file) float64 { return f.exact.functions[inCode][f.id] }},
	{"member", Text, defines, func(f file) float64 { return f.exact.members[f.id] }},
	{"message", Text, hasString, func(f file) float64 { return f.exact.messages[f.id] }},
	{"label", Text, hasString, func(f file) float64 { return f.exact.labels[f.id] }},

	{"size", Prior, nil, func(f file) float64 { return log1p(f.Body.Len()) }},
	{"functions", Prior, nil, func(f file) float64 { return log1p(f.Functions) }},
	// A file with many names and strings matches some of a report's by chance.
	{"names-and-strings", Prior, nil, func(f file) float64 { return log1p(f.Keys.Distinct()) }},
	{"code-lines", Prior, nil, func(f file) float64 { return log1p(f.CodeLines) }},
	{"comment-share", Prior, nil, func(f file) float64 {
		return math.Sqrt(float64(f.CommentLines) / float64(f.CodeLines+f.CommentLines+5))
	}},
	{"branch-share", Prior, nil, func(f file) float64 { return math.Sqrt(float64(f.BranchLines) / float64(f.CodeLines+20)) }},
	{"package-file", Prior, nil, func(f file) float64 { return rank.Indicator(f.module == f.dir) }},
	{"header-of-source", Prior, nil, func(f file) float64 { return rank.Indicator(f.isHeaderOfSource()) }},
	{"source", Prior, nil, file.countsAsSource},
	{"view", Prior, nil, func(f file) float64 { return rank.Indicator(f.is(filerole.View)) }},
	{"test", Prior, nil, func(f file) float64 { return rank.Indicator(f.is(filerole.Test)) }},
	{"document", Prior, nil, func(f file) float64 { return rank.Indicator(f.is(filerole.Document | filerole.Translation)) }},
	{"example", Prior, nil, func(f file) float64 { return rank.Indicator(f.is(filerole.Example)) }},
	{"vendored", Prior, nil, func(f file) float64 { return rank.Indicator(f.isCopy()) }},
	{"tooling", Prior, nil, func(f file) float64 { return rank.Indicator(f.is(filerole.Tooling)) }},

	{"similar-commits", History, similarCommits, func(f file) float64 { return f.history.votes.report[f.id] }},
	{"similar-commits-title", History, similarCommits, func(f file) float64 { return f.history.votes.title[f.id] }},
	{"commit-words", History, similarCommits, func(f file) float64 { return f.history.messages.report[f.id] }},
	{"commit-words-title", History, similarCommits, func(f file) float64 { return f.history.messages.title[f.id] }},
	{"cited-commit", History, citedCommit, func(f file) float64 { return f.history.cited.scores[f.id] }},
	{"similar-commits-folder", History, similarCommits, func(f file) float64 { return math.Sqrt(f.history.folderVotes[f.dir]) }},
	{"similar-commits-language", History, nil, func(f file) float64 { return math.Log(0.03 + f.history.suffixVotes[f.ext]) }},
	{"nearest-commit", History, similarCommits, func(f file) float64 { return f.history.nearest.scores[f.id] }},
	{"similar-commits-lately", History, similarCommits, func(f file) float64 { return f.history.recentVotes[f.id] }},
	{"latest-commits", History, active, func(f file) float64 { return math.Sqrt(f.history.latest[f.id]) }},
	{"changes-this-week", History, active, func(f file) float64 { return math.Log1p(3 * f.history.activity[shortTerm][f.id]) }},
	{"changes-this-season", History, active, func(f file) float64 { return math.Log(0.1 + f.history.activity[midTerm][f.id]) }},
	{"changes", History, active, func(f file) float64 { return math.Log(0.2 + f.history.activity[longTerm][f.id]) }},
	{"fixes", History, says[file]("has been fixed often"), func(f file) float64 { return math.Log(0.2 + f.history.fixes[f.id]) }},
	{"changed-lately", History, active, func(f file) float64 { return 8 - math.Log1p(f.history.daysSinceChange[f.id]) }},
	{"fixed-kind", History, nil, func(f file) float64 { return rank.Indicator(f.onlyByKind()) }},
	{"fixed-kind-share", History, nil, file.kindPrior},
	{"days-old", History, nil, func(f file) float64 { return math.Log1p(f.history.daysOld[f.id]) }},
}

// fileSignals are all the signals of a file on the shortlist. A "lead" in a name is a seed.
var fileSignals = slices.Concat(prerankSignals, []signal[file]{
	{"folder-spelled-title", Text, pathWords, file.folderSpelled},
	{"contrast", Text, hasWords, func(f file) float64 { return f.contrast.whole[f.id] }},
	{"contrast-folder", Text, pathWords, func(f file) float64 { return f.contrast.folder[f.id] }},
	{"contrast-passage", Text, hasPassage, func(f file) float64 { return f.bestPassage()[contrastWords] }},
	{"passage", Text, hasPassage, func(f file) float64 { return f.bestPassage()[reportWords] }},
	{"passage-phrases", Text, hasPassage, func(f file) float64 { return f.bestPassage()[reportPhrases] }},
	{"phrases", Text, hasWords, func(f file) float64 { return f.phraseMatch()[reportPhrases] }},
	{"phrases-title", Text, hasWords, func(f file) float64 { return f.phraseMatch()[titlePhrases] }},
	// The callers on a stack match a report by their names alone.
	{"frames", Text, nil, func(f file) float64 { return log1p(len(f.mentions.frames[f.id])) }},
	{"folder-chance", Text, nearLikely, func(f file) float64 { return f.othersScore(f.related.inFolder[f.dir]) }},
	{"parent-folder-chance", Text, nearLikely, func(f file) float64 { return f.othersScore(f.related.underFolder[path.Dir(f.dir)]) }},

	{"imported", Graph, usedBySeed, func(f file) float64 { return math.Sqrt(f.related.linkedBy[imports][f.id]) }},
	{"called", Graph, usedBySeed, func(f file) float64 { return math.Sqrt(f.related.linkedBy[calls][f.id]) }},
	{"inherited", Graph, usedBySeed, func(f file) float64 { return math.Sqrt(f.related.linkedBy[inherits][f.id]) }},
	{"used-from-qml", Graph, usedBySeed, func(f file) float64 { return math.Sqrt(f.related.linkedBy[crossesLanguages][f.id]) }},
	{"names-lead", Graph, says[file]("uses a likely file"), func(f file) float64 { return f.seedsWhere(f.names) }},
	{"named-by-lead", Graph, usedBySeed, func(f file) float64 { return f.seedsWhere(func(seed *File) bool { return seed.names(f.File) }) }},
	{"own-test", Graph, says[file]("its test matches the report"), func(f file) float64 { return f.related.ownTest[f.id] }},
	{"twin", Graph, says[file]("its header or source is likely"), func(f file) float64 { return math.Sqrt(f.related.counterpart[f.id]) }},

	{"commit-habits", History, similarCommits, func(f file) float64 { return f.history.likelihood[f.id] }},
	{"changed-together", History, says[file]("is changed together with a likely file"), func(f file) float64 { return math.Sqrt(f.related.cochanged[f.id]) }},
	{"changed-with-tests", History, says[file]("is changed together with a matching test"), func(f file) float64 { return math.Sqrt(f.related.cochangedWithTests[f.id]) }},

	{"similar-issues", Issues, similarIssues, func(f file) float64 { return f.issues.votes[f.id] }},
	{"nearest-issue", Issues, similarIssues, func(f file) float64 { return f.issues.nearest[f.id] }},
	{"issues-folder", Issues, says[file]("lies where similar issues were fixed"), func(f file) float64 { return f.issues.folder[f.id] }},
})
