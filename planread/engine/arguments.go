package engine

import (
	"strings"

	"planx/planread/config"
)

// Arguments are the user's arguments for `plan`.
type Arguments struct {
	// Variables are the -var and -var-file among them. A log, unlike a plan, does not repeat their values.
	Variables []config.VarFlag

	passed []string
	out    string
}

// ParseArguments reads the arguments for `plan`. The variables are passed on before them.
func ParseArguments(variables []config.VarFlag, args []string) Arguments {
	a := Arguments{Variables: append([]config.VarFlag(nil), variables...)}
	var others []string
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		ours := strings.HasPrefix(args[i], "-") && (name == "out" || name == "var" || name == "var-file")
		if !ours || !joined && i+1 == len(args) {
			others = append(others, args[i])
			continue
		}
		if !joined {
			i++
			value = args[i]
		}
		if name == "out" {
			a.out = value
		} else {
			a.Variables = append(a.Variables, config.VarFlag{File: name == "var-file", Text: value})
		}
	}
	a.passed = append(a.variableFlags(), others...)
	return a
}

func (a Arguments) variableFlags() (flags []string) {
	for _, variable := range a.Variables {
		if variable.File {
			flags = append(flags, "-var-file="+variable.Text)
		} else {
			flags = append(flags, "-var="+variable.Text)
		}
	}
	return flags
}
