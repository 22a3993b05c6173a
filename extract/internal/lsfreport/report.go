package lsfreport

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

const (
	executedStart = "Job was executed on host(s) <"
	scriptHeading = "Your job looked like:"
	usageHeading  = "Resource usage summary:"
	// rule starts the lines above and below the script.
	rule = "--------------------"

	// maxStrayLines allows for the headers of a mail, and for sentences that are not known.
	maxStrayLines = 30
	// maxScriptLines is far more than the 50 that LSF prints.
	maxScriptLines = 2000
)

// The parts of a report, in order.
const (
	inHead = iota
	inScript
	// underRule is below a line that may be the script's end, or one of its own.
	underRule
	inEnding
	inUsage
)

// report is the lines of one report, by what they say.
type report struct {
	subject string
	// These are the sentences of the head, without the words that they start or end with.
	submitted, executed, workDir, started, terminated, reported string
	otherHosts                                                  []string
	script                                                      []string
	// killed starts with a name such as TERM_OWNER, and ending is the sentence after it.
	killed, ending string
	usage          []schemas.Attr

	part       int
	strayLines int
	// scriptLength is that of the script, if the last rule was its end.
	scriptLength int
	// isSpliced says that a sentence came twice, so lines between two reports are lost.
	isSpliced bool
}

// read moves past the last line of the report, and reports whether a later line shows that it is the last.
func (r *report) read(block *record.Block) (isEnded bool) {
	end := block.Position
	defer func() { block.Position = end }()
	for _, line := range block.Lines() {
		line = record.Trim(line)
		switch {
		case line == "":
		case startsReport(line):
			return true
		case r.add(line):
			end = block.Position
		default:
			// The last line of a file may be the start of one that belongs.
			return !block.Unterminated()
		}
	}
	return false
}

// add takes the next line that is not blank, unless the report has ended above it.
func (r *report) add(line string) bool {
	switch r.part {
	case inHead:
		return r.addEnding(line) || r.addToHead(line)
	case inScript, underRule:
		if r.part == underRule && r.addEnding(line) {
			r.script = r.script[:r.scriptLength]
			return true
		}
		return r.addToScript(line)
	case inEnding:
		if line == usageHeading {
			r.part = inUsage
			return true
		}
		return r.ending == "" && r.addEnding(line)
	default:
		return r.addUsage(line)
	}
}

func (r *report) addToHead(line string) bool {
	take := func(sentence *string, text string, found bool) bool {
		if found {
			r.isSpliced = r.isSpliced || *sentence != ""
			*sentence = text
		}
		return found
	}
	starts := func(sentence *string, words string) bool {
		text, found := strings.CutPrefix(line, words)
		return take(sentence, record.Trim(text), found)
	}
	dated := func(date *string, words string) bool { return starts(date, words+" at ") || starts(date, words+" on ") }
	workDir, isWorkDir := strings.CutSuffix(line, "> was used as the working directory.")
	switch {
	case line == scriptHeading:
		r.part = inScript
	case starts(&r.submitted, "Job <"), starts(&r.executed, executedStart), dated(&r.started, "Started"),
		dated(&r.terminated, "Terminated"), dated(&r.reported, "Results reported"),
		take(&r.workDir, strings.TrimPrefix(workDir, "<"), isWorkDir):
	case r.executed != "" && line[0] == '<' && strings.IndexByte(line, '>') == len(line)-1:
		r.otherHosts = append(r.otherHosts, line[1:len(line)-1])
	default:
		r.strayLines++
	}
	return r.strayLines <= maxStrayLines
}

func (r *report) addToScript(line string) bool {
	// The sentences of a head are those of another report, whose subject is lost.
	r.isSpliced = r.isSpliced || strings.HasPrefix(line, executedStart) || line == scriptHeading
	isRule := strings.HasPrefix(line, rule) && strings.Trim(line, "-") == ""
	r.part = inScript
	if isRule {
		r.part, r.scriptLength = underRule, len(r.script)
	}
	if len(r.script) > 0 || !isRule && !strings.HasPrefix(line, "# LSBATCH: ") {
		r.script = append(r.script, line)
	}
	return len(r.script) <= maxScriptLines
}

func (r *report) addEnding(line string) bool {
	switch {
	case strings.HasPrefix(line, "TERM_") && r.killed == "":
		r.killed = line
	case line == "Exited", strings.HasSuffix(line, ".") &&
		(line == succeeded || strings.HasPrefix(line, "Exited") || strings.Contains(line, requeued)):
		r.ending = line
	default:
		return false
	}
	r.part = inEnding
	return true
}

// usageNames start the lines of the summary. The job's own output may follow them directly.
var usageNames = [...]string{"CPU time", "Max ", "Average ", "Total Requested ", "Delta ", "Run time", "Turnaround time"}

// addUsage reads "CPU time :   6480.00 sec.".
func (r *report) addUsage(line string) bool {
	if strings.HasPrefix(line, "(Delta: ") {
		return true // LSF 9 explains that figure below it.
	}
	name, value, found := strings.Cut(line, ":")
	for _, known := range usageNames {
		if found && strings.HasPrefix(name, known) {
			r.usage = append(r.usage, schemas.Attr{Key: record.Trim(name), Value: record.Trim(value)})
			return true
		}
	}
	return false
}
