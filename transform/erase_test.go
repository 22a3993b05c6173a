package transform

import (
	"reflect"
	"testing"

	"github.com/joblake/joblake/transform/internal/notation"
)

func TestErase(t *testing.T) {
	for _, c := range []struct{ name, stored, want string }{
		{"text goes, and what is billed stays", "job_name=thesis work_dir=/home/ann account=phys cpu=5", "account=phys cpu=5"},
		{"a uid", "user=5001", "user=forgotten-1"},
		{"a name and its own pseudonym do not disagree",
			"user=forgotten-1 conflicts=user_name=forgotten-1 doubts=sources_disagree", "user=forgotten-1"},
		{"other conflicts stay",
			"user=forgotten-1 conflicts=account=chem,user_name=forgotten-1 doubts=sources_disagree",
			"user=forgotten-1 conflicts=account=chem doubts=sources_disagree"},
	} {
		got := notation.Event("sacct 7 0 COMPLETED " + c.stored)
		Erase(got, "forgotten-1")
		if want := notation.Event("sacct 7 0 COMPLETED " + c.want); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
}
