package pbs

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// values has the fields of one record, with the keys under which it gave them.
type values [fieldCount]schemas.Attr

// read takes the fields of text, and puts the others into attrs. It returns the last pair.
func (v *values) read(text string, out *record.Output) (last schemas.Attr, isOneRecord bool) {
	*v = values{}
	keyLength := keyBytes(text)
	if keyLength == 0 {
		return last, !holdsHead(text)
	}
	// Few records have a semicolon, without which no second record can be in them.
	mayHoldHead := strings.IndexByte(text, ';') >= 0
	for text != "" {
		key, rest := text[:keyLength], text[keyLength+1:]
		f := fieldOf(key)
		value := ""
		isQuoted := false
		if rest != "" && (rest[0] == '"' || rest[0] == '\'') && f != jobName {
			value, text, isQuoted = cutQuoted(rest, f)
			keyLength = keyBytes(text)
		}
		if !isQuoted {
			value, text, keyLength = cutPlain(rest)
		}
		for f == taskRequest && strings.HasPrefix(text, "tasks=") {
			// The value is options as they were typed: -L tasks=2:lprocs=8 -L tasks=1.
			_, text, keyLength = cutPlain(text)
			value = record.Trim(rest[:len(rest)-len(text)])
		}
		if mayHoldHead && holdsHead(value) && (!isQuoted || strings.Contains(value, ` account="`)) {
			return last, false
		}
		last = schemas.Attr{Key: key, Value: value}
		if f == other || f >= owner {
			out.Attr(key, value)
		}
		if f > account || v[f].Key == "" {
			v[f] = last
		}
	}
	return last, true
}

var isKeyByte = func() (is [256]bool) {
	for c := range is {
		is[c] = isLetter(byte(c)) || strings.ContainsRune(record.Digits+"_.-", rune(c))
	}
	return is
}()

// keyBytes measures the key of the "key=" that text starts with, or returns 0.
func keyBytes(text string) int {
	for i := range len(text) {
		if !isKeyByte[text[i]] {
			if text[i] == '=' {
				return i
			}
			break
		}
	}
	return 0
}

func startsWithKey(text string) bool { return keyBytes(text) > 0 }

// cutPlain cuts a value off before the next key. Torque quotes nothing, so a word
// without a key goes on with the value before it.
func cutPlain(text string) (value, rest string, keyLength int) {
	for end := 0; ; end++ {
		length := strings.IndexByte(text[end:], ' ')
		if length < 0 {
			return text, "", 0
		}
		end += length
		keyLength = keyBytes(text[end+1:])
		if keyLength > 0 {
			return record.Trim(text[:end]), text[end+1:], keyLength
		}
	}
}

// cutQuoted cuts off a value that starts with a quote. Nothing in it is escaped, so
// it ends at the first like quote before the line's end or a key.
func cutQuoted(text string, f field) (value, rest string, ok bool) {
	quote, text := text[0], text[1:]
	for end := 0; ; end++ {
		length := strings.IndexByte(text[end:], quote)
		if length < 0 {
			return "", "", false
		}
		end += length
		rest = record.Trim(text[end+1:])
		if rest != "" && (text[end+1] != ' ' || !startsWithKey(rest)) {
			continue
		}
		if f == account && strings.IndexByte(rest, quote) >= 0 {
			// The account may itself look like keys, but the real ones come last.
			end = max(end, strings.LastIndex(text, `" project=`), strings.LastIndex(text, `" jobname=`))
			rest = record.Trim(text[end+1:])
		}
		return text[:end], rest, true
	}
}

// isCutShort reports whether a record lacks what its type always has, or stops within
// a field. One that mayGoOn must also have all that decides which event it is.
func (v *values) isCutShort(event *schemas.Event, last schemas.Attr, mayGoOn bool) bool {
	eventType := event.EventType
	has := func(f field) bool { return v[f].Value != "" }
	switch {
	case eventType == schemas.TypeEnd && !has(exitStatus) && (!has(endTime) || last == v[endTime]):
		return true
	case mayGoOn && eventType == schemas.TypeSubmit && (!has(queue) || has(user) && !has(queueTime)),
		mayGoOn && eventType == schemas.TypeStart && !has(startTime) && event.EventCode != letterRestart,
		mayGoOn && eventType == schemas.TypeRequeue && last.Key != "" && !has(endTime):
		return true
	}
	switch fieldOf(last.Key) {
	case createTime, queueTime, startTime, endTime:
		// A time that has lost a digit is from before PBS was written.
		const year1990 = 631_152_000
		return last.Value != "0" && quantity.Number(last.Value).Value() < year1990
	case exitStatus:
		return !quantity.Integer(last.Value).Valid()
	case usedCPU:
		return !quantity.Number(last.Value).Valid() && (len(last.Value) < len("00:00:00") || last.Value[len(last.Value)-3] != ':')
	case usedMemory:
		return !parseSize(last.Value).Valid() || quantity.Number(last.Value).Value() > 0
	}
	word := last.Value[strings.LastIndexByte(last.Value, ' ')+1:]
	return len(word) < len(last.Value) && (strings.HasPrefix(word, "Resource_") || strings.HasPrefix(word, "resources_"))
}
