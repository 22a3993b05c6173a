// Package transform turns the records that logs hold into events, attempts and jobs.
//
// It has two steps. A [Merger] makes one event of the copies of a record that several
// logs hold (identity.go says which are copies, merge.go how they combine). A [Folder]
// then folds all events of a job into its row in jobs and its rows in attempts.
//
// Before the fold, settle.go moves events to their true times, with packages autumn and
// zones. Each scheduler's rules are a package under internal, listed in registry.go, and
// package fold has what they share. docs/rules.md states the rules for users.
//
// The package does no I/O and reads no clock. Its results depend only on the set of
// records that it is given, never on their order.
package transform
