package columnar

const wordBytes = 8

// extend lengthens a buffer, and returns the part that is new.
func extend[T any](buffer *[]T, more int) []T {
	old := withRoom(*buffer, more)
	*buffer = old[:len(old)+more]
	return (*buffer)[len(old):]
}

// withRoom doubles a buffer that is short of room. Left to append, a large one
// would be copied many times over on its way up, and its spare pages touched.
func withRoom[T any](buffer []T, more int) []T {
	if cap(buffer)-len(buffer) >= more {
		return buffer
	}
	return append(make([]T, 0, len(buffer)+max(more, cap(buffer))), buffer...)
}

// resize gives a buffer a new length, and leaves its content to the caller.
func resize[T any](buffer *[]T, length int) []T {
	*buffer = (*buffer)[:0]
	return extend(buffer, length)
}
