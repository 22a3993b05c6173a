package slurmjson

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/joblake/joblake/extract/internal/jsonstream"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/slurm"
)

// text returns a value as the text formats would print it: a wrapped number
// without its wrapping, a list of words joined by commas, and "" for no value.
func text(value gjson.Result) string {
	switch {
	case value.Type == gjson.String:
		return jsonstream.Text(value)
	case value.Type == gjson.Null:
		return ""
	case value.IsObject() && isWrappedNumber(value):
		if value.Get("infinite").Bool() {
			return "UNLIMITED"
		}
		if set := value.Get("set"); set.Exists() && !set.Bool() {
			return ""
		}
		return text(value.Get("number"))
	case value.IsArray() && !strings.Contains(value.Raw, "{"):
		var words []string
		for _, word := range value.ForEach {
			words = append(words, text(word))
		}
		return strings.Join(words, ",")
	case value.Type == gjson.JSON:
		return value.Get("@ugly").Raw
	}
	// Tools that save JSON again may write whole numbers with a point.
	return strings.TrimSuffix(value.Raw, ".0")
}

func isWrappedNumber(object gjson.Result) bool {
	first := strings.TrimLeft(object.Raw, "{ \t\n")
	return strings.HasPrefix(first, `"set"`) || strings.HasPrefix(first, `"infinite"`) || strings.HasPrefix(first, `"number"`)
}

// walk calls visit for each value under object, with its dotted path. It goes
// into an object unless visit takes that.
func (p *parser) walk(prefix string, object gjson.Result, visit func(path string, value gjson.Result) (taken bool)) {
	for key, value := range object.ForEach {
		path := key.Str
		if prefix != "" {
			path = p.record.Join(prefix, ".", path)
		}
		switch {
		case visit(path, value):
		case value.IsObject() && !isWrappedNumber(value):
			p.walk(path, value, visit)
		default:
			p.record.Set(slurm.Other, path, text(value))
		}
	}
}

// set hands the value at path to the record, if fields has a place for it.
func (p *parser) set(fields map[string]slurm.Field, path string, value gjson.Result) bool {
	field, ok := fields[path]
	if !ok {
		return false
	}
	content := text(value)
	switch field {
	case slurm.State:
		content = stateWord(content)
	case slurm.Reservation:
		if value.Type == gjson.Number {
			content = "" // Release 22.05 writes 0 for no name.
		}
	case slurm.Submit, slurm.Eligible, slurm.Start, slurm.End, slurm.LastSuspend, slurm.ArrayJobID, slurm.HetJobID,
		slurm.MemoryPerNode, slurm.MemoryPerCPU, slurm.TimeLimitMinutes, slurm.LastResize:
		// These stand for unset, and are Slurm's NO_VAL and INFINITE.
		if content == "0" || content == "4294967294" || content == "4294967295" {
			content = ""
		}
	}
	p.record.Set(field, path, content)
	return true
}

// stateWord picks one word from a state and its flags, as a rule the one that the commands print.
func stateWord(words string) string {
	base, flags, _ := strings.Cut(words, ",")
	if (flags == "COMPLETING" || flags == "STAGE_OUT") && base != "PENDING" && base != "RUNNING" {
		return base // It says how the job ended, which the commands hide.
	}
	for _, flag := range [...]string{"COMPLETING", "STAGE_OUT", "CONFIGURING", "RESIZING", "REQUEUED", "REQUEUE_FED",
		"REQUEUE_HOLD", "SPECIAL_EXIT", "STOPPED", "REVOKED", "RESV_DEL_HOLD", "SIGNALING"} {
		// A job that is completing on its way back to the queue is simply pending.
		if strings.Contains(flags, flag) && (base != "PENDING" || flag != "COMPLETING") {
			return flag
		}
	}
	return base
}

// exitCode returns status:signal for an exit in any of its shapes.
func (p *parser) exitCode(value gjson.Result) string {
	if !value.IsObject() || isWrappedNumber(value) {
		waitStatus := quantity.Number(text(value))
		if !waitStatus.Valid() {
			return text(value)
		}
		if signal := waitStatus.Value() & 0x7f; signal != 0 {
			return p.record.Join("0:", strconv.FormatInt(signal, 10))
		}
		return p.record.Join(strconv.FormatInt(waitStatus.Value()>>8&0xff, 10), ":0")
	}
	signal := text(value.Get("signal.id"))
	if signal == "" {
		signal = text(value.Get("signal.signal_id"))
	}
	if quantity.Number(signal).Value() > 0 {
		return p.record.Join("0:", signal)
	}
	if status := text(value.Get("return_code")); slurm.IsNumber(status) {
		return p.record.Join(status, ":0")
	}
	return ""
}

// tresList returns a list of {type, name, count} as cpu=2,gres/gpu=1.
func (p *parser) tresList(list gjson.Result) string {
	p.parts = p.parts[:0]
	for _, entry := range list.ForEach {
		var kind, name, count string
		for key, value := range entry.ForEach {
			switch key.Str {
			case "type":
				kind = value.Str
			case "name":
				name = value.Str
			case "count":
				count = text(value)
			}
		}
		if !slurm.IsNumber(count) {
			continue
		}
		p.parts = append(p.parts, ",", kind)
		if name != "" {
			p.parts = append(p.parts, "/", name)
		}
		p.parts = append(p.parts, "=", count)
	}
	return strings.TrimPrefix(p.record.Join(p.parts...), ",")
}

// taskList returns an array's waiting tasks as 2-6,9. Accounting gives them as
// a bitmap in hexadecimal.
func taskList(tasks string) string {
	const largestArray = 4_000_001 // Slurm's limit on MaxArraySize
	digits, isBitmap := strings.CutPrefix(tasks, "0x")
	if !isBitmap || len(digits) > largestArray/4+1 {
		return tasks
	}
	bitmap, ok := new(big.Int).SetString(digits, 16)
	if !ok {
		return tasks
	}
	var set []int
	for task := range bitmap.BitLen() {
		if bitmap.Bit(task) == 1 {
			set = append(set, task)
		}
	}
	if step := commonStep(set); step > 1 {
		return strconv.Itoa(set[0]) + "-" + strconv.Itoa(set[len(set)-1]) + ":" + strconv.Itoa(step)
	}
	var ranges []string
	for first, i := 0, 0; i < len(set); i++ {
		if i+1 < len(set) && set[i+1] == set[i]+1 {
			continue
		}
		span := strconv.Itoa(set[first])
		if first < i {
			span += "-" + strconv.Itoa(set[i])
		}
		ranges, first = append(ranges, span), i+1
	}
	return strings.Join(ranges, ",")
}

// commonStep returns the step by which Slurm would print tasks, or 0. It uses
// one only for more than five evenly spaced tasks.
func commonStep(tasks []int) int {
	if len(tasks) <= 5 || tasks[len(tasks)-1]-tasks[0] <= 10 {
		return 0
	}
	step := tasks[1] - tasks[0]
	for i := range tasks[1:] {
		if tasks[i+1]-tasks[i] != step {
			return 0
		}
	}
	return step
}
