package collect

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tidwall/gjson"
)

// timeKey is where Slurm, from 23.11 on, says when the controller answered.
const timeKey = "last_update"

var errNotAPoll = errors.New("its output is not a JSON list of jobs")

// copyJSONPoll copies scontrol's JSON if it is whole, and adds its time if it has none.
func copyJSONPoll(w io.Writer, r io.Reader, polledAt time.Time) error {
	copied := &untilLastBrace{w: w}
	hasTime, err := readJSONPoll(io.TeeReader(r, copied), func([]byte) {})
	if err != nil {
		return err
	}
	if !hasTime {
		if _, err := fmt.Fprintf(w, ", %q: %d\n", timeKey, polledAt.Unix()); err != nil {
			return err
		}
	}
	_, err = w.Write(copied.rest)
	return err
}

// untilLastBrace holds back the last } so far and what follows it, so that a key can still
// be added to the object.
type untilLastBrace struct {
	w    io.Writer
	rest []byte
}

func (u *untilLastBrace) Write(data []byte) (int, error) {
	at := bytes.LastIndexByte(data, '}')
	if at < 0 {
		u.rest = append(u.rest, data...)
		return len(data), nil
	}
	_, err := u.w.Write(append(u.rest, data[:at]...))
	u.rest = append(u.rest[:0], data[at:]...)
	return len(data), err
}

// readJSONPoll reads scontrol's JSON to its end, one job at a time.
func readJSONPoll(r io.Reader, visit func(job []byte)) (hasTime bool, err error) {
	decoder := json.NewDecoder(r)
	if !nextTokenIs(decoder, '{') {
		return false, errNotAPoll
	}
	hasJobs := false
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return false, errNotAPoll
		}
		var ok bool
		switch key {
		case "jobs":
			hasJobs = true
			ok = readList(decoder, visit)
		case "errors":
			var reported []json.RawMessage
			ok = decoder.Decode(&reported) == nil && len(reported) == 0
		case timeKey:
			// If the controller is down, scontrol prints no jobs, no error and a time of 0, and exits 0.
			var moment json.RawMessage
			hasTime = true
			ok = decoder.Decode(&moment) == nil && unwrap(gjson.ParseBytes(moment)) != "0"
		default:
			ok = decoder.Decode(new(json.RawMessage)) == nil
		}
		if !ok {
			return false, errNotAPoll
		}
	}
	if !hasJobs || !nextTokenIs(decoder, '}') {
		return false, errNotAPoll
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return false, errNotAPoll
	}
	return hasTime, nil
}

func nextTokenIs(decoder *json.Decoder, want json.Delim) bool {
	token, err := decoder.Token()
	return err == nil && token == want
}

func readList(decoder *json.Decoder, visit func(item []byte)) bool {
	if !nextTokenIs(decoder, '[') {
		return false
	}
	var item json.RawMessage
	for decoder.More() {
		if decoder.Decode(&item) != nil {
			return false
		}
		visit(item)
	}
	return nextTokenIs(decoder, ']')
}
