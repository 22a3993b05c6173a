package transform

import (
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/notation"
)

func TestCopiesThatDisagreeListTheLosersInAnyOrder(t *testing.T) {
	for _, c := range []struct{ copies, user, conflicts string }{
		{"user_name=dora; user_name=zdora; user_name=adams", "zdora", "user_name=adams user_name=dora"},
		{"user_name=dora; user_name=nobody; user_name=5101", "dora", ""},
		{"account=chem alloc_cpus=4; account=physics alloc_cpus=2", "", "account=chem alloc_cpus=2"},
		{"account=Physics; account=physics; alloc_cpus=2", "", ""},
		{"alloc_gpus=0; alloc_gpus=2", "", ""},
		// 2000M, and the same printed as 1.95G
		{"alloc_memory_bytes=2097152000; alloc_memory_bytes=2093796557", "", ""},
		{"alloc_memory_bytes=2097152000; alloc_memory_bytes=2147483648", "", "alloc_memory_bytes=2097152000"},
		{"alloc_cpus=1000; alloc_cpus=1001", "", "alloc_cpus=1000"},
	} {
		copies := strings.Split(c.copies, "; ")
		for range copies {
			copies = append(copies[1:], copies[0])
			merged := notation.Event("sacct 7 0 COMPLETED " + copies[0])
			for _, other := range copies[1:] {
				mergeInto(merged, notation.Event("sacct 7 0 COMPLETED "+other))
			}
			inDoubt := slices.Contains(merged.Doubts, schemas.DoubtSourcesDisagree)
			if merged.UserName != c.user || strings.Join(merged.Conflicts, " ") != c.conflicts || inDoubt != (c.conflicts != "") {
				t.Errorf("%q: user %q, conflicts %q, doubts %q", copies, merged.UserName, merged.Conflicts, merged.Doubts)
			}
		}
	}
}
