package lsf

import (
	"cmp"
	"strings"

	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/schemas"
)

// parseReserved reads the rusage[mem=4GB:ngpus_physical=2] sections of a resource
// request. Of alternatives, which "||" parts, it takes the first.
func parseReserved(request string) (memoryBytes, gpus schemas.Int) {
	for {
		_, rest, found := strings.Cut(request, "rusage[")
		if !found {
			return memoryBytes, gpus
		}
		var section string
		section, request, _ = strings.Cut(rest, "]")
		section, _, _ = strings.Cut(section, "||")
		for item := range strings.FieldsFuncSeq(section, func(r rune) bool { return r == ':' || r == ',' }) {
			name, value, _ := strings.Cut(item, "=")
			// LSF 10 may add what the amount is for, as in 4GB/host.
			value, _, _ = strings.Cut(strings.TrimSpace(value), "/")
			switch name = strings.TrimSpace(name); {
			case name == "mem":
				memoryBytes = cmp.Or(memoryBytes, parseMemory(value))
			case name == "ngpus" || strings.HasPrefix(name, "ngpus_"):
				gpus = gpus.Max(quantity.Size(value, 1))
			}
		}
	}
}

// parseMemory takes a bare number for MiB. The log omits the site's unit, so one
// that would then be a TiB or more is unknown.
func parseMemory(text string) schemas.Int {
	const mebibyte = 1 << 20
	if quantity.Decimal(text).Value() >= mebibyte {
		return schemas.Int{}
	}
	return quantity.Positive(quantity.Size(strings.TrimRight(text, "bB"), mebibyte))
}
