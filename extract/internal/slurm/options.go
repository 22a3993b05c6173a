package slurm

import (
	"path"
	"slices"
	"strings"
)

// switches are the options of sbatch, salloc and srun that never take the next word as their value.
var switches = strings.Fields(`-E -H -I -K -O -Q -W -X -Z -k -l -s -u -v
	--async --bcast --bell --compress --consolidate-segments --contiguous --disable-status --exact --exclusive
	--external --external-launcher --get-user-env --hold --ignore-pbs --immediate --interactive --kill-command
	--kill-on-bad-exit --label --multi-prog --nice --no-allocate --no-bell --no-kill --no-requeue --no-shell
	--oom-kill-step --overcommit --overlap --oversubscribe --parsable --preserve-env --propagate --pty --quiet
	--quit-on-interrupt --reboot --requeue --resv-ports --send-libs --spread-job --spread-segments --stepmgr
	--unbuffered --use-min-nodes --verbose --wait --wait-for-children --whole --x11`)

// textOptions are those whose value may have several words.
var textOptions = strings.Fields(`-J --job-name --comment --extra --export --bb -C --constraint --prefer`)

// optionsAskForGPUs reports whether a command line of sbatch, salloc or srun may ask for
// GPUs. The options after the name of its script are the script's own, and do not count.
//
// Slurm keeps the line without its quotes, so "--wrap fit --gpus 2" may be a command of one
// word or of three. Such an option counts, since GPU time is then unknown rather than 0.
func optionsAskForGPUs(command string) bool {
	if !strings.Contains(command, "gpu") && !strings.Contains(command, " -G") {
		return false
	}
	words := strings.Fields(command)
	if program := path.Base(words[0]); program != "sbatch" && program != "salloc" && program != "srun" {
		return false
	}
	isWrap := func(word string) bool { return word == "--wrap" || strings.HasPrefix(word, "--wrap=") }
	hasScript := !slices.ContainsFunc(words, isWrap)
	var afterScript, inText bool
	for words = words[1:]; len(words) > 0; {
		switch word := words[0]; {
		case word == ":":
			// The options of the next part of a heterogeneous job follow.
			afterScript, words = false, words[1:]
		case afterScript:
			words = words[1:]
		case len(word) > 1 && word[0] == '-':
			var option, value string
			option, value, words = cutOption(words)
			if asksForGPUs(option, value) {
				return true
			}
			inText = slices.Contains(textOptions, option)
		default:
			// A number is the value of srun's --wait, which in sbatch is a switch.
			afterScript = hasScript && !IsNumber(word) && (!inText || strings.ContainsAny(word, "./"))
			words = words[1:]
		}
	}
	return false
}

// cutOption reads --name=value, --name value, -Xvalue or -X value.
func cutOption(words []string) (option, value string, rest []string) {
	option, value, _ = strings.Cut(words[0], "=")
	if !strings.HasPrefix(option, "--") {
		option, value = words[0][:2], words[0][2:]
	}
	rest = words[1:]
	if value == "" && len(rest) > 0 && rest[0][0] != '-' && !slices.Contains(switches, option) {
		return option, rest[0], rest[1:]
	}
	return option, value, rest
}

// asksForGPUs goes by the start of an option's name, which may be cut short: --gpus-per-n.
func asksForGPUs(option, value string) bool {
	switch {
	case option == "--gres", strings.HasPrefix(option, "--tres-per-"):
		return gpusIn(value).Valid()
	case option == "-G", strings.HasPrefix(option, "--gpus"), strings.HasPrefix(option, "--ntasks-per-g"):
		return gpusIn("gpu:" + value).Valid()
	}
	return false
}
