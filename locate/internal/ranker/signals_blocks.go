package ranker

import (
	"math"

	"github.com/faultline/faultline/internal/rank"
	"github.com/faultline/faultline/udg"
)

func (b *block) topLevel() bool { return b.def.ID == "" }

func (b *block) share(lines int) float64 { return float64(lines) / float64(b.Len()) }

func (b *block) inType() float64 { return rank.Indicator(b.def.Kind == udg.KindClass) }

// definitionInFile is the logarithm of the share that the block's definition has of its file's score.
func (b *block) definitionInFile() float64 {
	return rank.Indicator(!b.topLevel()) * math.Log(b.def.score/(b.file.Score+1e-6)+1e-3)
}

// blockSignals are the signals of a block. None is shown as evidence.
var blockSignals = []signal[*block]{
	{"file", Text, nil, func(b *block) float64 { return math.Log(b.file.Score + 1e-6) }},
	{"definition", Text, nil, (*block).definitionInFile},
	{"definition-share", Text, nil, func(b *block) float64 { return math.Sqrt(b.def.score) }},
	{"definition-blocks", Prior, nil, func(b *block) float64 { return math.Log(float64(len(b.def.blocks))) }},
	{"file-blocks", Prior, nil, func(b *block) float64 { return math.Log(float64(len(b.file.blocks))) }},
	{"top-level", Prior, nil, func(b *block) float64 { return rank.Indicator(b.topLevel()) }},
	{"no-definitions", Prior, nil, func(b *block) float64 { return rank.Indicator(len(b.file.defs) == 0) }},
	{"in-type", Prior, nil, (*block).inType},
	// Labels name functions, so a type's score says less of its own lines.
	{"in-type-definition", Text, nil, func(b *block) float64 { return b.inType() * b.definitionInFile() }},
	{"in-type-blocks", Prior, nil, func(b *block) float64 { return b.inType() * math.Log(float64(len(b.def.blocks))) }},
	{"in-nested", Prior, nil, func(b *block) float64 { return rank.Indicator(!b.topLevel() && b.def.owner.Kind == udg.KindFunction) }},
	{"in-nested-owner", Text, nil, func(b *block) float64 {
		if b.topLevel() || b.def.owner.Kind != udg.KindFunction {
			return 0
		}
		return math.Sqrt(b.def.owner.score)
	}},
	{"first", Prior, nil, func(b *block) float64 { return rank.Indicator(!b.topLevel() && b.position == 0) }},
	{"last", Prior, nil, func(b *block) float64 { return rank.Indicator(!b.topLevel() && b.position == len(b.def.blocks)-1) }},

	{"words", Text, nil, func(b *block) float64 { return b.text[reportWords] }},
	{"words-root", Text, nil, func(b *block) float64 { return math.Sqrt(b.text[reportWords]) }},
	{"title-words", Text, nil, func(b *block) float64 { return b.text[titleWords] }},
	{"contrast-words", Text, nil, func(b *block) float64 { return b.text[contrastWords] }},
	{"code-words", Text, nil, func(b *block) float64 { return b.text[codeWords] }},
	{"phrases", Text, nil, func(b *block) float64 { return math.Sqrt(b.text[reportPhrases]) }},
	{"title-phrases", Text, nil, func(b *block) float64 { return b.text[titlePhrases] }},
	{"window-words", Text, nil, func(b *block) float64 { return b.window[contrastWords] }},
	{"window-phrases", Text, nil, func(b *block) float64 { return math.Sqrt(b.window[contrastPhrases]) }},
	{"words-outside-functions", Text, nil, func(b *block) float64 {
		return rank.Indicator(b.topLevel() || !b.def.IsFunction()) * b.text[contrastWords]
	}},
	{"words-in-comments", Text, nil, func(b *block) float64 { return b.share(b.CommentLines) * b.text[contrastWords] }},
	{"words-lag", Text, nil, func(b *block) float64 { return b.lag }},
	{"rare-words", Text, nil, func(b *block) float64 { return b.rare }},
	{"uses-named", Text, nil, func(b *block) float64 { return b.uses.best }},
	{"strings", Text, nil, func(b *block) float64 { return math.Log1p(b.strings) }},
	{"quoted-lines", Text, nil, func(b *block) float64 { return math.Log1p(b.quoted) }},
	{"reported-line", Text, nil, func(b *block) float64 { return b.reported }},

	// A change often has second places: the callers of a function, and its overloads and overrides.
	{"uses-likely", Graph, nil, func(b *block) float64 { return math.Sqrt(b.usesLikely) }},
	{"namesake", Graph, nil, func(b *block) float64 { return math.Sqrt(b.def.namesake) }},

	{"written-lately", History, nil, func(b *block) float64 { return math.Sqrt(b.history.recent) }},
	{"similar-commits", History, nil, func(b *block) float64 { return math.Sqrt(b.history.likeReport) }},
	{"similar-commits-title", History, nil, func(b *block) float64 { return math.Sqrt(b.history.likeTitle) }},
	{"cited-commit", History, nil, func(b *block) float64 { return math.Sqrt(b.history.cited) }},

	{"lines", Prior, nil, func(b *block) float64 { return math.Log(float64(b.Len())) }},
	{"length", Prior, nil, func(b *block) float64 { return math.Log(float64(b.Length)) }},
	{"code-lines", Prior, nil, func(b *block) float64 { return log1p(b.CodeLines) }},
	{"comment-share", Prior, nil, func(b *block) float64 { return b.share(b.CommentLines) }},
	{"branches", Prior, nil, func(b *block) float64 { return log1p(b.BranchLines) }},
	{"import-share", Prior, nil, func(b *block) float64 { return b.share(b.ImportLines) }},
	{"ends-imports", Prior, nil, func(b *block) float64 { return rank.Indicator(b.endsImports) }},
}
