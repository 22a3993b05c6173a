package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/invoice"
	"github.com/joblake/joblake/internal/report"
)

type reportCommand struct {
	filterFlags
	By       string `env:"-" placeholder:"NAME" help:"Break the hours down by any one name that etl usage --by takes (default: account, or user where there is one account)."`
	Each     string `env:"-" placeholder:"NAME" help:"Write a page for each value of this column or label, and index.html, into the folder --output."`
	NoNames  bool   `help:"Name no user, job, host or award, and nothing that is named after a user."`
	Currency string `placeholder:"NAME" help:"What the money is called, such as EUR (default: as at the last closing of an invoice)."`
	Output   string `short:"o" placeholder:"PATH" help:"Where to write the page, or - for standard output (default: report.html, or the folder reports with --each)."`
}

func (*reportCommand) Help() string {
	return `A page is one file with no scripts, so it can be mailed. Without a period it covers the lake's last month, or all of a lake with fewer than 1,000 jobs. Site files add charges and awards. Exits 1, and writes nothing, if the period has no jobs.

Examples:

    etl report
    etl report --each account --output /srv/www/usage
    etl report --from 2025-01 --to 2025-12 --by department --no-names --output annual.html`
}

func (c *reportCommand) Run(env *environment) error {
	if c.Each != "" && c.Output == "-" {
		return usageError{errors.New("--each writes many pages, so --output must name a folder")}
	}
	question, files, err := c.open(env)
	if err != nil {
		return err
	}
	built, err := report.Build(env.ctx, report.Request{
		Question: question, Site: files, By: c.By, Each: c.Each, NoNames: c.NoNames,
		Currency: cmp.Or(c.Currency, invoice.LastCurrency(files.Dir)), Now: time.Now(),
	})
	if err != nil {
		return err
	}
	write := c.writePage
	if c.Each != "" {
		write = c.writeFolder
	}
	if err := write(env, built); err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

func (c *reportCommand) writePage(env *environment, built *report.Report) error {
	html, err := built.Page()
	if err != nil {
		return err
	}
	path := cmp.Or(c.Output, "report.html")
	err = writeOutput(env, path, func(file io.Writer) error {
		_, err := file.Write(html)
		return err
	})
	if err != nil {
		return err
	}
	if path != "-" {
		env.printf("Wrote %s", path)
	}
	env.warnf("%s", built.Covers())
	return nil
}

func (c *reportCommand) writeFolder(env *environment, built *report.Report) error {
	folder, leftOut, err := built.Folder(cmp.Or(c.Output, "reports"))
	if err != nil {
		return err
	}
	kept, err := folder.Write()
	if err != nil {
		return err
	}
	// This runs from cron, which would mail anything on standard error.
	env.printf("Wrote %s and index.html to %s; %s", words.Count(len(folder.Names), "page"), folder.Dir, built.Covers())
	env.warnOf(append(leftOut, kept...))
	return nil
}
