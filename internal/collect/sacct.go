package collect

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// wantedColumns are asked for as far as the release knows them.
var wantedColumns = strings.Fields(`JobID JobIDRaw Cluster User UID Group Account Partition QOS Reservation WCKey
	State Reason ExitCode DerivedExitCode FailedNode Restarts Flags
	Submit Eligible Start End Elapsed Suspended Timelimit
	NodeList NNodes NCPUS ReqNodes ReqCPUS ReqMem ReqTRES AllocTRES ReqGRES AllocGRES Constraints
	TotalCPU UserCPU SystemCPU NTasks MaxRSS TRESUsageInTot TRESUsageOutTot AveDiskRead AveDiskWrite ConsumedEnergyRaw
	JobName WorkDir StdErr SubmitLine Comment`)

// lastColumn is a number in every release, so the first newline after it ends the row.
const lastColumn = "Priority"

// The readers of dumps know these lines, and undo these escapes.
const (
	spanOpening = "# etl collect: sacct from %s to %s\n"
	jobsOpening = "# etl collect: sacct of single jobs at %s\n"
	closingLine = "# etl collect: end, rows %d\n"
)

var escapes = []string{`\`, `\\`, "\n", `\n`, "\r", `\r`, "|", `\x7c`}

// sacct is what this release of the command can be asked.
type sacct struct {
	columns, flags []string
	// usualMessage is what it says whatever it is asked, such as a complaint about slurm.conf.
	usualMessage string
}

func (c *collector) examineSacct(ctx context.Context) (sacct, error) {
	text, message, err := c.output(ctx, "sacct", "--helpformat")
	if err != nil {
		return sacct{}, err
	}
	known := strings.Fields(strings.ToLower(text))
	command := sacct{
		flags:        []string{"--allusers", "--duplicates", "--parsable2", "--noconvert", "--local"},
		usualMessage: message,
	}
	for _, column := range wantedColumns {
		if slices.Contains(known, strings.ToLower(column)) {
			command.columns = append(command.columns, column)
		}
	}
	if !slices.Contains(command.columns, "JobID") {
		return sacct{}, withMessage(fmt.Errorf("sacct --helpformat lists no columns, but %.80q", text), message)
	}
	command.columns = append(command.columns, lastColumn)
	if slices.Contains(command.columns, "StdErr") {
		// Without this flag the path keeps its %j.
		help, _, err := c.output(ctx, "sacct", "--help")
		if err != nil && !isExit(err) {
			return sacct{}, err
		}
		if strings.Contains(help, "--expand-patterns") {
			command.flags = append(command.flags, "--expand-patterns")
		}
	}
	return command, nil
}

// run writes a dump of the rows that args choose, below its opening line.
func (d *dumper) run(ctx context.Context, w io.Writer, opening string, args ...string) (written dumpSummary, err error) {
	// sacct escapes nothing, so only a delimiter that no job could know tells its values apart.
	delimiter := "<" + rand.Text()[:14] + ">"
	layout := []string{"--delimiter=" + delimiter, "--format=" + strings.Join(d.sacct.columns, ",")}
	args = slices.Concat(d.sacct.flags, layout, args)
	if _, err := io.WriteString(w, opening); err != nil {
		return written, err
	}
	message, err := d.stream(ctx, func(r *bufio.Reader) (err error) {
		written, err = writeRows(w, r, delimiter, d.sacct.columns)
		return err
	}, "sacct", args...)
	if err != nil {
		return written, err
	}
	return written, d.judgeMessage(message, d.sacct.usualMessage)
}

// judgeMessage fails if sacct printed an error, although it exited 0. The dump may then lack
// rows, and its span would never be asked for again.
func (c *collector) judgeMessage(message, usual string) error {
	if hasNewError(message, usual) {
		return withMessage(errors.New("sacct failed"), message)
	}
	for line := range strings.Lines(message) {
		if line = strings.TrimSpace(line); !strings.Contains(usual, line) && !slices.Contains(c.result.Warnings, line) {
			c.warnf("%s", line)
		}
	}
	return nil
}

// hasNewError reports whether a command's message has an error that is not among its usual words.
func hasNewError(message, usual string) bool {
	for line := range strings.Lines(message) {
		isError := strings.Contains(line, "error:") || strings.Contains(line, "fatal:")
		if isError && !strings.Contains(usual, strings.TrimSpace(line)) {
			return true
		}
	}
	return false
}

// dumpSummary says what a dump holds.
type dumpSummary struct {
	rows int
	// users has up to two of the users, which is enough to tell whether any is not the viewer.
	users map[string]bool
}

// writeRows turns sacct's output into one line for each row, with | between escaped values.
func writeRows(w io.Writer, r *bufio.Reader, delimiter string, columns []string) (dumpSummary, error) {
	escaper := strings.NewReplacer(append([]string{delimiter, "|"}, escapes...)...)
	written, userAt := dumpSummary{users: map[string]bool{}}, slices.Index(columns, "User")
	for isHeader := true; ; isHeader = false {
		row, err := readRow(r, delimiter, len(columns))
		switch {
		case errors.Is(err, io.EOF) && isHeader:
			return written, errors.New("it printed nothing, not even a header")
		case errors.Is(err, io.EOF):
			_, err := fmt.Fprintf(w, closingLine, written.rows)
			return written, err
		case err != nil:
			return written, err
		case isHeader && !strings.HasPrefix(row, "JobID"+delimiter):
			return written, fmt.Errorf("it printed %.80q where its header should be", row)
		case !isHeader:
			written.rows++
			if userAt >= 0 && len(written.users) < 2 {
				written.noteUser(strings.SplitN(row, delimiter, userAt+2)[userAt])
			}
		}
		if _, err := io.WriteString(w, escaper.Replace(row)+"\n"); err != nil {
			return written, err
		}
	}
}

// noteUser passes over the empty user of a step.
func (s *dumpSummary) noteUser(user string) {
	if user != "" {
		s.users[user] = true
	}
}

// readRow returns the next row without its last newline. A row has several lines if
// one of its values does.
func readRow(r *bufio.Reader, delimiter string, columns int) (string, error) {
	var row strings.Builder
	values := 1
	for values < columns {
		line, err := r.ReadString('\n')
		row.WriteString(line)
		switch {
		case errors.Is(err, io.EOF) && row.Len() > 0:
			return "", fmt.Errorf("its output ends within the row %.80q", row.String())
		case err != nil:
			return "", err
		}
		values += strings.Count(line, delimiter)
	}
	if values > columns {
		return "", fmt.Errorf("it printed %d values for %d columns in the row %.80q", values, columns, row.String())
	}
	return strings.TrimSuffix(row.String(), "\n"), nil
}
