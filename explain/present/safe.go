package present

import (
	"fmt"
	"strings"
)

// Safe is text that may be shown: it has no secret, and no character that a terminal would act on.
// A [Presenter] makes it, and whatever writes to the user takes nothing else.
type Safe = string

// Sprintf is [fmt.Sprintf] for safe text, numbers and planx's own words.
func Sprintf(format Safe, arguments ...any) Safe { return fmt.Sprintf(format, arguments...) }

// Join is [strings.Join] for safe text.
func Join(parts []Safe, separator Safe) Safe { return strings.Join(parts, separator) }
