package main

import (
	"fmt"

	"github.com/alecthomas/kong"
	predict "github.com/posener/complete"
	"github.com/willabides/kongplete"
)

// Each line makes its shell ask etl itself, with the command line in COMP_LINE.
var completionLines = map[string]string{
	"bash": "complete -o default -C etl etl",
	"zsh":  "autoload -U +X compinit bashcompinit && compinit && bashcompinit && complete -o default -C etl etl",
	"fish": "complete -c etl -a '(env COMP_LINE=(commandline -cp) etl)'",
}

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCommand) Help() string {
	return `Example:

    etl completion bash >> ~/.bashrc`
}

func (c *completionCommand) Run(env *environment) error {
	_, err := fmt.Fprintln(env.stdout, completionLines[c.Shell])
	return err
}

// complete answers a shell that asks for completions, and then calls the
// parser's Exit.
func complete(parser *kong.Kong) {
	kongplete.Complete(parser, kongplete.WithPredictor("path", predict.PredictFiles("*")))
}
