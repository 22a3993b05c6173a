package collect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// With PrivateData=jobs, sacct hides other users' jobs without a word. Such a dump would look
// complete, and its span would never be asked for again. So Slurm's settings are checked
// first, and then whether sacct shows what the poll does.

// accountingLag is how long a running job may be missing from the database.
const accountingLag = time.Hour

const slurmdbdStorage = "accounting_storage/slurmdbd"

var errUnchecked = errors.New("no dump is added, since it is not known whether sacct shows everyone's jobs")

const becomeOperator = "collect as Slurm's own user, or have an administrator run: " +
	"sacctmgr add user %[1]s Account=ACCOUNT AdminLevel=Operator"

// visibility says how far Slurm's settings show that sacct gives this user everyone's jobs.
type visibility int

const (
	visibilityUnchecked visibility = iota
	// likelyVisible is for a release that does not tell the setting, so that only a poll can show hidden jobs.
	likelyVisible
	allVisible
)

// checkVisibility returns a refusal if the settings hide jobs. controller has the controller's
// settings, and is empty if that is down.
func (c *slurmCall) checkVisibility(ctx context.Context, controller map[string]string) (visibility, error) {
	if storage := controller["AccountingStorageType"]; storage != "" && storage != slurmdbdStorage {
		return allVisible, nil
	}
	database, settingsErr := c.databaseSettings(ctx)
	c.database = database
	isPrivate := slices.Contains(strings.Split(database["PrivateData"], ","), "jobs")
	// Slurm 26.05 prints slurm.conf's PrivateData in place of slurmdbd's. It gives itself away
	// by doing the same with StorageType, since slurmdbd cannot store its data in slurmdbd.
	isUntold := database["StorageType"] == slurmdbdStorage
	if settingsErr == nil && !isPrivate && !isUntold {
		return allVisible, nil
	}
	user, err := c.userName(ctx)
	switch {
	case user == "root":
		return allVisible, nil
	case settingsErr != nil:
		return visibilityUnchecked, fmt.Errorf("%w: %w", errUnchecked, settingsErr)
	case err != nil:
		return visibilityUnchecked, err
	case strings.HasPrefix(database["SlurmUser"], user+"("):
		return allVisible, nil
	}
	level, _, err := c.output(ctx, "sacctmgr", "--noheader", "--parsable2", "show", "user", user, "format=AdminLevel")
	switch {
	case strings.Contains(level, "Operator") || strings.Contains(level, "Admin"):
		return allVisible, nil
	case !isPrivate:
		return likelyVisible, nil
	case err != nil:
		return visibilityUnchecked, fmt.Errorf("%w: %w", errUnchecked, err)
	}
	return visibilityUnchecked, refusal{fmt.Errorf("PrivateData=jobs hides other users' jobs from %[1]s, "+
		"so the dumps would look complete and not be; "+becomeOperator, user)}
}

// databaseSettings returns slurmdbd's settings, which alone decide what sacct shows.
func (c *slurmCall) databaseSettings(ctx context.Context) (map[string]string, error) {
	text, message, err := c.output(ctx, "sacctmgr", "show", "config")
	if err != nil {
		return nil, err
	}
	c.usualMessage = message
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

// witness is the job of another user that has run longest, by the poll. If ben's job has run
// since Monday, and Tuesday's dump has only the viewer's own jobs, then sacct hides jobs.
// Its id is "" if there is no such job.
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
		first, seen := firstOfUser[job.user]
		if job.runsSinceUnix > 0 && (!seen || job.runsSinceUnix < first.runsSinceUnix) {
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
