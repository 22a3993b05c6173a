// Package extract turns files into events.
//
// [Walk] finds the files. [Reader.Each] or [Reader.EachShared] opens one,
// looks inside compression and bundles, and tells each [Log]'s format by its
// content. A Log is then read in passes: [Log.Scan] for its bytes, [Log.Year] if
// its dates may lack a year, and [Log.Parse] for its records. Only the first pass
// decompresses.
package extract
