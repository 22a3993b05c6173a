package jsonstream

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/joblake/joblake/extract/internal/record"
)

// maxMemberBytes is the most that a member of a large record may have, without its
// blanks. Only lists of every core of every node are longer, and they are left out.
const maxMemberBytes = 1 << 20

// largeRecord is an object of more than [record.MaxBytes], read a token at a time.
type largeRecord struct {
	line int64
	// kept is the object so far, without blanks, its parts, and members that are too long.
	kept []byte
	// memberAt is where the current member starts in kept.
	memberAt          int
	depth             int
	inParts, isTooBig bool
	// above is the object as far as its parts.
	above string
}

// Part tells what the object from [Scanner.Next] is. A record that is too long to
// hold comes as its parts, and then itself with an empty array in their place.
// count is how many parts of the record have come. For a part, above is an object of
// the record's members above the parts; for a record, it is "".
func (s *Scanner) Part() (above string, count int) {
	if s.large == nil {
		return "", s.partCount
	}
	return s.large.above, s.partCount
}

// nextInLarge goes on with a large record. Without ok, it either needs more text
// or has given the record up.
func (s *Scanner) nextInLarge(block *record.Block, out *record.Output) (object string, start record.Position, ok bool) {
	r := s.large
	for result := whole; result == whole; {
		block.Advance(skipSpace(block.Rest(), 0))
		start = block.Position
		if r.inParts && strings.HasPrefix(block.Rest(), "{") {
			var length int
			length, result = frame(block.Rest(), s.Key)
			if part := block.Rest()[:length]; result == whole && gjson.Valid(part) {
				block.Advance(length)
				s.partCount++
				return part, start, true
			} else if result == whole {
				break
			}
		} else {
			result = s.takeToken(block)
		}
		if result == unfinished && !block.Closed && len(block.Rest()) <= record.MaxBytes {
			return "", start, false
		}
		if r.depth == 0 && result == whole {
			object = string(r.kept)
			break
		}
	}
	s.large, start = nil, record.Position{At: block.At, Line: r.line}
	if object != "" && gjson.Valid(object) {
		return object, start, true
	}
	s.lost = true
	out.Reject(block, start, "the JSON object, which is longer than 16 MiB, is cut off or not valid")
	return "", start, false
}

// takeToken moves past a string or one other byte.
func (s *Scanner) takeToken(block *record.Block) framing {
	r, text := s.large, block.Rest()
	if text == "" || text[0] == '"' && len(text) < maxOpeningBytes && !block.Closed {
		return unfinished
	}
	switch c := text[0]; {
	case r.inParts && c == ',':
		block.At++
		return whole
	case r.inParts && c != ']', len(r.kept) > record.MaxBytes:
		return broken
	case c == '"':
		return s.takeString(block)
	case c == '{' || c == '[':
		r.depth++
	case r.depth == 1 && (c == ',' || c == '}'):
		r.endMember(c)
		block.At++
		return whole
	case c == '}' || c == ']':
		r.depth, r.inParts = r.depth-1, false
	}
	r.keep(text[:1])
	block.At++
	return whole
}

func (s *Scanner) takeString(block *record.Block) framing {
	r, text := s.large, block.Rest()
	ahead := text[:min(len(text), maxOpeningBytes)]
	if arrayStart(ahead, s.Key) > 0 {
		return broken // The next document has begun.
	}
	if length := arrayStart(ahead, s.PartsKey); length > 0 && r.depth == 1 {
		r.above = strings.TrimSuffix(string(r.kept), ",") + "}"
		r.keep(`"` + s.PartsKey + `":[`)
		r.depth, r.inParts = r.depth+1, true
		block.Advance(length)
		return whole
	}
	end := stringEnd(text, 0)
	switch {
	case end >= len(text):
		return unfinished
	case text[end] != '"':
		return broken
	}
	r.keep(text[:end+1])
	block.Advance(end + 1)
	return whole
}

func (r *largeRecord) keep(token string) {
	r.isTooBig = r.isTooBig || len(r.kept)+len(token)-r.memberAt > maxMemberBytes
	if !r.isTooBig {
		r.kept = append(r.kept, token...)
	}
}

// endMember takes the comma or brace after a member.
func (r *largeRecord) endMember(end byte) {
	if r.isTooBig {
		r.kept = append(r.kept[:r.memberAt], `"":null`...)
	}
	r.kept = append(r.kept, end)
	r.memberAt, r.isTooBig = len(r.kept), false
	if end == '}' {
		r.depth = 0
	}
}
