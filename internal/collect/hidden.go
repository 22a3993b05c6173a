package collect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// sacct hides other users' jobs without a word, and such a dump would close its span for
// good. So Slurm's settings are checked first, and then what sacct shows.

// accountingLag is how long a running job may be missing from the database.
const accountingLag = time.Hour

const slurmdbdStorage = "accounting_storage/slurmdbd"

var errUnchecked = errors.New("no dump is added, since it is not known whether sacct shows everyone's jobs")

const becomeOperator = "collect as Slurm's own user, or have an administrator run: " +
	"sacctmgr add user %[1]s Account=ACCOUNT AdminLevel=Operator"

// sight says how far Slurm's settings show that sacct gives this user everyone's jobs.
type sight int

const (
	sightUnchecked sight = iota
	// sightLikely is for a release that does not tell the setting, so that only a poll can show hidden jobs.
	sightLikely
	sightSure
)

// checkSight returns a refusal if the settings hide jobs. controller has the controller's
// settings, and is empty if that is down.
func (c *collector) checkSight(ctx context.Context, controller map[string]string) (sight, error) {
	if storage := controller["AccountingStorageType"]; storage != "" && storage != slurmdbdStorage {
		return sightSure, nil
	}
	database, settingsErr := c.databaseSettings(ctx)
	isPrivate := slices.Contains(strings.Split(database["PrivateData"], ","), "jobs")
	// 26.05 prints some values of slurm.conf as slurmdbd's: PrivateData, and this one, which slurmdbd cannot have.
	isUntold := database["StorageType"] == slurmdbdStorage
	if settingsErr == nil && !isPrivate && !isUntold {
		return sightSure, nil
	}
	user, err := c.userName(ctx)
	switch {
	case user == "root":
		return sightSure, nil
	case settingsErr != nil:
		return sightUnchecked, fmt.Errorf("%w: %w", errUnchecked, settingsErr)
	case err != nil:
		return sightUnchecked, err
	case strings.HasPrefix(database["SlurmUser"], user+"("):
		return sightSure, nil
	}
	level, _, err := c.output(ctx, "sacctmgr", "--noheader", "--parsable2", "show", "user", user, "format=AdminLevel")
	switch {
	case strings.Contains(level, "Operator") || strings.Contains(level, "Admin"):
		return sightSure, nil
	case !isPrivate:
		return sightLikely, nil
	case err != nil:
		return sightUnchecked, fmt.Errorf("%w: %w", errUnchecked, err)
	}
	return sightUnchecked, refusal{fmt.Errorf("PrivateData=jobs hides other users' jobs from %[1]s, "+
		"so the dumps would look complete and not be; "+becomeOperator, user)}
}

// databaseSettings returns slurmdbd's settings, which alone decide what sacct shows.
func (c *collector) databaseSettings(ctx context.Context) (map[string]string, error) {
	text, message, err := c.output(ctx, "sacctmgr", "show", "config")
	if err != nil {
		return nil, err
	}
	// Above this line are the settings of slurm.conf.
	_, own, _ := strings.Cut(text, "SlurmDBD configuration")
	settings := parseSettings(own)
	if settings["PrivateData"] == "" {
		return nil, withMessage(errors.New("sacctmgr show config gives no PrivateData of slurmdbd"), message)
	}
	return settings, nil
}

// userName asks id, since package os/user knows no user of LDAP in a static program.
func (c *collector) userName(ctx context.Context) (string, error) {
	text, _, err := c.output(ctx, "id", "-un")
	// For a user without a name, it prints the number and fails.
	if name := strings.TrimSpace(text); name != "" {
		return name, nil
	}
	return "", errors.Join(err, errors.New("id -un names no user"))
}

// witness is the job of another user that has run longest, by the poll. Its id is "" if
// there is none.
type witness struct {
	shownJob
	// viewer is the user who collects.
	viewer string
}

func (c *collector) findWitness(ctx context.Context, pollPath string) (found witness, err error) {
	if pollPath == "" {
		return witness{}, nil
	}
	firstOfUser := map[string]shownJob{}
	err = readJobs(pollPath, func(job shownJob) {
		if first, seen := firstOfUser[job.user]; job.runsSinceUnix > 0 && (!seen || job.runsSinceUnix < first.runsSinceUnix) {
			firstOfUser[job.user] = job
		}
	})
	if err != nil || len(firstOfUser) == 0 {
		return witness{}, err
	}
	found.viewer, err = c.userName(ctx)
	for user, job := range firstOfUser {
		if found.isOther(user) && (found.id == "" || job.runsSinceUnix < found.runsSinceUnix) {
			found.shownJob = job
		}
	}
	return found, err
}

func (w *witness) isOther(user string) bool { return user != "" && user != w.viewer }

// belongsIn reports whether a dump of a span must have the witness.
func (w *witness) belongsIn(asked span) bool {
	return w.id != "" && time.Unix(w.runsSinceUnix, 0).Add(accountingLag).Before(asked.to)
}

// check fails if the dump of a span, which has the jobs of these users, shows that sacct hides others.
func (w *witness) check(asked span, users map[string]bool) error {
	if !w.belongsIn(asked) {
		return nil
	}
	for user := range users {
		if w.isOther(user) {
			return nil
		}
	}
	return fmt.Errorf("sacct shows %[1]s no job of another user, though the controller has run job %[2]s since %[3]s, so "+
		"the dump would look complete and not be. If slurmdbd is behind, try again later; otherwise "+becomeOperator,
		w.viewer, w.id, formatTime(time.Unix(w.runsSinceUnix, 0)))
}
