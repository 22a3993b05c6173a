// Package condorjson reads HTCondor's event log in its JSON form.
package condorjson

import (
	"github.com/joblake/joblake/extract/internal/classad"
	"github.com/joblake/joblake/extract/internal/condorevent"
)

// Format is a series of objects, one for each event.
var Format = condorevent.AdFormat("htcondor-json", func() classad.Reader { return new(classad.JSONReader) })
