// Package condorxml reads HTCondor's event log in its XML form.
package condorxml

import (
	"github.com/joblake/joblake/extract/internal/classad"
	"github.com/joblake/joblake/extract/internal/condorevent"
)

// Format is a series of <c> elements, one for each event.
var Format = condorevent.AdFormat("htcondor-xml", func() classad.Reader { return new(classad.XMLReader) })
