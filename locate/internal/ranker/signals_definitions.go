package ranker

import (
	"math"
	"strings"

	"github.com/faultline/faultline/internal/rank"
	"github.com/faultline/faultline/udg"
)

// definitionSignals are the signals of a function or a type.
var definitionSignals = []signal[*definition]{
	{"file", Text, inLikelyFile, func(d *definition) float64 { return math.Log(d.file.Score + 1e-6) }},
	{"file-share", Text, inLikelyFile, func(d *definition) float64 { return d.file.Score }},
	{"file-definitions", Prior, nil, func(d *definition) float64 { return log1p(d.fileFunctions) }},

	{"words", Text, textMatches, func(d *definition) float64 { return d.text[reportWords] }},
	{"title-words", Text, textMatches, func(d *definition) float64 { return d.text[titleWords] }},
	{"phrases", Text, textMatches, func(d *definition) float64 { return math.Sqrt(d.text[reportPhrases]) }},
	{"title-phrases", Text, textMatches, func(d *definition) float64 { return d.text[titlePhrases] }},
	{"words-in-file", Text, textMatches, func(d *definition) float64 { return d.inFile[reportWords] }},
	{"title-words-in-file", Text, textMatches, func(d *definition) float64 { return d.inFile[titleWords] }},
	{"place-in-file", Text, textMatches, func(d *definition) float64 { return -math.Log(float64(d.rankInFile)) }},
	{"passage", Text, textMatches, func(d *definition) float64 { return d.passage[reportWords] }},
	{"contrast-passage", Text, textMatches, func(d *definition) float64 { return d.passage[contrastWords] }},
	{"contrast-phrases", Text, textMatches, func(d *definition) float64 { return d.text[contrastPhrases] }},
	{"code-words", Text, textMatches, func(d *definition) float64 { return d.text[codeWords] }},
	{"rare-words", Text, textMatches, func(d *definition) float64 { return d.rare[contrastWords] }},
	{"rare-phrases", Text, textMatches, func(d *definition) float64 { return d.rare[reportPhrases] }},
	{"rare-words-in-file", Text, textMatches, func(d *definition) float64 { return d.rareInFile[contrastWords] }},
	{"neighbour", Text, says[*definition]("lies next to code that matches the report"), func(d *definition) float64 { return d.neighbour }},
	{"best-block", Text, textMatches, func(d *definition) float64 { return d.block[contrastWords] }},
	{"quoted-lines", Text, says[*definition]("has a line that the report quotes"), func(d *definition) float64 { return math.Log1p(d.quoted) }},
	{"name-words", Text, nameMatches, func(d *definition) float64 { return d.name[reportWords] }},
	{"name-title-words", Text, nameMatches, func(d *definition) float64 { return d.name[titleWords] }},
	{"name-covered", Text, nameMatches, func(d *definition) float64 { return d.nameInReport }},
	{"name-covered-by-title", Text, nameMatches, func(d *definition) float64 { return d.nameInTitle }},
	{"strings", Text, says[*definition]("has a string that the report quotes"), func(d *definition) float64 { return math.Log1p(d.strings) }},
	{"uses-named", Text, usesNamed, func(d *definition) float64 { return d.uses.sum }},
	{"uses-named-best", Text, usesNamed, func(d *definition) float64 { return d.uses.best }},

	{"named-in-title", Text, named, func(d *definition) float64 { return d.named[inTitle] }},
	{"named-in-prose", Text, named, func(d *definition) float64 { return d.named[inProse] }},
	{"named-in-code", Text, named, func(d *definition) float64 { return d.named[inCode] }},
	{"named-with-owner", Text, named, func(d *definition) float64 { return d.namedWithOwner }},
	{"frame", Text, says[*definition]("is in the stack trace"), func(d *definition) float64 { return d.frame }},
	{"line", Text, says[*definition]("holds a line that the report points to"), func(d *definition) float64 { return d.line }},

	{"owner-in-title", Text, ownerMatches, func(d *definition) float64 { return d.ownerNamed[inTitle] }},
	{"owner-in-prose", Text, ownerMatches, func(d *definition) float64 { return d.ownerNamed[inProse] }},
	{"owner-in-code", Text, ownerMatches, func(d *definition) float64 { return d.ownerNamed[inCode] }},
	{"owner-name-words", Text, ownerMatches, func(d *definition) float64 { return (d.owner.name[reportWords] + d.owner.name[titleWords]) / 2 }},
	{"owner-words", Text, ownerMatches, func(d *definition) float64 { return d.owner.inFile[reportWords] }},
	{"owner-size", Prior, nil, func(d *definition) float64 { return log1p(d.owner.End - d.owner.Start) }},
	{"constructs-named", Text, says[*definition]("constructs a type that the report names"), func(d *definition) float64 {
		return rank.Indicator(d.isConstructor()) * max(d.ownerNamed[inTitle], d.ownerNamed[inProse], d.ownerNamed[inCode]/2)
	}},

	{"called", Graph, says[*definition]("is called by code that matches the report"), func(d *definition) float64 { return d.called }},
	{"calling", Graph, says[*definition]("calls code that matches the report"), func(d *definition) float64 { return d.calling }},

	{"written-lately", History, says[*definition]("was changed lately"), func(d *definition) float64 { return math.Sqrt(d.history.recent) }},
	{"similar-commits", History, writtenBySimilar, func(d *definition) float64 { return math.Sqrt(d.history.likeReport) }},
	{"similar-commits-title", History, writtenBySimilar, func(d *definition) float64 { return math.Sqrt(d.history.likeTitle) }},
	{"cited-commit", History, says[*definition]("was changed by a commit that the report cites"), func(d *definition) float64 { return math.Sqrt(d.history.cited) }},

	{"calls", Prior, nil, func(d *definition) float64 { return log1p(d.calls) }},
	{"position", Prior, nil, func(d *definition) float64 { return d.position }},
	{"size", Prior, nil, func(d *definition) float64 { return log1p(d.End - d.Start) }},
	{"code-lines", Prior, nil, func(d *definition) float64 { return log1p(d.lines.CodeLines) }},
	{"branches", Prior, nil, func(d *definition) float64 { return log1p(d.lines.BranchLines) }},
	{"comment-share", Prior, nil, func(d *definition) float64 {
		return float64(d.lines.CommentLines) / float64(d.lines.CommentLines+d.lines.CodeLines+1)
	}},
	{"same-name", Prior, nil, func(d *definition) float64 { return math.Log(float64(d.sameName)) }},
	{"accessor", Prior, nil, func(d *definition) float64 { return rank.Indicator(accessorName().MatchString(d.Base())) }},
	{"component", Prior, nil, func(d *definition) float64 { return rank.Indicator(d.Kind == udg.KindComponent) }},
	{"tiny", Prior, nil, func(d *definition) float64 { return rank.Indicator(d.End-d.Start < 3) }},
	{"type", Prior, nil, func(d *definition) float64 { return rank.Indicator(!d.IsFunction()) }},
	{"nested", Prior, nil, func(d *definition) float64 { return rank.Indicator(d.owner.Kind == udg.KindFunction) }},
	{"member", Prior, nil, func(d *definition) float64 { return rank.Indicator(len(d.Name) > 1) }},
	{"constructor", Prior, nil, func(d *definition) float64 { return rank.Indicator(d.isConstructor()) }},
	{"private", Prior, nil, func(d *definition) float64 { return rank.Indicator(strings.HasPrefix(d.Base(), "_")) }},
}
