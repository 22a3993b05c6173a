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
	"time"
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

// The reader of sacct dumps knows these lines, and undoes these escapes.
const (
	openingLine = "# etl collect: sacct from %s to %s\n"
	closingLine = "# etl collect: end, rows %d\n"
)

var escapes = []string{`\`, `\\`, "\n", `\n`, "\r", `\r`, "|", `\x7c`}

// sacct is what this release of the command can be asked.
type sacct struct {
	columns, flags []string
	// usualMessage is what it says whatever it is asked, such as a complaint about slurm.conf.
	usualMessage string
}

func (c *collector) dumpAccounting(ctx context.Context) error {
	command, err := c.examineSacct(ctx)
	if err != nil {
		return err
	}
	for _, wanted := range c.wantedSpans(c.now().Truncate(time.Second)) {
		if err := c.dumpSpan(ctx, command, wanted); err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) examineSacct(ctx context.Context) (sacct, error) {
	text, message, err := c.output(ctx, "sacct", "--helpformat")
	if err != nil {
		return sacct{}, err
	}
	known := strings.Fields(strings.ToLower(text))
	command := sacct{usualMessage: message, flags: []string{"--allusers", "--duplicates", "--parsable2", "--noconvert"}}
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

func (c *collector) dumpSpan(ctx context.Context, command sacct, wanted span) error {
	// sacct escapes nothing, so only a delimiter that no job could know tells its values apart.
	delimiter := "<" + rand.Text()[:14] + ">"
	args := append(slices.Clone(command.flags), "--delimiter="+delimiter, "--format="+strings.Join(command.columns, ","),
		fmt.Sprintf("--starttime=uts%d", wanted.from.Unix()), fmt.Sprintf("--endtime=uts%d", wanted.to.Unix()))

	return c.archive.add(func(w io.Writer) (newFile, error) {
		message, err := c.stream(ctx, func(r *bufio.Reader) error {
			return writeDump(w, r, wanted, delimiter, len(command.columns))
		}, "sacct", args...)
		if err == nil {
			err = c.judgeMessage(message, command.usualMessage)
		}
		return newFile{name: wanted.fileName(), month: wanted.from}, err
	})
}

// judgeMessage does not trust an exit status of 0: a dump that lacks rows would close its hole for good.
func (c *collector) judgeMessage(message, usual string) error {
	for line := range strings.Lines(message) {
		line = strings.TrimSpace(line)
		switch {
		case strings.Contains(usual, line):
		case strings.Contains(line, "error:") || strings.Contains(line, "fatal:"):
			return withMessage(errors.New("sacct failed"), message)
		case !slices.Contains(c.result.Warnings, line):
			c.warnf("%s", line)
		}
	}
	return nil
}

// writeDump turns sacct's output into one line for each row, with | between escaped values.
func writeDump(w io.Writer, r *bufio.Reader, covered span, delimiter string, columns int) error {
	escaper := strings.NewReplacer(append([]string{delimiter, "|"}, escapes...)...)
	if _, err := fmt.Fprintf(w, openingLine, covered.from.UTC().Format(time.RFC3339), covered.to.UTC().Format(time.RFC3339)); err != nil {
		return err
	}
	for lines := 0; ; lines++ {
		row, err := readRow(r, delimiter, columns)
		switch {
		case errors.Is(err, io.EOF) && lines > 0:
			_, err := fmt.Fprintf(w, closingLine, lines-1)
			return err
		case errors.Is(err, io.EOF):
			return errors.New("it printed nothing, not even a header")
		case err != nil:
			return err
		case lines == 0 && !strings.HasPrefix(row, "JobID"+delimiter):
			return fmt.Errorf("it printed %.80q where its header should be", row)
		}
		if _, err := io.WriteString(w, escaper.Replace(row)+"\n"); err != nil {
			return err
		}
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
