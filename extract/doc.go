// Package extract turns files into events.
//
// [Walk] finds the files. [Reader.Each] opens one, looks inside compression and
// bundles, and tells each [Log]'s format by its content. [Log.Year] settles the year
// of a log whose dates lack one, and [Log.Parse] gives its records.
//
// The usual log is read once: it is hashed while it is parsed, and the look for records
// of other formats covers only its start, whose text is kept, and its end.
package extract
