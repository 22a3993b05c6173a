package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/report"
)

type reportCommand struct {
	filterFlags
	By      string `default:"account" env:"-" placeholder:"NAME" help:"Break the hours down by this text column of attempts, or label of groups.csv (default: account)."`
	NoNames bool   `help:"Name no user, job or host, and nothing that is named after a user."`
	Output  string `short:"o" default:"report.html" placeholder:"FILE" help:"Where to write the page, or - for standard output (default: report.html)."`
}

func (*reportCommand) Help() string {
	return `The page is one file with no scripts or links, so it can be mailed. Without --from and --to it covers the lake's last month that is not in the future. With rates.csv it shows charges, and with capacity.csv utilization. Exits 1, and writes nothing, if the period has no jobs.

Examples:

    etl report
    etl report --user ada --output ada.html
    etl report --from 2025-01 --to 2025-12 --by department --no-names --output annual.html`
}

func (c *reportCommand) Run(env *environment) error {
	if c.NoNames && report.IsName(c.By) {
		return usageError{fmt.Errorf("--by %s would show names, which --no-names leaves out", c.By)}
	}
	question, files, err := c.open(env)
	if err != nil {
		return err
	}
	page, err := report.Build(env.ctx, report.Request{Question: question, Site: files, By: c.By, NoNames: c.NoNames, Now: time.Now()})
	if err != nil {
		return err
	}
	if err := c.write(env, page.HTML); err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	if len(page.Beyond) > 0 {
		env.warnf("the report covers %s; the lake also holds %s, which --from and --to can add", page.Period, strings.Join(page.Beyond, " and "))
	} else {
		env.warnf("the report covers %s, and the lake holds no other month", page.Period)
	}
	return nil
}

func (c *reportCommand) write(env *environment, page []byte) error {
	if c.Output == "-" {
		_, err := env.stdout.Write(page)
		return err
	}
	if err := os.WriteFile(c.Output, page, 0o666); err != nil {
		return err
	}
	env.printf("Wrote %s", c.Output)
	return nil
}
