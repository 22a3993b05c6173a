package main

import (
	"fmt"
	"reflect"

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
