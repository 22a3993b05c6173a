// Package jsonstream cuts JSON into one object at a time, so that memory does
// not grow with the document and a broken object costs no other.
package jsonstream

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/joblake/joblake/extract/internal/record"
)

// maxOpeningBytes bounds the text by which the start of a record is known.
const maxOpeningBytes = 128

// Scanner finds the records of one log. The zero Scanner is ready to use.
type Scanner struct {
	// Key names the array that holds the records, in each of any number of
	// documents. If it is empty, the records are top-level objects or the
	// elements of top-level arrays.
	Key string
	// PartsKey names an array within each record, such as a job's steps. If it is
	// set, a record may be of any length; see [Scanner.Part].
	PartsKey string

	inArray bool
	// lost is set from a broken record until something starts as a record does.
	lost                       bool
	goodOpening, brokenOpening string
	// checkedLengths are those of the next objects, which Cuts has already read.
	checkedLengths []int
	// large is the record being read, if it is too long to hold.
	large     *largeRecord
	partCount int
}

// Next returns the next valid object and its start, and leaves block just past
// it. It rejects broken objects to out. When ok is false the block is used up,
// as far as a [record.Parser] must use it.
func (s *Scanner) Next(block *record.Block, out *record.Output) (object string, start record.Position, ok bool) {
	for s.large != nil || s.seek(block, out) {
		if s.large != nil {
			object, start, ok = s.nextInLarge(block, out)
			if ok || s.large != nil {
				return object, start, ok
			}
			continue
		}
		start, s.partCount = block.Position, 0
		text := block.Rest()
		length, result := s.takeChecked(), whole
		isChecked := length != unchecked
		if !isChecked {
			length, result = frame(text, s.Key)
		}
		switch {
		case length > record.MaxBytes && s.PartsKey != "" && result != document:
			s.goodOpening, s.large = s.opening(text), &largeRecord{line: block.Line, kept: []byte("{"), memberAt: 1, depth: 1}
			block.At++
		case length > record.MaxBytes:
			s.reject(block, out, length, record.TooLong)
		case isChecked, result == whole && gjson.Valid(text[:length]):
			s.goodOpening = s.opening(text)
			block.Advance(length)
			return text[:length], start, true
		case result == unfinished && !block.Closed:
			return "", start, false
		case result == unfinished:
			s.reject(block, out, length, "the JSON object is cut off")
		case result == tooDeep:
			s.reject(block, out, length, "the JSON object is nested deeper than the limit of 64")
		case result == document:
			block.Advance(length)
		default:
			s.reject(block, out, length, "the record is not valid JSON")
		}
	}
	return "", start, false
}

// reject goes on just after the start of the broken record, not after its end,
// because a record that was cut off merges with those that follow it.
func (s *Scanner) reject(block *record.Block, out *record.Output, length int, reason string) {
	start := block.Position
	s.lost, s.brokenOpening = true, s.opening(block.Rest()[:length])
	block.At += length
	out.Reject(block, start, reason)
	block.At = start.At + 1
}

// opening returns how an object starts, up to the end of its first key: `{"account"`. After a
// broken record, that tells the next record from the objects inside it. Top-level records
// have their keys in any order, so for them it is only the brace and the indentation.
func (s *Scanner) opening(object string) string {
	object = object[:min(len(object), maxOpeningBytes)]
	key := skipSpace(object, 1)
	if key >= len(object) || object[0] != '{' || object[key] != '"' {
		return ""
	}
	if s.Key == "" && key > len("{\n") && object[key-1] != '\n' {
		return object[:key+1]
	}
	length := strings.IndexByte(object[key+1:], '"')
	if length < 0 {
		return ""
	}
	return object[:key+length+2]
}

// seek moves to the "{" of the next record, if the block shows one.
func (s *Scanner) seek(block *record.Block, out *record.Output) bool {
	for {
		if (s.lost || s.Key != "" && !s.inArray) && !s.search(block) {
			return false
		}
		text := block.Rest()
		at := skipSpace(text, 0)
		block.Advance(at)
		switch {
		case at == len(text):
			return false
		case text[at] == ',' || text[at] == '[':
			block.At++
		case text[at] == ']':
			block.At++
			s.inArray = false
		case s.Key == "":
			found, more := seekTopLevel(block)
			if found || !more {
				return found
			}
		case text[at] == '{':
			return true
		case text[at] == '"':
			s.reject(block, out, 1, "the JSON object has lost its start")
		default:
			s.lost = true
		}
	}
}

// seekTopLevel stays at an object, and skips the rest of the line otherwise.
func seekTopLevel(block *record.Block) (found, more bool) {
	if text := block.Rest(); text[0] == '{' {
		key := skipSpace(text, 1)
		if key == len(text) || text[key] == '"' {
			return true, true
		}
		if text[key] == '{' {
			// The object before this one was cut off at its first byte.
			block.Advance(key)
			return false, true
		}
	}
	_, more = block.NextLine()
	return false, more
}

// search moves into the next array of records or, if the scanner is lost, to
// the next text that opens as a record does.
func (s *Scanner) search(block *record.Block) bool {
	text := block.Rest()
	end := len(text)
	if !block.Closed {
		end = max(0, end-maxOpeningBytes)
	}
	for at := range end {
		if c := text[at]; c != '"' && c != '{' && c != '\n' {
			continue
		}
		ahead := text[at:min(len(text), at+maxOpeningBytes)]
		if length := arrayStart(ahead, s.Key); length > 0 {
			block.Advance(at + length)
			s.lost, s.inArray = false, true
			return true
		}
		if s.lost && s.opens(ahead) {
			block.Advance(at)
			s.lost = false
			return true
		}
	}
	block.Advance(end)
	return false
}

func (s *Scanner) opens(text string) bool {
	return s.goodOpening != "" && strings.HasPrefix(text, s.goodOpening) ||
		s.brokenOpening != "" && strings.HasPrefix(text, s.brokenOpening) ||
		s.Key == "" && strings.HasPrefix(text, "\n{")
}
