package load

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/schemas"
)

// Policy is what etl forget and etl prune have decided, and every later run keeps to.
type Policy struct {
	// Key is random, so that a name has another pseudonym in each lake.
	Key       string          `json:"key,omitempty"`
	Forgotten []ForgottenUser `json:"forgotten,omitempty"`
	Pruned    Pruning         `json:"pruned,omitzero"`
	// BilledShifts are the changes that forgetting made to the cost of closed months.
	// Only etl invoice reads them.
	BilledShifts []json.RawMessage `json:"billed_shifts,omitempty"`
}

// ForgottenUser is a user whose jobs are erased if they began by Until.
type ForgottenUser struct {
	Pseudonym string `json:"pseudonym"`
	// NameBytes is the name's length, without which every piece of a text would have to be hashed.
	NameBytes int       `json:"name_bytes"`
	Until     time.Time `json:"until"`
	// UntilLocal is the latest local time in the user's records, as the logs spell it, so
	// that they stay erased in any zone. It is zero in a policy of format 2.
	UntilLocal time.Time `json:"until_local,omitzero"`
	// InAnyYear says that some of those records gave no year.
	InAnyYear bool `json:"in_any_year,omitempty"`
}

// Pruning says that the jobs which ended before a month are deleted.
type Pruning struct {
	// Month is like "2025-01", and Before is its first moment in the zone that was used.
	Month  string    `json:"month"`
	Before time.Time `json:"before"`
	// Overhangs lists the deleted jobs that also had later events.
	Overhangs []Overhang `json:"overhangs,omitempty"`
}

// Overhang is a deleted job whose last event, such as a poll, came after the month had begun.
type Overhang struct {
	Cluster   string    `json:"cluster"`
	Scheduler string    `json:"scheduler"`
	JobID     string    `json:"job_id"`
	Until     time.Time `json:"until"`
}

// Pseudonym returns the user_name that a name has once it is forgotten.
func (p Policy) Pseudonym(name string) string {
	const hashBytes = 8
	hash := hmac.New(sha256.New, []byte(p.Key))
	hash.Write([]byte(name))
	prefix := schemas.PseudonymPrefix
	if strings.Trim(name, "0123456789") == "" {
		prefix = schemas.UIDPseudonymPrefix
	}
	return prefix + hex.EncodeToString(hash.Sum(nil)[:hashBytes])
}

// Policy reads the lake's policy, which is empty if nothing was ever forgotten or pruned.
func (l *Lake) Policy() (Policy, error) {
	policy, _, err := l.readPolicy()
	return policy, err
}

// readPolicy also returns the file's checksum, or "" if there is no file.
func (l *Lake) readPolicy() (policy Policy, sum string, err error) {
	text, err := os.ReadFile(l.path(policyFile))
	if errors.Is(err, fs.ErrNotExist) {
		return policy, "", nil
	}
	if err != nil {
		return policy, "", err
	}
	// To pass over a later release's rule would bring back what that rule erased.
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&policy); err == nil {
		err = policy.check()
	}
	if err != nil {
		return policy, "", fmt.Errorf("%s cannot be read (%w); restore it from a backup or, if a newer etl wrote it, use that", l.path(policyFile), err)
	}
	return policy, checksum(xxh3.Hash(text)), nil
}

// check finds the values that an edit has left out. Their zeros would erase the wrong rows, or none.
func (p Policy) check() error {
	for _, user := range p.Forgotten {
		if p.Key == "" || user.Pseudonym == "" || user.NameBytes <= 0 || user.Until.IsZero() {
			return errors.New("a forgotten user needs key, pseudonym, name_bytes and until")
		}
	}
	if (p.Pruned.Month == "") != p.Pruned.Before.IsZero() {
		return errors.New("pruned needs both month and before")
	}
	return nil
}

// ReadPolicy returns the lake's policy, and whether the cluster's rows do not yet
// keep to it. The next commit claims that they do.
func (c *Cluster) ReadPolicy() (policy Policy, isPending bool, err error) {
	policy, c.policyChecksum, err = c.lake.readPolicy()
	if err == nil && c.policyChecksum == "" && c.manifest.PolicyChecksum != "" {
		err = fmt.Errorf("%s is missing, so the lake no longer knows what was forgotten or pruned; restore it from a backup, or delete %s to accept that",
			c.lake.path(policyFile), c.lake.path(stateFolder))
	}
	return policy, c.policyChecksum != c.manifest.PolicyChecksum, err
}

// WritePolicy replaces the lake's policy. The caller holds the locks of all clusters.
func (c *Cluster) WritePolicy(policy Policy) error {
	text, err := json.MarshalIndent(policy, "", "  ")
	if err != nil {
		return err
	}
	return WriteAtomically(c.lake.disk, c.lake.path(policyFile), append(text, '\n'))
}
