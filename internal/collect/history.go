package collect

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// historyQuery says how condor_history gives the ads of a log.
type historyQuery struct {
	flags []string
	// timeAttribute tells an ad from the others of its job id.
	timeAttribute string
}

// The name of a dump has its log, when it was made, and the job and time of its newest ad:
// condor_history-epochs-20250301T020000Z-4210.0-1740794100.
var historyDumpName = regexp.MustCompile(`^condor_history-([a-z]+)-(\d{8}T\d{6}Z)-(\d+)\.(\d+)-(\d+)$`)

// askHistory stands in for a file that cannot be read, or that is not on this machine.
func (c *collector) askHistory(ctx context.Context, log condorLog) error {
	args := slices.Concat(log.query.flags, []string{"-long"}, c.sinceLastDump(log))
	_, err := c.dumpHistory(ctx, log, args)
	if !isExit(err) {
		return err
	}
	// Unless it is given a schedd, condor_history opens the same files as we do.
	schedd, nameErr := c.scheddName(ctx)
	if schedd == "" || nameErr != nil {
		return errors.Join(err, nameErr)
	}
	count, err := c.dumpHistory(ctx, log, append(args, "-name", schedd))
	if err != nil {
		return err
	}
	return c.warnIfCapped(ctx, log, count)
}

// sinceLastDump returns the flags that stop condor_history, which reads backwards, at
// the newest ad that the archive has. A time alone would not do: a job can stay in the queue
// long after its end.
func (c *collector) sinceLastDump(log condorLog) []string {
	var newest []string
	for _, file := range named(c.archive.found, historyDumpName) {
		if file.parts[0] == log.name && (newest == nil || file.parts[1] > newest[1]) {
			newest = file.parts
		}
	}
	if newest == nil {
		return nil
	}
	const isAd = "ClusterId == %s && ProcId == %s && %s == %s"
	return []string{"-since", fmt.Sprintf(isAd, newest[2], newest[3], log.query.timeAttribute, newest[4])}
}

func (c *collector) dumpHistory(ctx context.Context, log condorLog, args []string) (count int, err error) {
	now := c.now()
	var ads adSummary
	err = c.archive.add(func(w io.Writer) (newFile, error) {
		_, err := c.stream(ctx, func(r *bufio.Reader) error { return ads.copy(w, r) }, "condor_history", args...)
		if err == nil && ads.count == 0 {
			err = errNothing
		}
		name := fmt.Sprintf("condor_history-%s-%s-%d.%d-%d", log.name, formatNameTime(now),
			ads.firstNumber("ClusterId"), ads.firstNumber("ProcId"), ads.firstNumber(log.query.timeAttribute))
		return newFile{name: name, filedAt: now}, err
	})
	return ads.count, err
}

func (c *collector) scheddName(ctx context.Context) (string, error) {
	name, err := c.condorSetting(ctx, "SCHEDD_NAME")
	if err != nil || strings.Contains(name, "@") {
		return name, err
	}
	host, err := c.condorSetting(ctx, "FULL_HOSTNAME")
	if name == "" || name == host {
		return host, err
	}
	return name + "@" + host, err
}

// warnIfCapped warns of a dump as long as the schedd's limit, at which it stops without a word.
func (c *collector) warnIfCapped(ctx context.Context, log condorLog, count int) error {
	const setting = "HISTORY_HELPER_MAX_HISTORY"
	value, err := c.condorSetting(ctx, setting)
	if limit, _ := strconv.Atoi(value); limit > 0 && count >= limit {
		c.warnf("condor_history stopped at the schedd's limit of %d ads, so older ones may be missing; "+
			"let this user read the files of %s, which gets those that are still there, or raise %s",
			limit, log.setting, setting)
	}
	return err
}

// adSummary is what passed by while ads in the long form were copied.
type adSummary struct {
	count int
	// first has the attributes of the first ad, by their names in lower case.
	first map[string]string
}

func (s *adSummary) copy(w io.Writer, r *bufio.Reader) error {
	s.first = map[string]string{}
	isInAd := false
	for {
		line, readErr := r.ReadString('\n')
		if _, err := io.WriteString(w, line); err != nil {
			return err
		}
		name, value, isAttribute := strings.Cut(strings.TrimSpace(line), " = ")
		if isAttribute && !isInAd {
			s.count++
		}
		isInAd = isAttribute || isInAd && strings.TrimSpace(line) != ""
		if isAttribute && s.count == 1 {
			s.first[strings.ToLower(name)] = value
		}
		switch {
		case errors.Is(readErr, io.EOF):
			return nil
		case readErr != nil:
			return readErr
		}
	}
}

// firstNumber is 0 for an attribute that the first ad lacks. The next call's -since then
// matches no ad, so that call dumps the whole history.
func (s *adSummary) firstNumber(name string) uint64 {
	number, _ := strconv.ParseUint(s.first[strings.ToLower(name)], 10, 64)
	return number
}
