package condorevent

import (
	"fmt"

	"github.com/joblake/joblake/schemas"
)

// Code is HTCondor's number for a kind of event.
type Code int

// The codes that have a type or fields of their own.
const (
	Submit          Code = 0
	Execute         Code = 1
	ExecutableError Code = 2
	Checkpointed    Code = 3
	Evicted         Code = 4
	Terminated      Code = 5
	ImageSize       Code = 6
	ShadowException Code = 7
	Generic         Code = 8
	Aborted         Code = 9
	suspended       Code = 10
	unsuspended     Code = 11
	Held            Code = 12
	Released        Code = 13
	NodeExecute     Code = 14
	NodeTerminated  Code = 15
	PostScript      Code = 16
	globusFailed    Code = 18
	RemoteError     Code = 21
	Disconnected    Code = 22
	Reconnected     Code = 23
	ReconnectFailed Code = 24
	adInformation   Code = 28
	AttributeUpdate Code = 33
	PreSkip         Code = 34
	ClusterSubmit   Code = 35
	ClusterRemove   Code = 36
	FactoryPaused   Code = 37
	FactoryResumed  Code = 38
	FileTransfer    Code = 40
	DataflowSkipped Code = 46

	maxCode Code = 999
)

type meaning struct{ eventType, state string }

var meanings = [...]meaning{
	Submit:          {schemas.TypeSubmit, schemas.Pending},
	Execute:         {schemas.TypeStart, schemas.Running},
	ExecutableError: {schemas.TypeError, ""},
	Checkpointed:    {schemas.TypeCheckpoint, ""},
	Evicted:         {schemas.TypeEvict, schemas.Pending},
	Terminated:      {schemas.TypeEnd, schemas.Unknown},
	ImageSize:       {schemas.TypeUsage, ""},
	ShadowException: {schemas.TypeError, schemas.Pending},
	Aborted:         {schemas.TypeCancel, schemas.Cancelled},
	suspended:       {schemas.TypeSuspend, schemas.Suspended},
	unsuspended:     {schemas.TypeResume, schemas.Running},
	Held:            {schemas.TypeHold, schemas.Held},
	Released:        {schemas.TypeRelease, schemas.Pending},
	globusFailed:    {schemas.TypeError, ""},
	RemoteError:     {schemas.TypeError, ""},
	Disconnected:    {schemas.TypeDisconnect, ""},
	Reconnected:     {schemas.TypeReconnect, ""},
	ReconnectFailed: {schemas.TypeReconnectFailed, schemas.Pending},
	FileTransfer:    {schemas.TypeTransfer, ""},
}

func (c Code) meaning() meaning {
	if int(c) < len(meanings) && meanings[c].eventType != "" {
		return meanings[c]
	}
	return meaning{eventType: schemas.TypeOther}
}

var codeTexts = func() (texts [maxCode + 1]string) {
	for code := range texts {
		texts[code] = fmt.Sprintf("%03d", code)
	}
	return texts
}()

// transferSubtypes is indexed by the Type of a transfer event.
var transferSubtypes = [...]string{
	1: schemas.SubtypeInputQueued, schemas.SubtypeInputStarted, schemas.SubtypeInputFinished,
	schemas.SubtypeOutputQueued, schemas.SubtypeOutputStarted, schemas.SubtypeOutputFinished,
}
