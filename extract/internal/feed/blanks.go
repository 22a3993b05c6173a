package feed

import "bytes"

// A no-break space is these two bytes.
const hardBlankLead, hardBlankTrail = 0xc2, 0xa0

// blankSoftener makes blanks again of the no-break spaces that web pages and mail
// programs put in their place. One that joins two words of a name stays, since
// the job may really have that name.
type blankSoftener struct {
	// held is the end of the last data, if it may be a no-break space whose fate
	// depends on the next byte.
	held, softened []byte
	// previous is the last byte of the current line, or 0 in its indentation.
	previous byte
	// A line that is indented or has had a no-break space for a blank, and has no
	// plain blank between its words, has had all its blanks replaced.
	looksReplaced, hasPlainBlank bool
}

// soften returns data with blanks. The result is valid until the next call.
func (s *blankSoftener) soften(data []byte, isLast bool) []byte {
	if len(s.held) == 0 && bytes.IndexByte(data, hardBlankLead) < 0 {
		s.passOver(data)
		return data
	}
	data = append(s.held, data...)
	s.held, s.softened = nil, s.softened[:0]
	for at := 0; at < len(data); at++ {
		c, rest := data[at], data[at+1:]
		if c == hardBlankLead && !isLast && (len(rest) == 0 || len(rest) == 1 && rest[0] == hardBlankTrail) {
			s.held = bytes.Clone(data[at:])
			break
		}
		if c == hardBlankLead && len(rest) > 0 && rest[0] == hardBlankTrail && s.standsForBlank(rest[1:]) {
			c, s.looksReplaced = ' ', true
			if s.previous != 0 {
				s.previous = c
			}
			at++
		} else {
			s.follow(c)
		}
		s.softened = append(s.softened, c)
	}
	return s.softened
}

// standsForBlank judges a no-break space by its line so far, and by what follows it.
func (s *blankSoftener) standsForBlank(after []byte) bool {
	if s.previous <= ' ' || len(after) == 0 || s.looksReplaced && !s.hasPlainBlank {
		return true
	}
	next := after[0]
	if next <= ' ' || next == hardBlankLead || next == '=' || next == '(' {
		return true
	}
	// The rest follow a time in brackets, or stand within a date or before its zone.
	return s.previous == ']' || (isDigit(s.previous) || s.previous == ')') && (isDigit(next) || next-'A' <= 'Z'-'A')
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// passOver takes note of the last line in data, which has no no-break space.
func (s *blankSoftener) passOver(data []byte) {
	for _, c := range data[max(0, bytes.LastIndexByte(data, '\n')):] {
		s.follow(c)
	}
}

func (s *blankSoftener) follow(c byte) {
	switch {
	case c == '\n' || c == '\r' || c == 0:
		s.previous, s.looksReplaced, s.hasPlainBlank = 0, false, false
	case s.previous == 0 && (c == ' ' || c == '\t'):
		s.looksReplaced = true
	default:
		s.previous, s.hasPlainBlank = c, s.hasPlainBlank || c == ' '
	}
}
