package schemas

import "strings"

// Privacy says how much a column of events, attempts or jobs tells of people.
type Privacy int

const (
	// Private is free text, such as a path, a command or a reason.
	Private Privacy = iota
	// OwnName is a name that a job's owner chose, or that of a person who dealt with the job.
	OwnName
	// SharedName is a name by which jobs are grouped and billed, such as a user, an account or a host.
	SharedName
	// Public is a number, a time, an id or a word of a vocabulary.
	Public
)

// textPrivacy lists the columns of text that are not private.
var textPrivacy = func() map[string]Privacy {
	listed := map[string]Privacy{}
	for privacy, names := range map[Privacy]string{
		OwnName: "job_name dag_node cancelled_by",
		SharedName: `user_name group_name account reservation wckey grid_site
			submit_host host hosts failed_host failed_start_hosts`,
		Public: `cluster slurm_cluster scheduler job_key job_id raw_job_id parent_job_id task_id step_id dag_id
			queue qos gpu_type record_kind event_type event_code event_subtype state native_state outcome
			findings doubts time_readings copy_times source_year_from`,
	} {
		for name := range strings.FieldsSeq(names) {
			listed[name] = privacy
		}
	}
	return listed
}()

// Privacy returns how much the column tells of people. A new column of text is
// private until it is listed here.
func (c Column) Privacy() Privacy {
	if c.Type == TextType || c.Type == ListType || c.Type == MapType {
		return textPrivacy[c.Name]
	}
	return Public
}

// The user_name of a forgotten user begins with PseudonymPrefix. If the logs knew
// that user only by a number, it begins with UIDPseudonymPrefix.
const (
	PseudonymPrefix    = "forgotten-"
	UIDPseudonymPrefix = PseudonymPrefix + "uid-"
)

// IsPseudonym reports whether a user_name stands for a forgotten user.
func IsPseudonym(userName string) bool { return strings.HasPrefix(userName, PseudonymPrefix) }
