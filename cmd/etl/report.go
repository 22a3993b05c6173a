package main

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/report"
)

type reportCommand struct {
	lakeFlag
	From     string `placeholder:"YYYY-MM" help:"The first month (default: the same as --to)."`
	To       string `placeholder:"YYYY-MM" help:"The last month, included (default: the lake's last that is not in the future)."`
	Output   string `short:"o" predictor:"path" default:"report.html" placeholder:"FILE" help:"Where to write the page, or - for standard output (default: report.html)."`
	Cluster  string `placeholder:"NAME" help:"Report only on this cluster (default: on all)."`
	Timezone string `default:"UTC" placeholder:"ZONE" help:"Where days and months begin, such as Europe/Berlin (default: UTC)."`
}

func (*reportCommand) Help() string {
	return `The page is one file with no scripts or links, so it can be mailed. Its figures equal those of the views in etl duckdb. Exits 1, and writes nothing, if the period has no jobs.

Examples:

    etl report
    etl report --from 2025-01 --to 2025-03 --output first-quarter.html`
}

func (c *reportCommand) Run(env *environment) error {
	options, err := c.period()
	if err != nil {
		return err
	}
	source, err := query.Open(c.Lake, c.Cluster)
	if err != nil {
		return err
	}
	page, err := report.Build(env.ctx, source, options)
	if err != nil {
		return err
	}
	if c.Output == "-" {
		_, err = env.stdout.Write(page)
		return err
	}
	if err := os.WriteFile(c.Output, page, 0o666); err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	_, err = fmt.Fprintln(env.stdout, "Wrote", c.Output)
	return err
}

func (c *reportCommand) period() (report.Options, error) {
	from, fromErr := optionalMonth("--from", c.From)
	to, toErr := optionalMonth("--to", c.To)
	zone, zoneErr := namedZone(c.Timezone)
	if err := cmp.Or(fromErr, toErr, zoneErr); err != nil {
		return report.Options{}, err
	}
	if c.To != "" && to.Before(from) {
		return report.Options{}, usageError{fmt.Errorf("--from %s is after --to %s", c.From, c.To)}
	}
	return report.Options{From: from, To: to, Zone: zone}, nil
}

func optionalMonth(flag, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	month, err := time.Parse(query.MonthLayout, text)
	if err != nil || month.Unix() < 0 {
		return month, usageError{fmt.Errorf("%s %q is not a month; write it as 2025-03", flag, text)}
	}
	return month, nil
}
