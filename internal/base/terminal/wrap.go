package terminal

import (
	"strings"

	"github.com/rivo/uniseg"
)

// Wrap breaks text into lines that fit in the given columns of a screen. It breaks only at
// spaces and line ends, so that a path or a command's option can still be copied whole.
func Wrap(text string, columns int) (lines []string) {
	for paragraph := range strings.SplitSeq(text, "\n") {
		line, width := "", 0
		for word := range strings.SplitAfterSeq(paragraph, " ") {
			bare := strings.TrimSuffix(word, " ")
			if line != "" && bare != "" && width+uniseg.StringWidth(bare) > columns {
				lines = append(lines, strings.TrimRight(line, " "))
				line, width = "", 0
			}
			line += word
			width += uniseg.StringWidth(word)
		}
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return lines
}
