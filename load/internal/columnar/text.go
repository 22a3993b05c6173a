package columnar

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/joblake/joblake/schemas"
)

// textBuffer holds strings end to end. It must be reset before its first use.
type textBuffer struct {
	bytes []byte
	ends  []uint32 // after a leading 0
}

func (t *textBuffer) add(text string) {
	t.bytes = append(withRoom(t.bytes, len(text)), text...)
	t.ends = append(withRoom(t.ends, 1), uint32(len(t.bytes)))
}

func (t *textBuffer) addAll(texts []string) {
	ends, end := extend(&t.ends, len(texts))[:len(texts)], len(t.bytes)
	for i, text := range texts {
		end += len(text)
		ends[i] = uint32(end)
	}
	room := extend(&t.bytes, end-len(t.bytes))
	for _, text := range texts {
		room = room[copy(room, text):]
	}
}

func (t *textBuffer) addItems(items schemas.Items, count int) {
	all, ends := withRoom(t.bytes, len(items)), withRoom(t.ends, count)
	for item, at := "", 0; at < len(items); {
		item, at = items.Item(at)
		all = append(all, item...)
		ends = append(ends, uint32(len(all)))
	}
	t.bytes, t.ends = all, ends
}

func (t *textBuffer) at(i int) []byte { return t.bytes[t.ends[i]:t.ends[i+1]] }

func (t *textBuffer) appendLengths(lengths []int32) []int32 {
	added := extend(&lengths, t.count())
	for i, end := range t.ends[1:] {
		added[i] = int32(end - t.ends[i])
	}
	return lengths
}

func (t *textBuffer) count() int { return len(t.ends) - 1 }

func (t *textBuffer) equals(other *textBuffer) bool {
	return bytes.Equal(t.bytes, other.bytes) && slices.Equal(t.ends, other.ends)
}

func (t *textBuffer) reset() { t.bytes, t.ends = t.bytes[:0], append(t.ends[:0], 0) }

// clean is the last guard against invalid UTF-8, in paths and rejects as well
// as in events.
func (t *textBuffer) clean() {
	splitsRune := func(end uint32) bool { return int(end) < len(t.bytes) && !utf8.RuneStart(t.bytes[end]) }
	if utf8.Valid(t.bytes) && !slices.ContainsFunc(t.ends, splitsRune) {
		return
	}
	dirty := *t
	*t = textBuffer{ends: []uint32{0}}
	for i := range dirty.count() {
		t.add(schemas.CleanText(string(dirty.at(i))))
	}
}
