package report

import (
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/load"
)

// clustersOf returns those that a group's page is about.
func (r *Report) clustersOf(group string) []string {
	if r.each != nil && r.each.Name == "cluster" {
		return []string{group}
	}
	return r.Clusters
}

func (r *Report) clusterNames() (names []string) {
	for _, name := range r.Clusters {
		names = append(names, r.withoutUserNames(name))
	}
	return names
}

// heading takes the phrases that say whose page it is. Without any, it is the clusters'.
func (r *Report) heading(subject, ofClusters []string) content {
	var dateline []string
	clusters := text(strings.Join(r.clusterNames(), ", ")).Text
	clusters = words.Plural(len(r.Clusters), "cluster ", "clusters ") + clusters
	switch {
	case slices.Equal(r.Clusters, []string{load.DefaultCluster}), len(ofClusters) < len(r.Clusters):
	case len(subject) == 0 && len(r.Clusters) == 1:
		subject = []string{clusters}
	case len(r.Clusters) == len(r.All):
		dateline = append(dateline, clusters)
	}
	if len(subject) == 0 {
		subject = []string{"cluster usage"}
	}
	if logged := r.loggedPart(r.Period.Days); logged != r.Period.Days {
		dateline = append(dateline, "the logs cover only "+periodName(logged))
	}
	dateline = append(dateline, r.logEdges(ofClusters, r.Period.Days)...)
	dateline = append(dateline, "days begin at midnight "+r.Period.Zone.String())
	return content{
		Subject: sentence(strings.Join(subject, ", ")), Period: periodName(r.Period.Days), Dateline: sentence(strings.Join(dateline, " · ")),
	}
}

// nounOf returns a field's name as words, such as "user", "cost centre" or "GPU type".
func nounOf(field *query.Field) string {
	words := strings.Split(strings.TrimSuffix(field.Name, "_name"), "_")
	for i, word := range words {
		if slices.Contains([]string{"pi", "qos", "cpu", "gpu", "dag"}, word) {
			words[i] = strings.ToUpper(word)
		}
	}
	return strings.Join(words, " ")
}

// conditions also has one for --cluster.
func (r *Report) conditions() []query.Condition {
	if len(r.Clusters) == len(r.All) {
		return r.Where
	}
	return append(slices.Clip(r.Where), query.Condition{Name: "cluster", Values: r.Clusters})
}

// filters describes the part of the lake that the pages cover, as in "account bio".
func (r *Report) filters() (phrases []string) {
	fields := r.JobFields()
	for _, condition := range r.conditions() {
		field := fields.Find(condition.Name)
		name := nounOf(field)
		if r.NoNames && isName(field) {
			phrases = append(phrases, "jobs chosen by "+name)
			continue
		}
		if condition.Operator != "" {
			name += " " + condition.Operator
		}
		phrases = append(phrases, name+" "+text(r.withoutUserNames(strings.Join(condition.Values, ", "))).Text)
	}
	return phrases
}
