package extract

import (
	"context"
	"errors"

	"github.com/joblake/joblake/extract/internal/feed"
)

// A job's output may hold several formats, such as the scontrol record of a prologue and the
// sacct table of an epilogue. To find where each starts costs a survey, a pass of its own. So a
// log is taken to have one format until its parser goes past a line that may open another.

// knownSections returns which format reads which part of the log, as far as that is known.
func (l *Log) knownSections() []feed.Section {
	if l.sections == nil {
		return []feed.Section{{Format: l.format, Head: l.options.Head}}
	}
	return l.sections
}

func (l *Log) newSurvey() *feed.Survey {
	survey := &feed.Survey{Formats: detector, Options: l.options}
	if !l.startsLate {
		survey.First = l.format
	}
	return survey
}

func (l *Log) survey(ctx context.Context) (err error) {
	l.sections, err = l.newSurvey().Sections(ctx, l.text, feed.WholeLog)
	if err == nil {
		l.sections = l.knownSections()
	}
	return err
}

// surveyIfLate finds where the first record is, if the head has none.
func (l *Log) surveyIfLate(ctx context.Context) error {
	if l.startsLate && l.sections == nil {
		return l.survey(ctx)
	}
	return nil
}

// surveyAfter returns [ErrParseAgain] if another format may be why a pass ended with
// passErr, and otherwise passErr. A parser may fail on text that is not its own.
func (l *Log) surveyAfter(ctx context.Context, passErr error) error {
	if !errors.Is(passErr, feed.ErrOtherFormat) {
		if found, _ := l.newSurvey().HasOtherOpening(ctx, l.text, feed.WholeLog); !found {
			return passErr
		}
	}
	if err := l.survey(ctx); err != nil {
		return err
	}
	return ErrParseAgain
}
