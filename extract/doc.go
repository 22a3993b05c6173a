// Package extract turns files into events.
//
// [Walk] finds the files. [Reader.Each] opens one, looks inside compression and
// bundles, and tells each [Log]'s format by its content. [Log.Year] settles the year
// of a log whose dates lack one, and [Log.Parse] gives its records.
//
// The usual log is read once. It is hashed while it is parsed, and only the lines that give
// no event are searched for other formats.
package extract
