package schemas

// Sources is the table of input files.
var Sources = newTable[Source]("sources", "",
	"One row per input file. Copies of one log, and the same log as it grows, are one row.")

// Source is a row of [Sources].
type Source struct {
	SourceID        string `column:"source_id,unique" doc:"A log's identity by content. It survives renaming, copying, compression and growth. NULL if the file was not read as a log."`
	Path            string `column:"path,unique" doc:"The latest path; bundle.tar.gz!dir/job.log inside a bundle."`
	Format          string `column:"format" doc:"The format, told by content."`
	ReaderVersion   Int    `column:"reader_version" doc:"The version of the reader that last read it. A run reads it again if its own is newer."`
	Status          string `column:"status" doc:"loaded, skipped (not a log) or failed."`
	Reason          string `column:"reason" doc:"Why it was skipped or failed."`
	SizeBytes       Int    `column:"size_bytes" doc:"The size of the file as stored."`
	Records         Int    `column:"records" doc:"Records of jobs in the log."`
	Rejected        Int    `column:"rejected" doc:"Its rows in rejects."`
	FirstEventTime  Time   `column:"first_event_time" doc:"The time of its earliest record."`
	LastEventTime   Time   `column:"last_event_time" doc:"The time of its latest record."`
	CoversFrom      Time   `column:"covers_from" doc:"The start of the time for which a dump from etl collect has every job."`
	CoversTo        Time   `column:"covers_to" doc:"The end of that time."`
	CapacityRecords Int    `column:"capacity_records" doc:"Its records for the table capacity. NULL if it has none."`
	CapacityKinds   string `column:"capacity_kinds" doc:"down, reservation or both, joined by a comma: the kinds of row in capacity that it lists in full."`
	CapacityFrom    Time   `column:"capacity_from" doc:"The start of the time for which a dump from etl collect lists them."`
	CapacityTo      Time   `column:"capacity_to" doc:"The end of that time."`
	Timezone        string `column:"timezone" doc:"The zone in which its local times were read. NULL if all its times are exact."`
	TimezoneSource  string `column:"timezone_source" doc:"log if the log states that zone, else assumed."`
	Year            Int    `column:"year" doc:"The year of its first record."`
	YearSource      string `column:"year_source" doc:"Where that year came from: log, flag or mtime (a guess)."`
	OverruledBy     string `column:"overruled_by" doc:"The source_id of each log whose copies took the place of this log's records, through --replace, joined by commas."`
	NotLoaded       []Attr `column:"not_loaded" doc:"Each month of which a run left out its records, with the time that they bear on, as FROM/TO."`
	Refused         []Attr `column:"refused" doc:"Why its records of a job were left out, by the scheduler, the job id and FROM/TO."`
	CutShort        string `column:"cut_short" doc:"FROM/TO that a dump from etl collect would cover, if it did not lack its end."`
	Stale           Bool   `column:"stale" doc:"True if its events still hold values of a log that was unloaded. The next run that meets it mends them."`
	ContentBytes    Int    `column:"content_bytes" doc:"Bytes read, after decompression."`
	ContentHash     string `column:"content_hash,unique" doc:"XXH3-128 of those bytes. A file that starts with them continues this log."`
	HeadHash        Int    `column:"head_hash" doc:"A hash of the first of those bytes, by which a grown or moved log is looked up."`
}

// Rejects is the table of records that could not be read.
var Rejects = newTable[Reject]("rejects", "", "One row per record that could not be read.")

// Reject is a row of [Rejects].
type Reject struct {
	SourceID   string `column:"source_id" doc:"The log. Joins sources."`
	SourcePath string `column:"source_path" doc:"That log's path when it was read."`
	SourceLine Int    `column:"source_line" doc:"The line on which the record starts."`
	Reason     string `column:"reason" doc:"What is wrong with it."`
	Text       string `column:"text,unique" doc:"Its first 4 KiB."`
}
