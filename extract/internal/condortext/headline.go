package condortext

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/condorevent"
)

// readHeadline turns the text after an event's time into attributes. It is false
// for wording that it does not know.
func (b *body) readHeadline(text string) bool {
	switch b.code {
	case condorevent.Submit:
		return b.setAfter("SubmitHost", text, "Job submitted from host:")
	case condorevent.ClusterSubmit:
		return b.setAfter("SubmitHost", text, "Cluster submitted from host:")
	case condorevent.Execute:
		return b.setAfter("ExecuteHost", text, "Job executing on host:")
	case condorevent.ImageSize:
		size, ok := strings.CutPrefix(text, "Image size of job updated:")
		if ok {
			b.Keep("Size", skipBlanks(size))
		}
		return ok
	case condorevent.Reconnected:
		return b.setAfter("StartdName", text, "Job reconnected to")
	case condorevent.Evicted:
		codes, ok := strings.CutPrefix(text, "Job was evicted.")
		return ok && (codes == "" || b.readCodes(skipBlanks(codes), "ReasonCode", "ReasonSubCode"))
	case condorevent.ExecutableError:
		return b.readExecutableError(text)
	case condorevent.Generic:
		b.Set("Info", text)
		return true
	case condorevent.NodeExecute, condorevent.NodeTerminated:
		return b.readNode(text)
	case condorevent.RemoteError:
		return b.readRemoteError(text)
	case condorevent.AttributeUpdate:
		return b.readAttributeUpdate(text)
	case condorevent.FileTransfer:
		kind := transferType(text)
		b.Set("Type", kind)
		return kind != ""
	}
	return isCaption(text)
}

// isCaption reports whether text says no more than its event's code does.
func isCaption(text string) bool {
	switch text {
	case "Job terminated.", "Job was checkpointed.", "Shadow exception!", "Job was aborted.", "Job was aborted by the user.",
		"Job was suspended.", "Job was unsuspended.", "Job was held.", "Job was released.", "POST Script terminated.",
		"Job disconnected, attempting to reconnect", "Job reconnection failed", "Job ad information event triggered.",
		"PRE script return value is PRE_SKIP value", "Cluster removed":
		return true
	}
	return false
}

func transferType(text string) string {
	switch text {
	case "Entered queue to transfer input files":
		return "1"
	case "Started transferring input files":
		return "2"
	case "Finished transferring input files":
		return "3"
	case "Entered queue to transfer output files":
		return "4"
	case "Started transferring output files":
		return "5"
	case "Finished transferring output files":
		return "6"
	}
	return ""
}

// readExecutableError reads "(0) Job file not executable."
func (b *body) readExecutableError(text string) bool {
	word, reason := cutWord(text)
	kind, ok := between(word, "(", ")")
	if ok {
		b.Set("ExecuteErrorType", kind)
		b.Set("Reason", reason)
	}
	return ok
}

// readNode reads "Node 1 executing on host: <…>" and "Node 1 terminated."
func (b *body) readNode(text string) bool {
	text, ok := strings.CutPrefix(text, "Node ")
	if !ok {
		return false
	}
	node, rest := cutWord(text)
	b.Set("Node", node)
	return rest == "terminated." || b.setAfter("ExecuteHost", rest, "executing on host:")
}

// readRemoteError reads "Error from starter on slot1@host:".
func (b *body) readRemoteError(text string) bool {
	severity, rest := cutWord(text)
	rest, ok := between(rest, "from ", ":")
	daemon, host, hasHost := strings.Cut(rest, " on ")
	if !ok || !hasHost {
		return false
	}
	b.Set("Daemon", daemon)
	b.Set("ExecuteHost", host)
	if severity != "Error" {
		b.Set("CriticalError", "0")
	}
	return true
}

// readAttributeUpdate reads "Changing job attribute A from X to Y" and
// "Setting job attribute A to Y".
func (b *body) readAttributeUpdate(text string) bool {
	_, change, _ := strings.Cut(text, " job attribute ")
	name, values := cutWord(change)
	before, after, ok := strings.Cut(" "+values, " to ")
	if !ok || strings.Contains(after, " to ") {
		return false
	}
	b.Set("Attribute", name)
	b.Set("PriorValue", strings.TrimPrefix(before, " from "))
	b.Set("Value", after)
	return true
}
