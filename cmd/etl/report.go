package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/report"
)

type reportCommand struct {
	filterFlags
	By      string `default:"account" env:"-" placeholder:"NAME" help:"Break the hours down by any one name that etl usage --by takes (default: account)."`
	NoNames bool   `help:"Name no user, job or host, and nothing that is named after a user."`
	Output  string `short:"o" default:"report.html" placeholder:"FILE" help:"Where to write the page, or - for standard output (default: report.html)."`
}

func (*reportCommand) Help() string {
	return `The page is one file with no scripts or links, so it can be mailed. Without a period it covers the lake's last month that is not in the future. With rates.csv it shows charges, and with capacity.csv utilization. Exits 1, and writes nothing, if the period has no jobs.

Examples:

    etl report
    etl report --user ada --output ada.html
    etl report --from 2025-01 --to 2025-12 --by department --no-names --output annual.html`
}

func (c *reportCommand) Run(env *environment) error {
	question, files, err := c.open(env)
	if err != nil {
		return err
	}
	page, err := report.Build(env.ctx, report.Request{Question: question, Site: files, By: c.By, NoNames: c.NoNames, Now: time.Now()})
	if err != nil {
		return err
	}
	err = writeOutput(env, c.Output, func(file io.Writer) error {
		_, err := file.Write(page.HTML)
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	if c.Output != "-" {
		env.printf("Wrote %s", c.Output)
	}
	if len(page.Beyond) > 0 {
		env.warnf("the report covers %s; the lake also holds %s, which --from and --to can add",
			page.Period, strings.Join(page.Beyond, " and "))
	} else {
		env.warnf("the report covers %s, and the lake holds no other month", page.Period)
	}
	return nil
}
