package sacct

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
)

func detect(line, rest string, options record.Options) bool {
	_, rest, _ = strings.Cut(rest, "\n")
	if l := parseHeader(line, rest); l != nil && (l.isSacct() || options.IsMixed && l.isUsageTable()) {
		return true
	}
	return isPlainlySacct(line) || opensCollected(line) || fitsNamedColumns(line, &options)
}

// fitsNamedColumns reports whether line is a row of the user's columns or of Open XDMoD's.
func fitsNamedColumns(line string, options *record.Options) bool {
	if len(options.SacctColumns) == 0 && !mayBeRow(line, false) {
		return false
	}
	p := parser{options: *options}
	return p.guessLayout(line) != nil
}

// openingBytes start a row, or a header in any letter case.
const openingBytes = record.Digits + `#",ABCDEFGJLMNOPQRSTUWabcdefgjlmnopqrstuw`

// opens accepts a header that has the job's id, and a row that starts with one.
func opens(line string, options *record.Options) bool {
	digits := slurm.CountDigits(line)
	if digits == 0 {
		return line[0] == '#' && opensCollected(line) || strings.IndexByte(line, '=') < 0 && hasIDHeading(line)
	}
	// This is how an event of HTCondor starts, and a date.
	if after := line[digits:]; strings.HasPrefix(after, " (") || strings.HasPrefix(after, "-") {
		return false
	}
	if len(options.SacctColumns) > 0 {
		return mayHoldTime(line) && fitsNamedColumns(line, options)
	}
	end := strings.IndexAny(line, "|,;\t ")
	return end > 0 && shapeID.isProvenBy(line[:end]) && isPlainlySacct(line)
}

func hasIDHeading(line string) bool {
	const heading = "JobID"
	for _, first := range [...]byte{'J', 'j'} {
		for rest := line; ; rest = rest[1:] {
			at := strings.IndexByte(rest, first)
			if at < 0 || len(rest)-at < len(heading) {
				break
			}
			rest = rest[at:]
			if rest[3]|0x20 == 'i' && strings.EqualFold(rest[:len(heading)], heading) {
				return true
			}
		}
	}
	return false
}
