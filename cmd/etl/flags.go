package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/alecthomas/kong"
)

const variablePrefix = "ETL"

type lakeFlag struct {
	Lake string `default:"./lake" placeholder:"DIR" help:"The lake's folder (default: ${default})."`
}

// unsetEmptyVariables makes a line such as ETL_YEAR= in an environment file mean
// no value. The parser would take the empty text for one.
func unsetEmptyVariables() error {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if value != "" || !strings.HasPrefix(name, variablePrefix+"_") {
			continue
		}
		if err := os.Unsetenv(name); err != nil {
			return err
		}
	}
	return nil
}

var urlScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)

// refuseLakeURL keeps s3://bucket/lake from becoming a local folder named "s3:".
func refuseLakeURL(command *kong.Context) error {
	for _, flag := range command.Flags() {
		if flag.Name == "lake" && urlScheme.MatchString(flag.Target.String()) {
			return usageError{fmt.Errorf(`--lake takes a folder, not a URL such as %s…; see "A copy in a bucket" in docs/sharing.md`,
				urlScheme.FindString(flag.Target.String()))}
		}
	}
	return nil
}
