package main

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"
)

// exactText keeps the bytes of an argument. kong's own mapper passes them through
// JSON, which spoils a path that is not UTF-8.
func exactText(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("string")
	if err == nil {
		target.SetString(fmt.Sprint(token.Value))
	}
	return err
}

// joinColumnLists lets --sacct-format start with the - of a column to pass over,
// and --submit-option with that of an option. kong would take either for a flag.
func joinColumnLists(args []string) (joined []string) {
	for i, arg := range args {
		if i > 0 && (args[i-1] == "--sacct-format" && strings.HasPrefix(arg, "-,") || args[i-1] == "--submit-option" && strings.HasPrefix(arg, "-")) {
			joined[len(joined)-1] += "=" + arg
		} else {
			joined = append(joined, arg)
		}
	}
	return joined
}
