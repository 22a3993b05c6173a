package htcondor

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// limit is a kind of limit that a job can be stopped for passing.
type limit int

const (
	noLimit limit = iota
	memoryLimit
	timeLimit
)

// HTCondor's hold codes.
const (
	holdUnspecified     = 0
	holdJobPolicy       = 3
	holdOutputTransfer  = 12
	holdByExecutePoint  = 21
	holdSystemPolicy    = 26
	holdOutOfResources  = 34
	holdJobDuration     = 46
	holdExecuteDuration = 47
)

// Pools word the reasons of their policies as they like. These match lower case.
var (
	memoryWords = regexp.MustCompile(`memory|\b(ram|rss|mem)\b|resident ?set`)
	timeWords   = regexp.MustCompile(`(wall|run|running|execution|clock|cpu)[ _-]?time|wall[ _-]?clock|time[ _-]?limit|` +
		`duration|\b(ran|running|to complete) (for|in|too|longer|more)\b|(max|maximum|allowed) time`)
	excessWords = regexp.MustCompile(`exceed|excessive|\b(over|above|beyond|passed|reached|hit)\b|too (much|high|long)|` +
		`\b(more|higher|greater|longer|larger)\b.*\bthan\b|due to memory usage|failed to complete in`)
	outOfMemoryWords = regexp.MustCompile(`out[ -]of[ -]memory|\boom\b`)
	// otherWords mark a reason that is about something else, or about using too little.
	otherWords = regexp.MustCompile(`\b(gpu|transfer|failed to execute|unused|under|idle|held for|on hold for)\b|` +
		`less than|too (little|low)|over-?request|requested (far |much )?(more|too)`)

	memoryUsage = regexp.MustCompile(`(^|[^-\s])\s*\b(memoryusage|residentsetsize|proportionalsetsize|imagesize)`)
	timeUsage   = regexp.MustCompile(`remotewallclocktime|remoteusercpu|cumulativeslottime|` +
		`-\s*(my\.)?(jobcurrentstart(executing)?date|jobstartdate|shadowbday)`)
	whileRunning = regexp.MustCompile(`jobstatus\s*(==|=\?=)\s*2`)
)

// limitHints spares most reasons the patterns: one that names a limit has at least one of these.
var limitHints = []string{
	"mem", "ram", "rss", "oom", "size", "time", "clock", "duration", "ran ", "running", "complete", "date",
}

// limitPassed tells from a hold code, which may be NULL, and a reason which
// limit the job was stopped for.
func limitPassed(holdCode schemas.Int, reason string) limit {
	switch holdCode.Value() {
	case holdJobDuration, holdExecuteDuration:
		return timeLimit
	case holdOutOfResources:
		// The code also serves a job that filled its disk.
		if text := wordsOf(reason); containsAny(text, "disk", "scratch") && !memoryWords.MatchString(text) {
			return noLimit
		}
		return memoryLimit
	case holdUnspecified, holdJobPolicy, holdByExecutePoint, holdSystemPolicy:
		return limitInReason(reason)
	default:
		return noLimit
	}
}

func codeNamesLimit(holdCode schemas.Int) bool { return limitPassed(holdCode, "") != noLimit }

// wordsOf returns a reason in lower case, without the name of the host that gave it.
func wordsOf(reason string) string {
	if strings.HasPrefix(reason, "Error from ") {
		_, reason, _ = strings.Cut(reason, ": ")
	}
	return strings.ToLower(reason)
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

func limitInReason(reason string) limit {
	text := wordsOf(reason)
	// What a person wrote is no proof.
	if !containsAny(text, limitHints...) || strings.Contains(text, "(by user ") {
		return noLimit
	}
	if _, expression, found := strings.Cut(text, " expression '"); found {
		expression, _, found = strings.Cut(expression, "' evaluated to true")
		if !found {
			return noLimit
		}
		return limitInExpression(expression)
	}
	if otherWords.MatchString(text) {
		return noLimit
	}
	if outOfMemoryWords.MatchString(text) {
		return memoryLimit
	}
	if !excessWords.MatchString(text) {
		return noLimit
	}
	return onlyLimit(memoryWords.MatchString(text), timeWords.MatchString(text))
}

// onlyLimit is noLimit for a reason that leaves open which of the two it was.
func onlyLimit(isMemory, isTime bool) limit {
	switch {
	case isMemory == isTime:
		return noLimit
	case isMemory:
		return memoryLimit
	default:
		return timeLimit
	}
}

// limitInExpression returns the limit that every alternative of a policy tests, since the
// log does not say which of them was true. "MemoryUsage > 2048 || DiskUsage > 9" gives none.
func limitInExpression(expression string) limit {
	isMemory, isTime := true, true
	for alternative := range strings.SplitSeq(expression, "||") {
		testsMemory, testsTime := false, false
		for condition := range strings.SplitSeq(alternative, "&&") {
			larger := largerSide(condition)
			testsMemory = testsMemory || memoryUsage.MatchString(larger)
			testsTime = testsTime || timeUsage.MatchString(larger) ||
				strings.Contains(larger, "enteredcurrentstatus") && whileRunning.MatchString(alternative)
		}
		// A policy on memory may spare a job that has only just started.
		isMemory = isMemory && testsMemory
		isTime = isTime && testsTime && !containsAny(alternative, "memory", "cpususage")
	}
	return onlyLimit(isMemory, isTime)
}

// largerSide returns the "a" of "a > b" and of "b < a".
func largerSide(condition string) string {
	if left, _, found := strings.Cut(condition, ">"); found {
		return left
	}
	_, right, _ := strings.Cut(condition, "<")
	return right
}

// memoryInReason reads "Job has gone over cgroup memory limit of 2048 megabytes.
// Peak usage: 2047 megabytes." and its other wordings.
func memoryInReason(reason string) (limitBytes, peakBytes schemas.Int) {
	peakBytes = cmp.Or(megabytesAfter(reason, peakWords), megabytesAfter(reason, "Last measured usage: "))
	return megabytesAfter(reason, limitWords), peakBytes
}

const limitWords, peakWords = "memory limit of ", "Peak usage: "

// megabytesAfter reads the "2048 megabytes", "2048 MB" or "2048 Mb" that follows some words, as bytes.
func megabytesAfter(reason, words string) schemas.Int {
	const maxDigits = 12
	_, rest, _ := strings.Cut(reason, words)
	digits, unit, _ := strings.Cut(rest, " ")
	isMegabytes := strings.HasPrefix(unit, "megabytes") || strings.HasPrefix(unit, "MB") || strings.HasPrefix(unit, "Mb")
	if !isMegabytes || len(digits) > maxDigits {
		return schemas.Int{}
	}
	megabytes, _ := strconv.ParseUint(digits, 10, 64) // What is no number gives 0, which is unknown.
	return knownBytes(schemas.IntOf(int64(megabytes) * bytesPerMiB))
}

// HTCondor's MB is a MiB.
const bytesPerMiB = 1 << 20

// knownBytes is NULL for the 0 that HTCondor logs until it has measured a job's memory.
func knownBytes(memoryBytes schemas.Int) schemas.Int {
	if memoryBytes.Value() == 0 {
		return schemas.Int{}
	}
	return memoryBytes
}
