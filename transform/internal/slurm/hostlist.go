package slurm

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/joblake/joblake/internal/base/ranges"
)

const (
	maxHosts = 1 << 17
	// maxHostListBytes keeps a long name from being multiplied by its range.
	maxHostListBytes = 64 * maxHosts
)

var (
	errHostList     = errors.New("its node list cannot be read")
	errTooManyHosts = fmt.Errorf("its node list expands to more than %d names or %d MiB", maxHosts, maxHostListBytes>>20)
)

// hostPattern is one name of a node list, as the parts that it is made of.
type hostPattern []hostPart

// hostPart is literal text, then one of the numbers in a pair of brackets, if any.
type hostPart struct {
	text   string
	ranges ranges.List
}

// ExpandHosts returns the names in a Slurm node list such as
// "cn[01-03],a[1-2]b[1-2]". It checks the size before it expands anything.
func ExpandHosts(list string) ([]string, error) {
	if list == "" {
		return nil, nil
	}
	if !strings.ContainsFunc(list, func(c rune) bool { return c == ',' || c == '[' || c == ']' }) {
		return []string{list}, nil
	}
	patterns, err := parseHostList(list)
	if err != nil {
		return nil, err
	}
	var names, bytes int64
	for _, pattern := range patterns {
		count, nameBytes := pattern.size()
		names, bytes = names+count, bytes+count*nameBytes
		if names > maxHosts || bytes > maxHostListBytes {
			return nil, errTooManyHosts
		}
	}
	hosts := make([]string, 0, names)
	for _, pattern := range patterns {
		hosts = pattern.appendNames(hosts, make([]byte, 0, 64))
	}
	return hosts, nil
}

func parseHostList(list string) (patterns []hostPattern, err error) {
	var pattern hostPattern
	for list += ","; list != ""; {
		end := strings.IndexAny(list, ",[]")
		part := hostPart{text: list[:end]}
		mark := list[end]
		list = list[end+1:]
		if mark == ',' {
			if pattern != nil || part.text != "" {
				patterns, pattern = append(patterns, append(pattern, part)), nil
			}
			continue
		}
		numbers, rest, closed := strings.Cut(list, "]")
		part.ranges = ranges.Parse(numbers)
		if mark == ']' || !closed || part.ranges == nil {
			return nil, errHostList
		}
		pattern, list = append(pattern, part), rest
	}
	if patterns == nil {
		return nil, errHostList
	}
	return patterns, nil
}

// size returns how many names the pattern stands for, counting no further than
// just past the limit, and the length of the longest.
func (p hostPattern) size() (names, nameBytes int64) {
	names = 1
	for _, part := range p {
		choices, digits := int64(0), 0
		for _, r := range part.ranges {
			choices = min(choices+r.Len(), maxHosts+1)
			digits = max(digits, r.Width, len(strconv.FormatInt(r.Last, 10)))
		}
		names = min(names*max(choices, 1), maxHosts+1)
		nameBytes += int64(len(part.text) + digits)
	}
	return names, nameBytes
}

func (p hostPattern) appendNames(hosts []string, prefix []byte) []string {
	prefix = append(prefix, p[0].text...)
	if len(p) == 1 {
		return append(hosts, string(prefix))
	}
	for _, r := range p[0].ranges {
		for n := r.First; n <= r.Last; n += r.Step {
			digits := strconv.FormatInt(n, 10)
			padding := strings.Repeat("0", max(0, r.Width-len(digits)))
			hosts = p[1:].appendNames(hosts, append(append(prefix, padding...), digits...))
		}
	}
	return hosts
}
