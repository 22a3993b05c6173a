package accounting

import (
	"fmt"
	"strings"
	"testing"

	"github.com/joblake/joblake/schemas"
)

func TestDuration(t *testing.T) {
	for text, want := range map[string]string{
		"90": "90", "1.5": "1.5", "02:03": "123", "100:00:01": "360001", "19:23:4": "69784",
		"": "NULL", "1:": "NULL", "1:2:3:4": "NULL", "-342359:-42:-21": "NULL", "INFINITY": "NULL",
	} {
		if got := Duration(text).String(); got != want {
			t.Errorf("%q is %s seconds, want %s", text, got, want)
		}
	}
}

func TestEachOfManyHostsIsListedOnce(t *testing.T) {
	var hosts Hosts
	var want []string
	for i := range 100 {
		hosts.Add(fmt.Sprint("kelp", i%40))
		if i < 40 {
			want = append(want, fmt.Sprint("kelp", i))
		}
	}
	var event schemas.Event
	hosts.Store(&event)
	if event.Host != strings.Join(want, ",") || event.AllocNodes.Value() != 40 {
		t.Errorf("%s nodes: %s", event.AllocNodes, event.Host)
	}
}
