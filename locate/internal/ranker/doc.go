// Package ranker ranks a repository's files against a report, and then the
// definitions (functions and types) in the best of them.
//
// It is a cascade: each step spends more time on fewer candidates.
//
//  1. Retrieve. Cheap scores are computed for every file: BM25 of the report's
//     words (text.go), exact matches of its names and strings (exact.go), the
//     files that it mentions (mentions.go), and what earlier commits and issues
//     suggest (history.go, activity.go, issues.go). The best few files by each score, one or
//     two hundred in all, are the candidates.
//  2. Pre-rank. A model keeps 30 of them as the shortlist. The very best are the
//     seeds, and files related to a seed join the shortlist (related.go, links.go).
//  3. Rank files. The report's words are weighed again by how well they tell the
//     shortlisted files apart (contrast.go), each file is scored passage by
//     passage (passages.go), and a second model ranks the shortlist. Copies,
//     examples and the like are then put behind the code that they echo (echoes.go).
//  4. Rank definitions. The best 3 to 6 files are parsed, and a third model ranks
//     their definitions (definitions.go), also by the commits that wrote their
//     lines (footprints.go). Within a file or a definition, a line that the report
//     points to comes before any passage (lines.go).
//  5. Rank blocks. Those files are split into blocks of a few statements, and a
//     fourth model ranks them by how likely the fix is to edit them (blocks.go).
//
// A signal is one named feature of a candidate. Each model is a weighted sum of
// signals, and that of definitions adds boosted trees. A softmax turns the sums into
// scores that add up to 1. One more model gives the probability that the shortlist
// has the answer at all (confidence.go).
//
// The tables in signals_*.go and confidence.go define every signal together with the
// evidence that users see for it. To add one, add a row, refit weights.json and update
// the golden files of package locate.
//
// Product files are the source files that are not tests. Word statistics are
// taken from them alone, so that tests and translations do not distort them.
// kinds.go says when another kind of file competes with them.
package ranker
