package report

import (
	"fmt"
	"slices"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
)

// suspectHosts leaves out those on which jobs merely failed, as they did elsewhere.
func (p *page) suspectHosts() []*query.Place {
	return slices.DeleteFunc(p.current.hosts.Failing(), func(host *query.Place) bool {
		return !host.StandsOut && host.HostFaults+host.FailedStarts == 0
	})
}

func (p *page) hostTable() *table {
	if p.NoNames {
		return nil
	}
	hosts := p.suspectHosts()
	t := &table{
		ID: "hosts", Title: "Hosts to look at", names: 1,
		Note: topOf(len(hosts), "A host stands out if the same users' jobs failed so much less on other hosts, on the same days, "+
			"that this can hardly be chance. Host faults are node failures and lost contact. A failed start ended before the job ran."),
		headings: []string{"Host", "Host faults", "Failed starts", "Failures", "Attempts", "Failure rate", "Users affected", "Stands out"},
	}
	for _, host := range hosts[:min(len(hosts), rankedRows)] {
		users, standsOut := text(""), text("no")
		if len(host.UsersAffected) > 0 {
			users = count(int64(len(host.UsersAffected)))
		}
		if host.StandsOut {
			standsOut = cell{Text: "yes", IsBad: true}
		}
		t.rows = append(t.rows, []cell{
			p.label(named{host.Cluster, host.Name}), count(host.HostFaults), count(host.FailedStarts),
			count(host.Failures), count(host.Attempts), percent(share(host.Failures, host.Attempts)), users, standsOut,
		})
	}
	return t
}

func (p *page) hostFinding() *finding {
	hosts := p.current.hosts.Outliers()
	if len(hosts) == 0 {
		return nil
	}
	f := &finding{Figure: words.Comma(len(hosts)), Unit: words.Plural(len(hosts), "host", "hosts"), Colour: bad}
	worst, name, which := hosts[0], "the worst", words.Count(len(hosts), "host")
	if !p.NoNames {
		name = p.label(named{worst.Cluster, worst.Name}).Text
		which = words.Plural(len(hosts), "host "+name, which)
	}
	f.Says = fmt.Sprintf("Jobs fail on %s more than chance explains.", which)
	f.Detail = fmt.Sprintf("On %s, %s of starts failed, against %s of the same users' starts elsewhere.", name,
		percent(share(worst.Compared.Failures, worst.Compared.Starts)).Text, percent(worst.RateElsewhere()).Text)
	return f
}
