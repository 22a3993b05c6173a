package scontrol

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
)

// scontrol escapes nothing, so a name or comment with newlines can hold text that
// reads as a record. The real record around that text then stops short, and that
// is the sign by which the records after it are distrusted.

// maxNameBytes is Slurm's limit on a name, a comment and Extra.
const maxNameBytes = 1024

const (
	reasonInsideValue = "the record may be part of the name or comment of the job above it: " +
		"check that job, and poll with etl collect or --json"
	reasonTwoOwners = "the record has a second UserId, so its name may hold forged fields: " +
		"check that job, and poll with etl collect or --json"
)

// openValue is a value of free text at which a record stopped, although scontrol
// prints more keys after it.
type openValue struct {
	// until is the offset in the log that the value can reach. It is 0 if there is no such value.
	until int64
	// isLate says that only the last keys are missing, as they also are in a
	// record that someone has shortened.
	isLate bool
}

// holds reports whether the record f, which starts at offset, may be inside the value.
func (v openValue) holds(f *fields, offset int64) bool {
	return offset < v.until && (!v.isLate || f.has("StdOut"))
}

// openValue returns the value at which the record stops short, if it does.
// textOffset is where the block's text starts in the log.
func (f *fields) openValue(textOffset int64) (value openValue) {
	switch last := f.last(); {
	case !last.key.free:
	case last.key.field == slurm.JobName:
		value.until = textOffset + int64(last.from) + maxNameBytes
	case isBeforeStdOut(last.name) && !f.has("StdOut") &&
		!strings.Contains(f.text[f.pairs[0].from:last.from], " BatchFlag=0 "):
		value.until, value.isLate = textOffset+int64(last.from)+maxNameBytes, true
	}
	return value
}

// isBeforeStdOut knows the values that users choose and that a batch job's StdOut follows.
func isBeforeStdOut(name string) bool {
	return name == "Comment" || name == "Extra" || name == "StdErr" || name == "StdIn"
}

// lastSafeCut returns the last of the records' starts in text, apart from the
// first, that no open value reaches, or 0. A record that may be inside such a value
// must be read by the parser that saw the value.
func (p *parser) lastSafeCut(text string, starts []int) int {
	var above fields
	for cut := len(starts) - 1; cut > 0; cut-- {
		safe := p.open.until == 0 || starts[cut] >= maxNameBytes
		for i := cut - 1; safe && i >= 0 && starts[cut]-starts[i+1] < maxNameBytes; i-- {
			block := &record.Block{Text: text[starts[i]:starts[i+1]], Closed: true}
			first, _ := nextLine(block)
			above.read(block, first)
			safe = above.openValue(int64(starts[i])).until <= int64(starts[cut])
		}
		if safe {
			return starts[cut]
		}
	}
	return 0
}

// repeatsOwner reports whether next, at which the record stops, is a UserId line
// that is indented as its own lines are. Then the first may be part of the name.
// A blank line between clears a record that has come as far as WorkDir.
func (f *fields) repeatsOwner(next line, bodyIndent int, afterBlank bool) bool {
	return f.pairs[0].key.field == slurm.RawJobID && bodyIndent > 0 && next.indent == bodyIndent &&
		strings.HasPrefix(next.text, "UserId=") && (!afterBlank || !f.has("WorkDir"))
}

func (f *fields) has(name string) bool { return f.seen[keys.find(name).index] }

// distrust returns why the record that was just read may be forged, or "".
func (p *parser) distrust(block *record.Block, start record.Position) (reason string) {
	switch {
	case p.open.holds(p.fields, block.Offset+int64(start.At)):
		reason = reasonInsideValue
	case p.fields.twoOwners:
		reason = reasonTwoOwners
	}
	if value := p.fields.openValue(block.Offset); value.until > 0 {
		p.open = value
	} else if p.open.until <= block.Offset+int64(block.At) {
		p.open = openValue{}
	}
	return reason
}
