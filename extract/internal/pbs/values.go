package pbs

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// field is a key that fills a column.
type field uint8

const (
	other field = iota
	// These come before the job's name, so one that is repeated is part of the name.
	user
	group
	account

	project
	jobName
	queue
	reservation
	createTime
	queueTime
	eligibleTime
	startTime
	endTime
	execHost
	runCount
	cpus
	gpus
	nodeCount
	memory
	timeLimit
	usedCPU
	usedMemory

	// These stay in attrs too, since they say more than their columns.
	owner
	requestor
	execVnode
	exitStatus
	startCount
	chunks
	nodes
	processors
	processMemory
	usedWall
	usedJoules
	usedKilowattHours
	fieldCount
)

func fieldOf(key string) field {
	switch key {
	case "user":
		return user
	case "group":
		return group
	case "account":
		return account
	case "project":
		return project
	case "jobname":
		return jobName
	case "queue":
		return queue
	case "resvID", "Resource_List.advres":
		return reservation
	case "ctime":
		return createTime
	case "qtime":
		return queueTime
	case "etime":
		return eligibleTime
	case "start":
		return startTime
	case "end":
		return endTime
	case "exec_host":
		return execHost
	case "run_count":
		return runCount
	case "Resource_List.ncpus":
		return cpus
	case "Resource_List.ngpus", "Resource_List.gpus", "Resource_List.gpu":
		return gpus
	case "Resource_List.nodect":
		return nodeCount
	case "Resource_List.mem":
		return memory
	case "Resource_List.walltime":
		return timeLimit
	case "resources_used.cput":
		return usedCPU
	case "resources_used.mem":
		return usedMemory
	case "owner":
		return owner
	case "requestor":
		return requestor
	case "exec_vnode":
		return execVnode
	case "Exit_status":
		return exitStatus
	case "start_count":
		return startCount
	case "Resource_List.select":
		return chunks
	case "Resource_List.nodes":
		return nodes
	case "Resource_List.procs":
		return processors
	case "Resource_List.pmem":
		return processMemory
	case "resources_used.walltime":
		return usedWall
	case "resources_used.energy_used":
		return usedJoules
	case "resources_used.energy":
		return usedKilowattHours
	}
	return other
}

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
		f, value, isQuoted := fieldOf(key), "", false
		if rest != "" && (rest[0] == '"' || rest[0] == '\'') && f != jobName {
			value, text, isQuoted = cutQuoted(rest, f)
			keyLength = keyBytes(text)
		}
		if !isQuoted {
			value, text, keyLength = cutPlain(rest)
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
func (v *values) isCutShort(eventType string, last schemas.Attr, mayGoOn bool) bool {
	has := func(f field) bool { return v[f].Value != "" }
	switch {
	case eventType == schemas.TypeEnd && !has(exitStatus) && (!has(endTime) || last == v[endTime]):
		return true
	case mayGoOn && eventType == schemas.TypeSubmit && (!has(queue) || has(user) && !has(queueTime)),
		mayGoOn && eventType == schemas.TypeStart && !has(startTime),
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
