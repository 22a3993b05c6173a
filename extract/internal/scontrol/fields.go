package scontrol

import (
	"strings"
	"sync"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
)

// maxGapLines is the most lines that a value can go on for.
const maxGapLines = 1000

// pair is a key and where its value lies in the block's text.
type pair struct {
	key      *key
	name     string
	from, to int
}

// ending says what follows a record.
type ending uint8

const (
	endMarked   ending = iota
	endUnmarked        // the log stops, perhaps in the middle of the record
	endUnseen          // the block stops before it can be known
)

// fields finds the keys and values of one record.
type fields struct {
	text  string
	pairs []pair
	seen  [256]bool
	// oneLine says that the record is one of scontrol -o.
	oneLine bool
	// twoOwners says that the record stops at a second UserId line.
	twoOwners bool
}

// An archive may be a hundred thousand files of five records each.
var spareFields = sync.Pool{New: func() any { return new(fields) }}

// line is a line without the blanks around it, and where that starts.
type line struct {
	text         string
	from, indent int
}

func (l line) end() int { return l.from + len(l.text) }

func nextLine(block *record.Block) (line, bool) {
	from := block.At
	text, ok := block.NextLine()
	indent := record.IndentBytes(text)
	return line{text: record.Trim(text[indent:]), from: from + indent, indent: indent}, ok
}

// read takes the record that starts with first, and leaves the block after it.
func (f *fields) read(block *record.Block, first line) ending {
	*f = fields{text: block.Text, pairs: f.pairs[:0]}
	from, marker := first.from, " GroupId="
	if !startsWithJobID(first.text) {
		marker = " JobState="
		if keyLength(first.text) == 0 {
			from += strings.Index(first.text, " GroupId=") + 1
			f.add(keys.find("UserId"), "UserId", first.from, from-1)
		}
	}
	f.oneLine = strings.Contains(first.text, marker)
	f.split(from, first.end(), f.oneLine)
	if f.oneLine {
		return f.readBrokenLine(block)
	}
	return f.readLines(block, first.indent)
}

func (f *fields) add(key *key, name string, from, to int) {
	f.pairs = append(f.pairs, pair{key: key, name: name, from: from, to: to})
	f.seen[key.index] = true
}

func (f *fields) last() *pair { return &f.pairs[len(f.pairs)-1] }

// split adds the pairs of the text from a key to the end of its line.
func (f *fields) split(from, to int, oneLine bool) {
	if key, name := leadingKey(f.text[from:to]); key != nil {
		f.splitFrom(key, name, from, to, oneLine)
	}
}

// splitFrom is split for a caller that has looked up the first key.
func (f *fields) splitFrom(key *key, name string, from, to int, oneLine bool) {
	for text := f.text[:to]; ; {
		valueFrom, length := from+len(name)+1, 0
		f.add(key, name, valueFrom, to)
		switch {
		case !key.free:
			from, length = nextKey(text, valueFrom)
		case oneLine:
			from, length = f.nextKeyAfterFree(text, valueFrom)
		}
		if length == 0 {
			return
		}
		f.last().to, name = from-1, text[from:from+length]
		key = keys.find(name)
	}
}

// nextKey finds the first key that follows a blank. Its length is 0 if none does.
func nextKey(text string, from int) (at, length int) {
	for at = from; length == 0; length = keyLength(text[at:]) {
		blank := strings.IndexByte(text[min(at, len(text)):], ' ')
		if blank < 0 {
			return 0, 0
		}
		at += blank + 1
	}
	return at, length
}

func (f *fields) nextKeyAfterFree(text string, from int) (at, length int) {
	for at, length = nextKey(text, from); length > 0; at, length = nextKey(text, at+length) {
		if f.mayFollow(keys.find(text[at:at+length]), text[at:]) {
			return at, length
		}
	}
	return 0, 0
}

// mayFollow reports whether next, with which rest starts, can be the key after
// the last value, which is free text. Any other key is part of that text.
func (f *fields) mayFollow(next *key, rest string) bool {
	const longestUserID = 256
	switch last := f.last().key; {
	case f.seen[next.index]:
		return false
	case last.field == slurm.JobName:
		return next.name == "SLUID" || strings.HasSuffix(next.name, "JobIdSet") ||
			next.field == slurm.UserWithID && strings.Contains(rest[:min(len(rest), longestUserID)], " GroupId=")
	case last.field == slurm.Command, last.field == slurm.SubmitLine && !f.seen[keys.find("WorkDir").index]:
		return next.field == slurm.WorkDir || next.field == slurm.SubmitLine
	}
	return next.late
}

// readBrokenLine finishes a record of scontrol -o, which goes on in later lines
// only if a free value holds a newline and more keys follow that value.
func (f *fields) readBrokenLine(block *record.Block) ending {
	end, unterminated := block.Position, block.Unterminated()
	for gap := 0; f.last().key.free && gap < maxGapLines; gap++ {
		next, ok := nextLine(block)
		if !ok && !block.Closed {
			return endUnseen
		}
		if !ok || interrupts(next.text) {
			// Only these two free values are the last of a record as a rule.
			name := f.last().name
			unterminated = unterminated || !ok && block.Last && name != "StdOut" && name != "WorkDir"
			break
		}
		if f.resume(next) {
			end = block.Position
			unterminated = block.Unterminated()
			gap = 0
		}
	}
	block.Position = end
	if unterminated {
		return endUnmarked
	}
	return endMarked
}

// resume ends the last value within next and adds the pairs after it, if next
// has a key that may follow that value.
func (f *fields) resume(next line) bool {
	at, length := f.nextKeyAfterFree(f.text[:next.end()], next.from-min(next.indent, 1))
	if length > 0 {
		f.last().to = at - 1
		f.split(at, next.end(), true)
	}
	return length > 0
}

// readLines finishes a record of several lines. Lines without keys belong to it
// only if more of its keys follow, so that prose after it stays out.
func (f *fields) readLines(block *record.Block, firstIndent int) ending {
	end := block.Position
	ending := endUnmarked
	bodyIndent := -1
	for gap := 0; gap < maxGapLines; gap++ {
		next, ok := nextLine(block)
		if !ok && !block.Closed {
			return endUnseen
		}
		if !ok && block.Last {
			block.Position = end
			return ending
		}
		key, name := leadingKey(next.text)
		switch {
		case !ok:
			gap = maxGapLines
		case key != nil && f.continuesWith(next, key, name, gap, firstIndent, bodyIndent):
			if last := f.last(); gap > 0 && last.key.free {
				last.to = next.from - next.indent
			}
			if bodyIndent < 0 {
				bodyIndent = next.indent
			}
			f.splitFrom(key, name, next.from, next.end(), false)
			end = block.Position
			ending = endUnmarked
			gap = -1
		case next.text == "" && !block.Unterminated():
			ending = endMarked
			if gap == 0 {
				end = block.Position
			}
		case interrupts(next.text):
			f.twoOwners, gap = f.repeatsOwner(next, bodyIndent, ending == endMarked), maxGapLines
		case key != nil && key != unknownKey && f.seen[key.index] && next.indent == bodyIndent && !f.last().key.free:
			gap = maxGapLines // This is another record, which has lost its start.
		case f.last().key.field == slurm.JobName && strings.Contains(next.text, " JobState=") && f.resume(next):
			return f.readBrokenLine(block)
		}
	}
	block.Position = end
	return endMarked
}

// continuesWith reports whether next, which starts with key, holds more of the
// record. gap counts the lines since the last that did.
func (f *fields) continuesWith(next line, key *key, name string, gap, firstIndent, bodyIndent int) bool {
	afterFree := f.last().key.free
	switch {
	case bannerID(next.text) != "":
		return false
	case key == unknownKey:
		// Slurm's keys are not in capitals, as a job's environment is.
		return gap == 0 && (next.indent == bodyIndent || bodyIndent < 0 && next.indent > firstIndent) &&
			strings.ContainsAny(name, "abcdefghijklmnopqrstuvwxyz")
	case key.field == slurm.RawJobID, f.seen[key.index] && key.name != "Nodes":
		return false
	case bodyIndent < 0:
		return !afterFree || next.indent > firstIndent || f.mayFollow(key, next.text)
	case gap > 0:
		return next.indent == bodyIndent || key.name == "Nodes"
	}
	return !afterFree || next.indent >= bodyIndent
}
