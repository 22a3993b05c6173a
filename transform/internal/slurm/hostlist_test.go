package slurm

import (
	"errors"
	"strings"
	"testing"
)

func TestExpandHosts(t *testing.T) {
	for list, want := range map[string]string{
		"cn01":                    "cn01",
		"cn[01-03],a[1-2]b[1-2]":  "cn01 cn02 cn03 a1b1 a1b2 a2b1 a2b2",
		"n[9-11,007]-ib,login,,x": "n9-ib n10-ib n11-ib n007-ib login x",
	} {
		if hosts, err := ExpandHosts(list); err != nil || strings.Join(hosts, " ") != want {
			t.Errorf("ExpandHosts(%q) = %q, %v; want %s", list, hosts, err, want)
		}
	}
	if hosts, err := ExpandHosts("n[1-131072]"); err != nil || len(hosts) != 131072 {
		t.Errorf("a list at the limit gives %d hosts, %v", len(hosts), err)
	}
}

func TestExpandHostsRefuses(t *testing.T) {
	for list, want := range map[string]error{
		"n[0-131072]": errTooManyHosts, "n[1-131072],x": errTooManyHosts,
		strings.Repeat("n[1-999999999999]", 9):   errTooManyHosts,
		strings.Repeat("n", 1<<16) + "[1-10000]": errTooManyHosts,
		"cn[01-":                                 errHostList, "cn]": errHostList, "cn[]": errHostList, "cn[3-1]": errHostList, ",": errHostList,
	} {
		if hosts, err := ExpandHosts(list); hosts != nil || !errors.Is(err, want) {
			t.Errorf("ExpandHosts(%.40q) gives %d hosts, %v; want %v", list, len(hosts), err, want)
		}
	}
}

func FuzzExpandHosts(f *testing.F) {
	f.Add("cn[01-03],a[1-2]b[1,5]")
	f.Fuzz(func(t *testing.T, list string) {
		if hosts, err := ExpandHosts(list); len(hosts) > maxHosts || err != nil && hosts != nil {
			t.Errorf("got %d hosts and %v", len(hosts), err)
		}
	})
}
