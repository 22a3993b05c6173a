package unread

import (
	"regexp"
	"strings"
	"sync"

	"github.com/joblake/joblake/extract/internal/record"
)

// squeue prints any columns with any separator, so it is known by its words.

var (
	// ownHeadings are those that no other command prints.
	ownHeadings = wordSet(`ST NODELIST(REASON) TIME_LIMIT MIN_CPUS MIN_MEMORY MIN_TMP_DISK OVER_SUBSCRIBE SCHEDNODES
		TRES_PER_NODE TRES_PER_JOB TRES_ALLOC ARRAY_JOB_ID ARRAY_TASK_ID REQ_NODES EXC_NODES STEPID`)
	// slurmHeadings are those that bjobs lacks, and commonHeadings the rest.
	slurmHeadings  = wordSet("PARTITION NAME STATE TIME NODES NODELIST REASON CPUS ACCOUNT QOS WCKEY WORK_DIR GRES TRES")
	commonHeadings = wordSet(`JOBID USER UID GROUP PRIORITY NICE COMMAND COMMENT DEPENDENCY RESERVATION LICENSES FEATURES
		CLUSTER TASKS EXEC_HOST EXIT_CODE SUBMIT_TIME START_TIME END_TIME ELIGIBLE_TIME TIME_LEFT PENDING_TIME STDOUT STDERR`)
	// otherHeadings show sprio, or a dump of sacct that someone has put in capitals.
	otherHeadings = wordSet(`AGE FAIRSHARE SUBMIT ELIGIBLE START END ELAPSED JOBIDRAW JOBNAME EXITCODE NCPUS ALLOCCPUS
		NNODES TIMELIMIT MAXRSS TOTALCPU`)
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func isSeparator(c rune) bool { return strings.ContainsRune(" \t|,;\"", c) }

// isSqueueHeader allows for some headings that are cut to a column's width, or not listed.
func isSqueueHeader(line string) bool {
	if strings.ContainsFunc(line, func(c rune) bool { return c >= 'a' && c <= 'z' }) {
		return false
	}
	var words, own, slurms, common int
	hasID := false
	for word := range strings.FieldsFuncSeq(line, isSeparator) {
		words++
		switch {
		case otherHeadings[word]:
			return false
		case ownHeadings[word]:
			own++
		case slurmHeadings[word]:
			slurms++
		case commonHeadings[word]:
			common++
		}
		hasID = hasID || word == "JOBID"
	}
	if own > 0 && hasID {
		return true
	}
	areMostKnown := words > 1 && 2*(own+slurms+common) > words
	return areMostKnown && (own > 0 || hasID && slurms > 0)
}

var liveStates = wordSet("R PD CG CF S RUNNING PENDING COMPLETING CONFIGURING SUSPENDED")

// shortDuration is squeue's alone. sacct prints two digits of hours, or else a fraction.
var shortDuration = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d?\d|\d:\d\d):\d\d$`) })

// isSqueueRow knows a row without its header: that of a job in the queue, with a time
// such as 12:40 or a reason such as (Priority).
func isSqueueRow(line string) bool {
	if line == "" || line[0]-'0' > 9 {
		return false
	}
	const fewestColumns = 4
	columns := 0
	var isLive, hasOwnSpelling bool
	for word := range strings.FieldsFuncSeq(line, isSeparator) {
		columns++
		isLive = isLive || liveStates[word]
		isReason := len(word) > len("()") && word[0] == '(' && word[len(word)-1] == ')' && word != "(null)"
		hasOwnSpelling = hasOwnSpelling || isReason || shortDuration().MatchString(word)
	}
	return isLive && hasOwnSpelling && columns >= fewestColumns
}

// WithoutSqueue returns a format that leaves alone what squeue has printed. That can
// pass for a dump of sacct which lacks its header or its times, and would fail its file.
func WithoutSqueue(format record.Format) *record.Format {
	detect := format.Detect
	format.Detect = func(line, rest string, options record.Options) bool {
		return detect(line, rest, options) && !isSqueues(line, rest, &options)
	}
	return &format
}

// isSqueues reports whether a line of a file's head is a header or a row of squeue.
func isSqueues(line, rest string, options *record.Options) bool {
	if isSqueueHeader(line) || len(options.SacctColumns) == 0 && isSqueueRow(line) {
		return true
	}
	bars := strings.Count(line, "|")
	if bars == 0 || !strings.ContainsAny(line, record.Digits) {
		return false
	}
	for above := range strings.SplitSeq(strings.TrimSuffix(options.Head, rest), "\n") {
		if strings.Count(above, "|") == bars && isSqueueHeader(above) {
			return true
		}
	}
	return false
}
