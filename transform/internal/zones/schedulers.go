package zones

// Warning words a shift of a kind of record, for a scheduler that has found it by rules of its own.
func Warning(kind string, seconds int64) string { return warning(kind, shift{seconds: seconds}) }
