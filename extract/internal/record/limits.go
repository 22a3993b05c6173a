package record

// MaxBytes is the length of the longest line or record that is read.
const MaxBytes = 16 << 20

// TooLong is the reason for rejecting a longer one.
const TooLong = "the line or record is longer than the limit of 16 MiB"
