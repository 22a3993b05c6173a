package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// The first eight rows are what sacctmgr -P show assoc gave on Slurm 26.05, with these columns.
// The others add a sub-account, and a second cluster with the same account.
const associations = `ID|Cluster|Account|User|ParentName|GrpTRESMins
1|prairie|root|||
2|prairie|root|root||
4|prairie|bio||root|
5|prairie|bio|carol||
8|prairie|bio|dave||
3|prairie|physics||root|billing=600000
6|prairie|physics|carol||
7|prairie|physics|dave||
9|prairie|phys||physics|
2|tundra|bio||root|
`

// fakeSacctmgr prints Account and ParentName, if that is what it is asked for.
const fakeSacctmgr = `sacctmgr() { [ "$*" = "-nP show assoc format=Account,ParentName" ] && tail -n +2 assoc.txt | cut -d'|' -f3,5; }` + "\n"

func TestTheManualsLineMakesGroupsFromSlurmsAccounts(t *testing.T) {
	c, dir := newCentre(t), t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "assoc.txt"), []byte(associations), 0o600); err != nil {
		t.Fatal(err)
	}
	line := regexp.MustCompile("(?m)^sacctmgr -nP show assoc[^`]*").FindString(readFile(t, "../../docs/billing.md"))
	shell := exec.CommandContext(t.Context(), "sh", "-c", fakeSacctmgr+line)
	shell.Dir = dir
	if output, err := shell.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	c.wantColumns("usage --by account,department --site "+dir, "account department", "bio bio", "dov_x -", "phys physics")
}
