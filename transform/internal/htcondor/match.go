package htcondor

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// match is a host that was found for the job, on which the job has not started.
type match struct {
	seen         bool
	host         string
	inputRank    int // of its latest input transfer event, else 0
	disconnected bool
}

// noteMatch takes a 040, 021, 022 or 023.
func (r *replay) noteMatch(e *schemas.Event) {
	own := rank(e)
	if !r.match.seen && !r.beginsMatch(e, own) {
		return
	}
	if own == rankInputStarted && own <= r.match.inputRank {
		r.match = match{} // Nothing logged the end of the match before.
	}
	r.match.seen, r.match.disconnected = true, own == rankDisconnected
	r.match.nameHost(e.Host)
	if isInputRank(own) {
		r.match.inputRank = own
	}
}

// beginsMatch reports whether e, whose rank is own, is the first sign of a new match.
func (r *replay) beginsMatch(e *schemas.Event, own int) bool {
	switch {
	case r.over || r.job.State == schemas.Held:
		return false
	case r.open:
		// A shadow that is killed logs no end. Only input that goes to another host shows the next match.
		attempt := r.out.LastAttempt()
		return own == rankInputStarted && len(attempt.Hosts) == 1 && fold.Differ(e.Host, attempt.Hosts[0]) &&
			fold.LaterBy(e.EventTime, attempt.StartTime, fold.SameMomentSeconds)
	case r.ran && len(r.out.Attempts) == 0 && !r.job.SubmitTime.Valid() && !r.lastCloser.Valid():
		return false // The log begins in the middle of an attempt.
	case own == rankInputFinished:
		// A transfer that was cut short may be logged after the end of its match.
		return !fold.Within(e.EventTime, r.lastCloser, fold.SameMomentSeconds)
	default:
		return isInputRank(own) || own == rankRemoteError || own == rankDisconnected
	}
}

// nameHost keeps the first host that is named, but prefers a name to an address.
func (m *match) nameHost(host string) {
	if m.host == "" || host != "" && isAddress(m.host) {
		m.host = host
	}
}

func isAddress(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

// endMatch counts the match that a closer ends as a failed start.
func (r *replay) endMatch(e *schemas.Event) {
	ended := r.match
	ended.seen = ended.seen || r.isTurnedAway(e)
	r.match, r.input = match{}, inputTransfer{}
	r.lastCloser, r.lastCloserCode = e.EventTime, e.EventCode
	// CPU time shows that the job did start, and that the log lacks its 001.
	if !ended.seen || e.EventCode == codeAborted || showsRun(e) {
		return
	}
	r.failedStarts++
	ended.nameHost(blamedHost(e))
	if ended.host != "" {
		r.job.FailedStartHosts = append(r.job.FailedStartHosts, ended.host)
	}
}

// isTurnedAway reports whether a closer alone shows a match: it blames a host, and the job was waiting.
func (r *replay) isTurnedAway(e *schemas.Event) bool {
	if r.job.State != schemas.Pending || blamedHost(e) == "" {
		return false
	}
	if attempt := r.out.LastAttempt(); attempt != nil && !fold.LaterBy(e.EventTime, attempt.EndTime, sameEndSeconds) {
		return false
	}
	// A hold may repeat the words of the shadow's exception just before it.
	return e.EventCode == r.lastCloserCode || !fold.Within(e.EventTime, r.lastCloser, sameEndSeconds)
}

// blamedHost returns the host of a 024, or of "Error from slot1@host: …".
func blamedHost(e *schemas.Event) string {
	rest, isError := strings.CutPrefix(e.Reason, "Error from ")
	slot, _, found := strings.Cut(strings.TrimPrefix(rest, "starter on "), ": ")
	if e.Host != "" || !isError || !found || strings.Contains(slot, " ") {
		return e.Host
	}
	return hostOfSlot(slot)
}

func hostOfSlot(slot string) string { return slot[strings.LastIndexByte(slot, '@')+1:] }

// blame names the host that an attempt lost contact with, spelled as in its hosts.
func blame(attempt *schemas.Attempt, e *schemas.Event) {
	host := blamedHost(e)
	if attempt.Outcome != schemas.LostContact || host == "" || limitPassed(e.HoldCode, e.Reason) != noLimit {
		return
	}
	at := slices.IndexFunc(attempt.Hosts, func(own string) bool { return strings.EqualFold(own, host) })
	if at >= 0 || len(attempt.Hosts) == 1 {
		host = attempt.Hosts[max(at, 0)]
	}
	attempt.FailedHost = cmp.Or(attempt.FailedHost, host)
}
