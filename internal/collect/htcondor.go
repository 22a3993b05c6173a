package collect

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
)

// HTCondor adds the queue, and what is new in the access point's logs. The queue comes
// first, so that a job that leaves it meanwhile is in the history.
func HTCondor(ctx context.Context, options Options) (Result, error) {
	return collect(ctx, options, func(c *collector) []step {
		steps := []step{c.dumpQueue}
		for _, log := range []condorLog{eventLog, jobHistory, epochHistory} {
			steps = append(steps, func(ctx context.Context) error { return c.collectLog(ctx, log) })
		}
		return steps
	})
}

// condorLog is a log that the access point may be set to write.
type condorLog struct {
	// name starts the names of its copies.
	name string
	// setting names its file, and usualPath is a value to suggest.
	setting, usualPath string
	// loss is what the lake lacks without it.
	loss string
	// sizeSettings say how much of it is kept.
	sizeSettings string
	endsRecord   func(line string) bool
	// query is nil unless condor_history can stand in for the file.
	query *historyQuery
}

var (
	eventLog = condorLog{
		name: "events", setting: "EVENT_LOG", usualPath: "$(LOG)/EventLog",
		loss: "holds, evictions and transfers", sizeSettings: "EVENT_LOG_MAX_SIZE and EVENT_LOG_MAX_ROTATIONS",
		// The log is text, XML or JSON.
		endsRecord: func(line string) bool { return line == "..." || line == "</c>" || line == "}" },
	}
	jobHistory = condorLog{
		name: "history", setting: "HISTORY", usualPath: "$(SPOOL)/history",
		loss: "the owners of ended jobs", sizeSettings: "MAX_HISTORY_LOG and MAX_HISTORY_ROTATIONS",
		endsRecord: isBanner, query: &historyQuery{timeAttribute: "EnteredCurrentStatus"},
	}
	epochHistory = condorLog{
		name: "epochs", setting: "JOB_EPOCH_HISTORY", usualPath: "$(SPOOL)/epoch_history",
		loss: "the ads of earlier attempts", sizeSettings: "MAX_EPOCH_HISTORY_LOG and MAX_EPOCH_HISTORY_ROTATIONS",
		endsRecord: isBanner, query: &historyQuery{flags: []string{"-epochs"}, timeAttribute: "EpochWriteDate"},
	}
)

func isBanner(line string) bool { return strings.HasPrefix(line, "***") }

func (c *collector) dumpQueue(ctx context.Context) error {
	now := c.now()
	return c.archive.add(func(w io.Writer) (newFile, error) {
		var ads adSummary
		_, err := c.stream(ctx, func(r *bufio.Reader) error { return ads.copy(w, r) }, "condor_q", "-allusers", "-long")
		if err == nil && ads.count == 0 {
			err = errNothing
		}
		return newFile{name: "condor_q-" + formatNameTime(now), filedAt: now}, err
	})
}

func (c *collector) collectLog(ctx context.Context, l condorLog) error {
	path, err := c.condorSetting(ctx, l.setting)
	if err != nil {
		return err
	}
	if path == "" {
		c.advisef("%[1]s is off, so the archive lacks %[2]s; "+
			"to turn it on, set %[1]s = %[3]s on the access point and run condor_reconfig",
			l.setting, l.loss, l.usualPath)
		return nil
	}
	files, err := openRotations(path)
	switch {
	case err == nil:
		defer closeAll(files)
		return c.copyNewRecords(ctx, l, files)
	case !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist):
		return err
	case l.query != nil:
		return c.askHistory(ctx, l)
	}
	tell := c.advisef
	if len(c.copiedBytes(l)) > 0 {
		tell = c.warnf // It could be read before.
	}
	tell("the archive lacks %s, since %s cannot be read (%v); "+
		"collect on the access point, as a user who may read it", l.loss, l.setting, err)
	return nil
}

// condorSetting returns "" for a setting that is not defined.
func (c *collector) condorSetting(ctx context.Context, name string) (string, error) {
	value, message, err := c.output(ctx, "condor_config_val", name)
	if isExit(err) && strings.Contains(message+value, "Not defined") {
		return "", nil
	}
	return strings.TrimSpace(value), err
}
