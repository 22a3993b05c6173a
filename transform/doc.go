// Package transform merges the copies of an event, and folds events into
// attempts, jobs and findings.
//
// It does no I/O and reads no clock. Its results depend only on the set of
// events that it is given, never on their order.
//
// docs/rules.md states the rules.
package transform
