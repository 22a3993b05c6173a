package schemas

// Commits is the one table that records history.
var Commits = newTable[Commit]("commits", "",
	"One row per partition that a commit changed, so that a warehouse can reload only those.")

// Commit is a row of [Commits].
type Commit struct {
	CommitID   Int    `column:"commit_id" doc:"The commit. It rises within a cluster, though not by one, also after the cluster was unloaded."`
	CommitTime Time   `column:"commit_time" doc:"When it was made."`
	TableName  string `column:"table_name" doc:"The table in which rows were added, changed or deleted."`
	Month      string `column:"month" doc:"The month or submit_month of the partition, which may now be gone. NULL for a table without months."`
}
