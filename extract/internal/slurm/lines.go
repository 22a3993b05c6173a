package slurm

import "strings"

// HoldsTwoRecords reports whether text is a record that was cut off and has the
// next one glued to it, so that neither's fields can be trusted.
func HoldsTwoRecords(text string) bool {
	const marker = ") GroupId="
	_, rest, _ := strings.Cut(text, marker)
	return strings.Contains(rest, marker)
}
