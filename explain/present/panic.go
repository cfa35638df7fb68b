package present

import (
	"fmt"
	"runtime"

	"planx/internal/crash"
)

// Bug turns a recovered panic into an error. Call it in the deferred function. Only a runtime error's text is quoted,
// since any other could hold a secret.
func Bug(recovered any) error {
	panicked := crash.Of(recovered)
	cause := panicked.Cause
	if _, harmless := cause.(runtime.Error); !harmless {
		cause = fmt.Sprintf("a panic of type %T", cause)
	}
	return fmt.Errorf("this is a bug in planx: %v\n%s", cause, panicked.Stack)
}
