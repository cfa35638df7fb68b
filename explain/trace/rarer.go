package trace

// IsRarer reports whether the sources and the variable files have one word less often than another.
func (t Tracer) IsRarer(word, other string) bool { return t.w.files.isRarer(word, other) }
