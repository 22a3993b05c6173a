package sacct

import (
	"strings"
	"testing"

	"github.com/joblake/joblake/extract/internal/formattest"
)

type row = formattest.Row

// The samples are the output of Slurm 22.05.
var samplePaths = []string{"testdata/parsable.txt", "testdata/fixed.txt", "testdata/xdmod.txt"}

func TestSamples(t *testing.T) { formattest.Samples(t, Format, samplePaths...) }

func BenchmarkParse(b *testing.B) {
	formattest.Benchmark(b, Format, formattest.File(b, samplePaths[0]))
}

func TestLayouts(t *testing.T) { formattest.Cases(t, Format, layoutCases) }
func TestMisfits(t *testing.T) { formattest.Cases(t, Format, misfitCases) }
func TestValues(t *testing.T)  { formattest.Cases(t, Format, valueCases) }

func FuzzParse(f *testing.F) { formattest.FuzzCases(f, Format, layoutCases, misfitCases, valueCases) }

func TestCheckColumns(t *testing.T) {
	for names, want := range map[string]string{
		"jobid%20,STATE,elig,end": "", "jobid,state": "Submit", "user,end": "JobID", "jobid,end,colour": "colour", "-,jobid,-,end": "",
	} {
		err := CheckColumns(strings.Split(names, ","))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error is %v, want %q", names, err, want)
		}
	}
}

// lines joins lines into a dump, in which @0 and @1 stand for two times.
func lines(lines ...string) string {
	return strings.NewReplacer("@0", "2024-03-04T09:05:00", "@1", "2024-03-04T09:15:00").Replace(strings.Join(lines, "\n") + "\n")
}

const (
	header = "JobID|JobName|User|State|Start|End"
	plain  = "7|fit|ann|COMPLETED|@0|@1"
	xdmod  = "7|7|lagoon|tide|%sreef|sea|510|ann|5101|@0|@0|@0|@1|00:10:00|0:0|COMPLETED|1|4|4|2Gc|%s02:00:00|kelp01|a|b"
)

func xdmodRow(qos, lists string) string {
	return strings.Replace(strings.Replace(xdmod, "%s", qos, 1), "%s", lists, 1)
}

var plainRow = row{"job_id": "7", "job_name": "fit", "user_name": "ann", "end_time": "2024-03-04T09:15:00Z"}

var layoutCases = map[string]formattest.Case{
	"appended dumps": {
		Text: lines("March", header, plain, plain, "", "Mon Mar  4 10:00:00 UTC 2024",
			"end@#@USER@#@jobname@#@jobidraw@#@", "@1@#@ann@#@fit@#@7@#@", "@1@#@ann@#@fit@#@7@#@", "2 jobs", header, plain),
		Events: []row{plainRow, plainRow, plainRow, plainRow, plainRow},
	},
	"reservation and key": {
		Text:   lines("JobID|End|Reservation|WCKey", "7|@1|spring|*coral"),
		Events: []row{{"reservation": "spring", "wckey": "coral"}},
	},
	"tabs":   {Text: lines("User\tJobID\tEnd\tMaxRSS", "\t7.0\t@1\t"), Events: []row{{"step_id": "0"}}},
	"blanks": {Text: lines("JobID State End NodeList", "7 CANCELLED by 5 @1 None assigned"), Events: []row{{"state": "cancelled"}}},
	"padded": {Text: lines("JobID | JobName | User | End", "7 | fit | ann | @1"), Events: []row{plainRow}},
	"saved as CSV": {
		Text:   lines("Jobs of March;;;", ";;;", "JobID;JobName;End;AllocTRES", `7;"a;""b""`, `c";@1;cpu=2,node=1`, ";;;", "8;x;@1;"),
		Events: []row{{"job_name": "a;\"b\"\nc", "alloc_cpus": "2"}, {"job_id": "8"}},
	},
	"every field quoted":    {Text: lines(`"JobID","JobName","User","End"`, `"7","fit","ann","@1"`), Events: []row{plainRow}},
	"quotes of sacct's own": {Text: lines("JobID|Comment|End", `7|"a"|@1`), Events: []row{{"attrs.Comment": `"a"`}}},
	"commas in lists": {
		Text:   lines("JobID,JobName,State,NodeList,AllocTRES,End", "7,a,b,FAILED,n[1,3],m2,cpu=2,node=3,@1"),
		Events: []row{{"job_name": "a,b", "host": "n[1,3],m2", "alloc_nodes": "3"}},
	},
	"commas in two lists": {Text: lines("JobID,End,ReqTRES,AllocTRES", "7,@1,cpu=1,node=1,cpu=1,node=1"), Error: "delimiter"},
	"colons":              {Text: lines("JobID:User:End", "7:ann:@1"), Error: "delimiter"},
	"no time":             {Text: lines("JobID|JobName|State", "7|fit|FAILED"), Error: "Submit, Start and End"},
	"no id":               {Text: lines("User|State|End", "ann|FAILED|@1"), Error: "JobID"},
	"another table":       {Text: lines("JobID,Score,Loss", "7,1,2"), Error: formattest.ErrNotDetected.Error()},
	"fixed width": {
		Text: lines(
			"JobID           JobName      State                 End   NodeList",
			"------------ ---------- ---------- ------------------- ----------",
			"1234567_12   long_name+ OUT_OF_ME+ @1 kelp[01-0+",
			"1234567.bat+      batch CANCELLED+ @1",
			"1234568             a", "b CANCELLED+ @1 None assi+",
			"1234567_123+        fit     FAILED @1     kelp01",
			"1234569             fit     FAILED 2024-03-"),
		Events: []row{
			{"job_name": "NULL", "attrs.JobName": "long_name+", "state": "out_of_memory", "host": "NULL"},
			{"step_id": "batch", "event_code": "CANCELLED"},
			{"job_name": "a\nb", "elapsed_seconds": "0"},
		},
		Rejects: []string{"cut short", "no time"},
	},
	"fixed width, with the id further right": {
		Text: lines("     User JobID           JobName                 End", "--------- ------------ ---------- -------------------",
			"      ann 7             two", "lines @1", "          7.batch           batch @1", "2 rows"),
		Events: []row{{"job_name": "two\nlines", "user_name": "ann"}, {"step_id": "batch"}},
	},
	"fixed width, with values wider than their columns": {
		Text: lines(
			"JobID           Elapsed    CPUTime    UID                 End      NCPUS",
			"------------ ---------- ---------- ------ ------------------- ----------",
			"7            12-03:04:05 776-04:21:20 1200345 @1         64",
			"8            1-03:04:05 72-04:21:20   5001 @1         64",
			"9            1-03:04:05x 72-04:21:20   5001 @1         64"),
		Events: []row{
			{"elapsed_seconds": "1047845", "attrs.CPUTime": "776-04:21:20", "attrs.UID": "1200345", "alloc_cpus": "64"},
			{"elapsed_seconds": "97445", "end_time": "2024-03-04T09:15:00Z", "alloc_cpus": "64"},
		},
		Rejects: []string{"does not fit"},
	},
	"fixed width without a header": {
		SacctColumns: strings.Split("jobid,jobname,ncpus,maxrss,end,state", ","),
		Text: lines("first try",
			"6201             my fit          4            @1  COMPLETED ",
			"6201.batch        batch          4    512000K @1  COMPLETED ",
			"2 more, since 10:30", "3 failed",
			"6202         long_name+          8            @1 CANCELLED+ ",
			"6203                fit    8            @1    TIMEOUT "),
		Events: []row{
			{"job_name": "my fit", "alloc_cpus": "4"}, {"max_rss_bytes": "524288000"}, {"state": "cancelled", "job_name": "NULL"},
		},
		Rejects: []string{"does not fit"},
	},
	"fixed width without a header, in the user's widths": {
		SacctColumns: strings.Split("User,JobID%20,-,jobname%-14,End", ","),
		Text: lines(
			"      ann                    7       reef a_longer_name  @1 ",
			"                       7.batch       reef batch          @1 "),
		Events: []row{{"user_name": "ann", "job_name": "a_longer_name", "account": "NULL"}, {"step_id": "batch"}},
	},
	"fixed width without a header, in other widths": {
		SacctColumns: strings.Split("jobid,state,exitcode,end", ","),
		Text:         lines("7                     COMPLETED      0:0 @1 "), Error: "jobname%30",
	},
	"a second table without ids or times": {
		Text: lines(
			"JobID             State                 End", "------------ ---------- -------------------", "7             COMPLETED @1",
			"", "     NCPUS    Elapsed      State", "---------- ---------- ----------", "        16   00:10:00  COMPLETED",
			"8             COMPLETED @1", "9             COMPLETED @1 torn",
			header, plain, "NCPUS|JobName|User|State|Elapsed|MaxRSS", "16|fit|ann|COMPLETED|00:10:00|", plain),
		Events:  []row{{"job_id": "7"}, {"job_id": "8"}, plainRow, plainRow},
		Rejects: []string{"does not fit"},
	},
	"a first table without ids or times": {
		Text: lines("JobName|State|Elapsed", "fit|COMPLETED|00:10:00", header, plain), Events: []row{plainRow},
	},
	"only a table without ids or times": {Text: lines("MaxRSS|AveCPU", "4K|00:10:00"), Error: formattest.ErrNotDetected.Error()},
	"Open XDMoD's layouts, which are UTC": {
		Zone: "Asia/Tokyo",
		Text: lines(xdmodRow("high|", "cpu=4|cpu=8|"), xdmodRow("", "gpu:1|cpu=4|cpu=8|"), xdmodRow("", "cpu=4|cpu=8|"),
			xdmodRow("", "|cpu=6|"), xdmodRow("", "")),
		Events: []row{
			{"qos": "high", "alloc_cpus": "8", "job_name": "a|b", "end_time": "2024-03-04T09:15:00Z"},
			{"attrs.ReqGRES": "gpu:1", "alloc_cpus": "8", "account": "reef"},
			{"request_cpus": "4", "alloc_cpus": "8"},
			{"request_cpus": "6", "alloc_cpus": "4"},
			{"host": "kelp01", "request_memory_bytes": "8589934592"},
		},
	},
	"no header": {Text: lines(plain), Error: "--sacct-format"},
	"named columns": {
		Text: lines("7|fit|ann|COMPLETED|soon|@1|", plain+"|"), SacctColumns: strings.Split(header, "|"),
		Events: []row{{"attrs.Start": "soon"}, plainRow},
	},
	"any delimiter without a header": {
		Text:         lines("7☃a|b,c☃ann☃COMPLETED☃@0☃@1☃", "8<x9>fit<x9>ann<x9>RUNNING<x9>@0<x9>Unknown", "9 fit ann FAILED @0 @1"),
		SacctColumns: strings.Split(header, "|"), Events: []row{{"job_name": "a|b,c"}, {"job_name": "fit"}, {"state": "failed"}},
	},
	"columns to pass over": {
		Text: lines("0,7,fit,cpu=1,node=1,@1"), SacctColumns: []string{"-", "jobid", "-", "-", "end"},
		Events: []row{{"job_id": "7", "job_name": "NULL", "end_time": "2024-03-04T09:15:00Z"}},
	},
	"a header with names of its own": {
		Text: lines("JobID,title,User,State,began,End", "7,fit,ann,COMPLETED,@0,@1"), SacctColumns: strings.Split(header, "|"),
		Events: []row{{"job_name": "fit", "start_time": "2024-03-04T09:05:00Z"}},
	},
	"anonymised paths": {
		Text: lines("id,ended,folder,tres", "7,@1,dir41,cpu=2,node=1"), SacctColumns: []string{"jobid", "end", "workdir", "alloctres"},
		Events: []row{{"work_dir": "dir41", "alloc_cpus": "2"}},
	},
	"a spreadsheet's step 0": {
		Text:   lines("JobID,User,Start,End", "7,ann,@0,@1", "7.batch,,@0,@1", "7,,@0,@1", "7,ann,@1,@1", "8,,@0,@1"),
		Events: []row{{"step_id": "NULL"}, {"step_id": "batch"}, {"step_id": "0"}, {"step_id": "NULL"}, {"step_id": "NULL"}},
	},
	"a spreadsheet's step 0, without users": {
		Text:   lines("JobID;JobName;Start;End", "7;fit;@0;@1", "7;fit;@0;@1", "7;a.out;@0;@1"),
		Events: []row{{"step_id": "NULL"}, {"step_id": "NULL"}, {"step_id": "0"}},
	},
	"ids that pandas made fractions": {
		Text:   lines("JobID,User,Start,End", "7.0,ann,@0,@1", "7.0,,@0,@1", "8.0,ann,@0,@1"),
		Events: []row{{"job_id": "7", "step_id": "NULL"}, {"step_id": "0"}, {"job_id": "8", "step_id": "NULL"}},
	},
	"the file ends within a time": {Text: lines(header) + lines(plain)[:len(lines(plain))-4], Rejects: []string{"ends within"}},
	"wrong named columns":         {Text: lines(plain), SacctColumns: []string{"jobid", "end"}, Error: "--sacct-format"},
	"top cut off":                 {Text: lines(plain, header, plain), Events: []row{plainRow}, Rejects: []string{"no header"}},
	"last row unfinished": {
		Text:   strings.TrimSuffix(lines(header, plain, plain), "\n"),
		Events: []row{{"source_provisional": "false"}, {"source_provisional": "true"}},
	},
}

var misfitCases = map[string]formattest.Case{
	"delimiters in several values": {
		Text:   lines("JobID|Comment|Constraints|End|JobName|WorkDir", "7|x | y|a|b|@1|p|q|/home/r|s"),
		Events: []row{{"attrs.Comment": "x | y", "attrs.Constraints": "a|b", "job_name": "p|q", "work_dir": "/home/r|s"}},
	},
	"two readings": {Text: lines("JobID|JobName|User|Comment|End", "7|a|b|c|d|@1"), Rejects: []string{"told apart"}},
	"numbers between bars": {
		Text: lines("JobID|End|AllocTRES|JobName|NCPUS|WorkDir|NNodes|SubmitLine|Priority",
			"7|@1|cpu=4,node=1|sweep|32|relu|4|/home/ann|1|sbatch -J sweep|32|relu|81", "8|@1|cpu=4,node=1|a|4|/b|1|c|4|/home/ann|1|sbatch|81",
			"9|@1||sweep|32|relu|4|/home/ann|1|sbatch -J sweep|32|relu|81"),
		Events: []row{
			{"job_name": "sweep|32|relu", "alloc_nodes": "1", "work_dir": "/home/ann"},
			{"job_name": "NULL", "work_dir": "NULL", "alloc_cpus": "4"},
		},
		Rejects: []string{"told apart"},
	},
	"rows within a name": {
		Text:   lines(header, "6|x", "666|y|bob|COMPLETED|@0|@1", header, "667|y|bob|COMPLETED|@0|@1", "z|ann|FAILED|@0|@1", plain),
		Events: []row{plainRow}, Rejects: []string{"forged"},
	},
	"a table within a name": {
		Text:   lines("JobID☃JobName☃End", "6☃x", header, plain, "y☃@1", "8☃z☃@1"),
		Events: []row{{"job_id": "6"}, {"job_id": "8"}},
	},
	"newlines": {
		Text:   lines("JobID|SubmitLine|End", "7|sbatch --wrap ls | wc", "", "sort|uniq|@1", "8|x|@1"),
		Events: []row{{"command": "sbatch --wrap ls | wc\n\nsort|uniq"}, {"job_id": "8", "source_line": "5"}},
	},
	"a cut row takes no other": {Text: lines(header, "6|fi", plain), Events: []row{plainRow}, Rejects: []string{"does not fit"}},
	"two rows run together":    {Text: lines(header, plain+plain, plain), Events: []row{plainRow}, Rejects: []string{"does not fit"}},
	"a field lost":             {Text: lines(header, "7|fit|COMPLETED|@0|@1"), Rejects: []string{"does not fit"}},
	"one lost and one gained":  {Text: lines(header, "7|a|b|ann|COMPLETED|@0"), Rejects: []string{"does not fit"}},
	"a last value goes on only up to a row": {
		Text: lines("JobID|End|SubmitLine", "7|@1|a", "b", "8|@1|c", "# note", "9|@1|d", "Mon Mar  4 10:00:00 UTC 2024",
			"10|@1|e", "4 jobs"),
		Events: []row{{"command": "a\nb"}, {"command": "c"}, {"command": "d"}, {"command": "e"}},
	},
	"unreadable values": {
		Text:   lines("JobID|End|Elapsed|NCPUS|State", "7|@1|long|many|FOO"),
		Events: []row{{"elapsed_seconds": "NULL", "attrs.Elapsed": "long", "attrs.NCPUS": "many", "state": "unknown", "event_code": "FOO"}},
	},
}

var valueCases = map[string]formattest.Case{
	"requested memory": {
		Text: lines("JobID|End|NNodes|NCPUS|ReqMem", "1|@1|2|8|4Gn", "2|@1|2|8|500Mc", "3|@1|2|8|2147486648Mn", "4|@1|2|8|62.50G", "5|@1|2|8|0n"),
		Events: []row{
			{"request_memory_bytes": "8589934592"}, {"request_memory_bytes": "4194304000"}, {"request_memory_bytes": "25165824000"},
			{"request_memory_bytes": "67108864000"}, {"request_memory_bytes": "NULL"},
		},
	},
	"GPUs": {
		Text: lines("JobID|End|AllocTRES", "1|@1|cpu=1,gres/gpu:a30=2,gres/gpu=2", "2|@1|cpu=1,gres/gpu:t4=2,gres/gpu:a30=1",
			"3|@1|cpu=1,gres/gpumem=9G", "4|@1|"),
		Events: []row{
			{"alloc_gpus": "2", "gpu_type": "a30", "attrs.AllocTRES": "NULL"}, {"alloc_gpus": "3", "gpu_type": "a30,t4"},
			{"alloc_gpus": "0", "attrs.AllocTRES": "cpu=1,gres/gpumem=9G"}, {"alloc_gpus": "NULL"},
		},
	},
	"usage": {
		Text: lines("JobID|End|TotalCPU|NTasks|MaxRSS|MaxDiskRead|TRESUsageInTot", "1|@1|00:00:00||||",
			"1.0|@1|01:02.500|2|2048|1M|fs/disk=77,mem=3K", "1.1|@1|1-00:00:01|2|0|1M|"),
		Events: []row{
			{"cpu_seconds": "NULL"},
			{"cpu_seconds": "62.5", "max_rss_bytes": "2048", "memory_bytes": "3072", "disk_read_bytes": "77"},
			{"cpu_seconds": "86401", "max_rss_bytes": "NULL", "disk_read_bytes": "NULL"},
		},
	},
	"states": {
		Text: lines("JobID|State|ExitCode|Start|End|Elapsed", "1|REQUEUED|0:0|@0|@1|00:04:00", "2|RUNNING|0:0|@0|@1|00:01:00",
			"3|CANCELLED by 5|0:0|@0|@0|00:00:00", "4|FAILED|0:0|@0|@1|00:10:00", "5|FAILED|0:9|@0|@1|00:10:00"),
		Events: []row{
			{"state": "pending", "end_time": "2024-03-04T09:15:00Z", "suspended_seconds": "360"},
			{"end_time": "NULL", "event_time": "2024-03-04T09:06:00Z"},
			{"start_time": "NULL", "event_code": "CANCELLED", "attrs.State": "CANCELLED by 5"},
			{"exit_code": "NULL"}, {"exit_code": "NULL", "exit_signal": "9"},
		},
	},
	"impossible times": {
		Zone: "America/Chicago",
		Text: lines("JobID|State|Submit|Start|End|Elapsed",
			"1|COMPLETED|1969-01-01T00:00:00|1969-01-01T00:00:00|@1|20151-09:15:00",
			"2|COMPLETED|1970-01-01T00:00:00|1970-01-01T00:00:00|@1|3-00:00:00",
			"2.0|COMPLETED||1969-12-31T18:00:00|@1|19786-15:15:00",
			"3|COMPLETED|2224-03-04T09:05:00|@0|@1|00:10:00",
			"5|COMPLETED|@0|0|@1|00:10:00", "6|PENDING|@0|0|Unknown|00:00:00",
			"4|COMPLETED|@0|@0|2200-01-01T00:00:00|00:10:00"),
		Events: []row{
			{"submit_time": "NULL", "start_time": "NULL", "elapsed_seconds": "NULL", "attrs.Submit": "1969-01-01T00:00:00"},
			{"submit_time": "NULL", "start_time": "NULL", "elapsed_seconds": "259200", "doubts": "impossible_value"},
			{"start_time": "NULL", "elapsed_seconds": "NULL", "suspended_seconds": "NULL"},
			{"submit_time": "NULL", "start_time": "2024-03-04T15:05:00Z", "doubts": "impossible_value"},
			{"start_time": "NULL", "elapsed_seconds": "600", "doubts": "impossible_value"}, {"state": "pending", "doubts": "NULL"},
		},
		Rejects: []string{"1970 to 2199"},
	},
	"other spellings of a time": {
		Text: lines("JobID|End", "1|1709543700", "2|04/03/2024 09:15:00", "3|25/03/2024 9:15 PM", "4|Mon Mar  4 10:15:00 CET 2024"),
		Events: []row{
			{"end_time": "2024-03-04T09:15:00Z"}, {"end_time": "2024-03-04T09:15:00Z"},
			{"end_time": "2024-03-25T21:15:00Z"}, {"end_time": "2024-03-04T09:15:00Z"},
		},
	},
	"durations of pandas and Python": {
		Text:   lines("JobID;End;Timelimit;TotalCPU", "1;@1;1 days;0 days 00:00:12.500000", "2;@1;1 day, 2:03:04;2 days soon"),
		Events: []row{{"time_limit_seconds": "86400", "cpu_seconds": "12.5"}, {"time_limit_seconds": "93784", "cpu_seconds": "NULL"}},
	},
	"day or month first": {Text: lines("JobID|End", "1|04/03/2024 09:15:00"), Error: "day and month"},
	"the repeated hour": {
		Zone: "Europe/Berlin",
		Text: strings.ReplaceAll(lines("JobID|State|Submit|Start|End|Elapsed",
			"1|COMPLETED|#02:40:00|#02:50:00|#02:10:00|00:20:00", "1.0|COMPLETED|#02:05:00|#02:05:00|#02:10:00|00:05:00",
			"2|COMPLETED|#02:45:00|#02:46:00|#02:50:00|01:04:00", "3|COMPLETED|#02:20:00|#02:21:00|#02:22:00|00:01:00"), "#", "2024-10-27T"),
		Events: []row{
			{"start_time": "2024-10-27T00:50:00Z", "end_time": "2024-10-27T01:10:00Z"}, {"start_time": "2024-10-27T01:05:00Z"},
			{"start_time": "2024-10-27T00:46:00Z", "end_time": "2024-10-27T01:50:00Z"}, {"submit_time": "2024-10-27T01:20:00Z"},
		},
	},
}
