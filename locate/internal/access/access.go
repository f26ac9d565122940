// Package access lets the packages beneath locate read a snapshot's index,
// which is no part of locate's public API.
package access

import "github.com/faultline/faultline/locate/internal/ranker"

// Corpus gives the files and commits of a *locate.Snapshot. Package locate sets it.
var Corpus func(snapshot any) *ranker.Corpus

// BriefWarnings gives the first few of a snapshot's warnings, and counts the rest.
var BriefWarnings func(snapshot any) []string
