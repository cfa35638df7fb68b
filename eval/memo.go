package eval

// Memo keeps an answer about a whole snapshot with that snapshot, so that all who ask share the work.
// The key is of a type of the caller's own. Nothing is kept once the query is cancelled.
func Memo[T any](q *Query, key any, compute func() T) T {
	if known, found := q.parts.Load(key); found {
		return known.(T)
	}
	answer := compute()
	if q.Err() != nil {
		return answer
	}
	kept, _ := q.parts.LoadOrStore(key, answer)
	return kept.(T)
}
