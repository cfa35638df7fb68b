package trace

// IsRarer reports whether word occurs less often than other in the sources and the variable files.
func (t Tracer) IsRarer(word, other string) bool { return t.w.files.isRarer(word, other) }
