package condorevent

import (
	"net"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// HTCondor's KB is a KiB, and its MB a MiB.
const (
	bytesPerKiB = 1 << 10
	bytesPerMiB = 1 << 20
)

// cutDigits reads the number that text starts with, of up to twelve digits, so
// that no unit can make it overflow.
func cutDigits(text string) (number int64, rest string, ok bool) {
	const maxDigits = 12
	length := 0
	for ; length < len(text) && text[length]-'0' <= 9; length++ {
		number = number*10 + int64(text[length]-'0')
	}
	return number, text[length:], length > 0 && length <= maxDigits
}

func setCount(column *schemas.Int, text string, unit int64) bool {
	number, rest, ok := cutDigits(text)
	ok = ok && (rest == "" || rest[0] == '.' && strings.TrimRight(rest, "0") == ".")
	if ok {
		*column = schemas.IntOf(number * unit)
	}
	return ok
}

// DAGID returns the job id for a DAGManJobId, which is a bare cluster number, or "".
func DAGID(cluster string) string {
	if _, rest, ok := cutDigits(cluster); ok && rest == "" {
		return cluster + ".0"
	}
	return ""
}

func parseCode(text string) (Code, bool) {
	number, rest, ok := cutDigits(text)
	return Code(number), ok && rest == "" && number <= int64(maxCode)
}

// isTrue also takes the integer that old releases write for a boolean.
func isTrue(text string) bool { return text == "true" || text == "TRUE" || text == "1" }

// cpuSeconds adds up "Usr 1 00:55:23, Sys 0 00:03:25".
func cpuSeconds(text string) schemas.Float {
	user, rest, ok := cutDuration(text, "Usr ")
	system, rest, alsoOK := cutDuration(rest, ", Sys ")
	if !ok || !alsoOK || rest != "" {
		return schemas.Float{}
	}
	return schemas.FloatOf(float64(user + system))
}

func cutDuration(text, label string) (seconds int64, rest string, ok bool) {
	const layout = " 00:00:00"
	text, labelled := strings.CutPrefix(text, label)
	days, text, ok := cutDigits(text)
	if !labelled || !ok || len(text) < len(layout) || text[0] != ' ' || text[3] != ':' || text[6] != ':' {
		return 0, "", false
	}
	for at := 1; at < len(layout); at += 3 {
		tens, ones := text[at]-'0', text[at+1]-'0'
		if tens > 5 || ones > 9 {
			return 0, "", false
		}
		seconds = seconds*60 + int64(tens*10+ones)
	}
	return days*86400 + seconds, text[len(layout):], true
}

// hostName returns the alias in an address such as "<10.0.0.5:9618?alias=n1&…>",
// else the host of a slot such as "slot1_2@n1", else the bare address.
func hostName(address, slot string) string {
	// The parallel universe names its hosts in the events of its nodes.
	if address == "MPI_job" {
		return ""
	}
	inner, bracketed := strings.CutPrefix(address, "<")
	location, parameters, _ := strings.Cut(strings.TrimSuffix(inner, ">"), "?")
	for parameters != "" {
		var parameter string
		parameter, parameters, _ = strings.Cut(parameters, "&")
		if alias, ok := strings.CutPrefix(parameter, "alias="); ok && alias != "" {
			return alias
		}
	}
	if slot != "" {
		return slot[strings.LastIndexByte(slot, '@')+1:]
	}
	if !bracketed {
		return address
	}
	if host, _, err := net.SplitHostPort(location); err == nil {
		return host
	}
	return location
}
