package live

import "log"

// Fatal is a T for programs: it ends them where a test would fail or skip.
type Fatal struct{}

func (Fatal) Helper()                           {}
func (Fatal) Fatalf(format string, args ...any) { log.Fatalf(format, args...) }
func (Fatal) Skipf(format string, args ...any)  { log.Fatalf(format, args...) }
