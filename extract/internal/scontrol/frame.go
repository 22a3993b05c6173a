package scontrol

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

const bannerWords = "JOB DETAILS FOR JOB "

// interrupts reports whether line starts something that no record goes on past.
func interrupts(line string) bool {
	if startsRecord(line) || bannerID(line) != "" {
		return true
	}
	_, isDate := parseDateLine(line)
	return isDate
}

func startsRecord(line string) bool { return startsWithJobID(line) || startsAtUser(line) }

// hasLostItsStart reports whether a line, which no record has taken, is the state line of one.
func hasLostItsStart(line string) bool {
	return strings.HasPrefix(line, "JobState=") && strings.Contains(line, " Dependency=")
}

// startsWithJobID accepts "JobId=7" before a key that scontrol prints
// next. Jobs echo their id too, and the completion log goes on with UserId.
func startsWithJobID(line string) bool {
	const prefix = len("JobId=")
	if !strings.HasPrefix(line, "JobId=") && !strings.HasPrefix(line, "JobID=") {
		return false
	}
	if _, rest, found := strings.Cut(line[prefix:], " "); found {
		switch rest[:keyLength(rest)] {
		case "JobName", "Name", "ArrayJobId", "HetJobId", "PackJobId":
			return true
		}
	}
	return false
}

// startsAtUser accepts a record whose start was cut off, up to or within
// "UserId=carol(5001) GroupId=".
func startsAtUser(line string) bool {
	user, _, found := strings.Cut(line, ") GroupId=")
	return found && strings.Contains(user, "(") && !strings.Contains(strings.TrimPrefix(user, "UserId="), "=")
}

// bannerID returns the job that a banner names, or "". Other text may be glued
// to the front of a banner.
func bannerID(line string) string {
	at := len(line)
	for at > 0 && (line[at-1]-'0' <= 9 || line[at-1] == '_' || line[at-1] == '+') {
		at--
	}
	if !strings.HasSuffix(line[:at], bannerWords) {
		return ""
	}
	return line[at:]
}

// parseDateLine reads the output of date(1), with any rule or label around it.
func parseDateLine(line string) (clock.Date, bool) {
	for line != "" && isDecoration(line[0]) {
		line = line[1:]
	}
	for line != "" && isDecoration(line[len(line)-1]) {
		line = line[:len(line)-1]
	}
	if at := strings.IndexByte(line, '='); at >= 0 && strings.IndexByte(line[:at], ':') < 0 {
		return clock.Date{}, false // Nearly every line is one of a record.
	}
	if label, rest, found := strings.Cut(line, " "); found {
		for _, known := range [...]string{"captured", "date", "time", "timestamp", "polled", "snapshot"} {
			if strings.EqualFold(strings.TrimSuffix(label, ":"), known) {
				line = strings.TrimPrefix(record.Trim(rest), "on ")
				break
			}
		}
	}
	// From 2001 to 2033. Other numbers are more likely a job's output.
	if stamp, ok := clock.ParseUnix(line); ok && len(line) == 10 && line[0] == '1' {
		return clock.Date{Stamp: stamp}, true
	}
	date, ok := clock.ParseDate(line)
	return date, ok && date.Year != 0 && !date.Swappable
}

func isDecoration(c byte) bool {
	return c == '=' || c == '-' || c == '#' || c == '*' || c == '[' || c == ']' || c == ' ' || c == '\t'
}

// usageKeys are the figures from sstat that stand between a banner and its record.
var usageKeys = [...]string{"MaxRAM", "MaxVMSize", "AveCPUFreq", "AveDiskRead", "AveDiskWrite"}

// usage holds the values of usageKeys.
type usage [len(usageKeys)]string

func (u *usage) read(line string) bool {
	name, value, _ := strings.Cut(line, "=")
	for i, known := range usageKeys {
		if name == known {
			u[i] = record.Lasting(value)
			return true
		}
	}
	return false
}

func (u *usage) fill(event *schemas.Event, out *record.Output) {
	for i, value := range u {
		switch name := usageKeys[i]; name {
		case "AveDiskRead":
			event.DiskReadBytes = quantity.Size(value, 1)
			if event.DiskReadBytes.Valid() {
				continue
			}
		case "AveDiskWrite":
			event.DiskWriteBytes = quantity.Size(value, 1)
			if event.DiskWriteBytes.Valid() {
				continue
			}
		case "MaxRAM":
			event.MemoryBytes = parseMaxRAM(value)
			event.MaxRSSBytes = event.MemoryBytes
		}
		out.Attr(usageKeys[i], value)
	}
}

// parseMaxRAM reads 65.5G, whose G is a million KiB: jobs at a limit of 64000M
// show that figure. 0G is a job that has not been sampled.
func parseMaxRAM(text string) schemas.Int {
	if number, ok := strings.CutSuffix(text, "G"); ok && number != "" && number[len(number)-1]-'0' <= 9 {
		if size := quantity.Size(number, 1_000_000*1024); size.Value() > 0 {
			return size
		}
	}
	return schemas.Int{}
}
