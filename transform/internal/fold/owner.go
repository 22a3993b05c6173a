package fold

import (
	"strings"

	"github.com/joblake/joblake/schemas"
)

// IsRealName reports whether text names a user or group. A host that cannot
// look an id up prints "nobody" or the bare number instead.
func IsRealName(text string) bool {
	if text == "nobody" || strings.HasPrefix(text, schemas.UIDPseudonymPrefix) {
		return false
	}
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return true
		}
	}
	return false
}

// UpdateOwner overwrites a user or group with name, unless that says less. A
// real name says most, then a number, which at least tells owners apart.
func UpdateOwner(owner *string, name string) {
	if name != "" && (*owner == "" || ownerRank(name) >= ownerRank(*owner)) {
		*owner = name
	}
}

func ownerRank(name string) int {
	switch {
	case IsRealName(name):
		return 2
	case schemas.LeadingNumber(name).Valid() || schemas.IsPseudonym(name):
		return 1
	default:
		return 0
	}
}

// OwnersDiffer reports whether both are real names and they are not the same.
func OwnersDiffer(a, b string) bool { return a != b && IsRealName(a) && IsRealName(b) }
