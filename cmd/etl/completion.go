package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"
)

// Each line makes its shell ask etl itself, with the command line in COMP_LINE. Where etl
// offers nothing, the shell offers the names of files.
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

// complete answers a shell that asks for completions, and reports whether one did.
func complete(root *kong.Node, env *environment) (isAsked bool) {
	line := []rune(env.getenv("COMP_LINE"))
	if len(line) == 0 {
		return false
	}
	if cursor, err := strconv.Atoi(env.getenv("COMP_POINT")); err == nil && cursor >= 0 && cursor < len(line) {
		line = line[:cursor]
	}
	// The last word is being typed, and is empty after a space. --format=c counts as --format c.
	words := strings.Split(strings.ReplaceAll(string(line), "=", " "), " ")
	typed, begun := words[:len(words)-1], words[len(words)-1]
	for _, choice := range choicesAfter(root, typed, strings.HasPrefix(begun, "-")) {
		if choice != "" && strings.HasPrefix(choice, begun) {
			fmt.Fprintln(env.stdout, choice)
		}
	}
	return true
}

// choicesAfter returns the words that may follow those typed, of which the first is the program.
func choicesAfter(command *kong.Node, typed []string, wantsFlag bool) (choices []string) {
	var needsValue *kong.Flag
	arguments := 0
	for i, word := range typed {
		child := slices.IndexFunc(command.Children, func(child *kong.Node) bool { return child.Name == word })
		switch {
		case i == 0 || word == "":
		case needsValue != nil:
			needsValue = nil
		case strings.HasPrefix(word, "-"):
			if flag := flagsOf(command)[word]; flag != nil && !flag.IsBool() {
				needsValue = flag
			}
		case child >= 0:
			command = command.Children[child]
		default:
			arguments++
		}
	}
	switch {
	case needsValue != nil:
		return needsValue.EnumSlice()
	case wantsFlag:
		return slices.Sorted(maps.Keys(flagsOf(command)))
	case arguments < len(command.Positional):
		return command.Positional[arguments].EnumSlice()
	}
	for _, child := range command.Children {
		if !child.Hidden && arguments == 0 {
			choices = append(choices, child.Name)
		}
	}
	return choices
}

// flagsOf returns the visible flags of a command and of those above it, under each of their spellings.
func flagsOf(command *kong.Node) map[string]*kong.Flag {
	flags := map[string]*kong.Flag{}
	for _, flag := range slices.Concat(command.AllFlags(true)...) {
		flags["--"+flag.Name] = flag
		if flag.Short != 0 {
			flags["-"+string(flag.Short)] = flag
		}
	}
	return flags
}
