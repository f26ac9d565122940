// Package evidence finds the candidates for a fix's culprit, and measures the
// features by which they are ranked. Stored weights and results call a feature a
// signal. Lines count from 0 throughout.
//
// [Gather] works in six steps:
//
//  1. Read the fix (fix.go). Its diff is cut into hunks with comments left out,
//     and the hunks share a weight of 1. Tests and documents get none of it.
//  2. Build the query (query.go): the names and token trigrams that the fix adds
//     and removes, and the words of its message.
//  3. Select the tokens to trace (select.go, select_related.go). Each token of the
//     fix's parent gets a weight for each [relation] that it has to the fix, such
//     as "is on a deleted line" or "is in a function that the fix calls".
//  4. Trace those tokens back through each file's versions (trace.go), as git blame
//     does with lines. Every commit on the way is a candidate. It is credited with
//     the tokens that it wrote or changed (credit.go), while tokens that it only
//     rewrapped, renamed or moved go on to older commits, as do those that it took
//     from a line which it rewrote (rewrite.go). Its hunks are also matched with the query (match.go).
//  5. Add candidates from other files (elsewhere.go): recent commits whose messages
//     are like the fix's, and those that changed a file which the fix names or which
//     often changes with its own (related.go).
//  6. Keep the likeliest candidates, compare them with each other (compare.go), and
//     measure each by the table [Features].
//
// Of the fix, only its diff and its message are read. Dates and people are taken
// from its parent, so a patch gets the same answer as the commit made from it.
package evidence
