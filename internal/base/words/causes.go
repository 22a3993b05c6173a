package words

import (
	"fmt"

	"github.com/joblake/joblake/schemas"
)

// Ending returns a state or an outcome with its exit: "failed, exit code 3".
func Ending(state string, exitCode, exitSignal schemas.Int) string {
	switch {
	case exitSignal.Valid():
		return Label(state) + ", signal " + exitSignal.String()
	case exitCode.Value() != 0:
		return Label(state) + ", exit code " + exitCode.String()
	default:
		return Label(state)
	}
}

// PostScript returns what a DAG node's POST script adds to the ending of its job, if it had one.
func PostScript(exit schemas.Int) string {
	switch {
	case !exit.Valid():
		return ""
	case exit.Value() == 0:
		return "; POST script succeeded"
	case exit.Value() < 0:
		return fmt.Sprintf("; POST script failed, signal %d", -exit.Value())
	default:
		return fmt.Sprintf("; POST script failed, exit code %d", exit.Value())
	}
}

// Hold explains a value of jobs.hold_code.
type Hold struct{ Why, Try string }

var (
	holdOutputFile = Hold{"cannot open its output", "Check that the folders of output and error exist and can be written to."}
	holdInputFile  = Hold{"cannot open its input", "Check that the file given as input exists and can be read."}
	holdOutOfTime  = Hold{"out of time", "Allow it more time."}
)

var holds = map[int64]Hold{
	1:  {"on request", ""},
	3:  {"by its own policy", "Check periodic_hold and on_exit_hold in the submit file."},
	4:  {"bad credentials", "Renew the credentials."},
	6:  {"cannot start the program", "Check that the executable exists on the host, may be executed, and has a right #! line."},
	7:  holdOutputFile,
	8:  holdInputFile,
	9:  holdOutputFile,
	10: holdInputFile,
	12: {"output transfer failed", "Check that the job makes each file of transfer_output_files, and that there is room for them."},
	13: {"input transfer failed", "Check the executable and each path or URL of transfer_input_files."},
	14: {"cannot enter its folder", "Check that initialdir exists."},
	15: {"submitted on hold", ""},
	16: {"input still being spooled", "Wait until the submission has sent its files."},
	21: {"by the host's policy", "Keep within the limit that the reason names."},
	22: {"cannot write its log", "Check that the folder of log exists and can be written to."},
	26: {"by the pool's policy", "Keep within the limit that the reason names."},
	32: {"input too large", "Transfer less, or raise max_transfer_input_mb."},
	33: {"output too large", "Transfer less, or raise max_transfer_output_mb."},
	34: {"over its request", "Ask for more of what the reason names, such as request_disk."},
	35: {"bad container image", "Check the name of the image."},
	46: holdOutOfTime,
	47: holdOutOfTime,
}

// ExplainHold says what a hold code means and what to do about it, as far as that is known.
func ExplainHold(code schemas.Int) Hold { return holds[code.Value()] }
