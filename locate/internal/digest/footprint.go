package digest

import (
	"github.com/faultline/faultline/internal/linediff"
	"github.com/faultline/faultline/internal/textindex"
)

// Footprint gives the [LineKey] of each line that a change wrote, and of the lines
// beside them. By these keys the change is found in any later version of the file.
func Footprint(before, after []byte) textindex.Bag {
	const beside, mostLines = 2, 2000
	if linediff.IsBinary(before) || linediff.IsBinary(after) {
		return nil
	}
	var keys textindex.Builder
	old, lines := linediff.NewText(before, true), 0
	text := old.Like(after)
	for _, h := range linediff.Local(old, text) {
		for i := max(h.New-beside, 0); i < min(h.NewEnd()+beside, text.Len()); i++ {
			if lines++; lines > mostLines {
				return nil // A rewrite points at no place.
			}
			if key := LineKey(string(text.Line(i))); key != 0 {
				keys.Add(key, 1)
			}
		}
	}
	return keys.Bag()
}
