package extract

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// ErrBadGlob is wrapped by the error for a pattern that cannot be read.
var ErrBadGlob = errors.New("not a valid glob")

type filter struct{ include, exclude globs }

func newFilter(include, exclude []string) (filter, error) {
	for _, pattern := range slices.Concat(include, exclude) {
		if !doublestar.ValidatePattern(pattern) {
			return filter{}, fmt.Errorf("%q is %w: close each [ and {", pattern, ErrBadGlob)
		}
	}
	return filter{newGlobs(include), newGlobs(exclude)}, nil
}

func (f filter) includes(name, belowRoot string) bool {
	return len(f.include) == 0 || f.include.match(name, belowRoot)
}

func (f filter) excludes(name, belowRoot string) bool { return f.exclude.match(name, belowRoot) }

func (f filter) wantsFile(name, belowRoot string) bool {
	return f.includes(name, belowRoot) && !f.excludes(name, belowRoot)
}

type globs []string

// newGlobs takes "./old/" as "old".
func newGlobs(patterns []string) globs {
	var cleaned globs
	for _, pattern := range patterns {
		cleaned = append(cleaned, path.Clean(pattern))
	}
	return cleaned
}

func (g globs) match(name, belowRoot string) bool {
	for _, pattern := range g {
		if doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern, belowRoot) {
			return true
		}
	}
	return false
}
