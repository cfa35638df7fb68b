package differential

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"planx/eval"
	"planx/eval/profile"
	"planx/explain/trace"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/project"
)

// outcomes gives two values for each input that calls uuid() itself.
var outcomes = map[string][2]string{
	"any": {`["a"]`, `{ a = "x" }`}, "str": {`"a"`, `"1"`}, "num": {"1", "0"}, "bool": {"true", "false"}, "id": {`"b"`, `"a"`}, "prefixed": {`"ab-c"`, `"ab-"`},
}

// The generator knows every function, so it also shows that blame is enough for each: whatever
// is unknown has origins, and is known once they are. No engine is needed.
func TestBlameIsEnoughForEveryFunction(t *testing.T) {
	count := 800
	if live.Full() {
		count = 5500
	}
	for _, release := range live.Releases() {
		p, err := profile.Parse(release.Flag())
		if err != nil {
			t.Fatal(err)
		}
		sources := slices.DeleteFunc(generate(p, uint64(live.Setting("PLANX_SEED", 1)), count), func(s string) bool { return strings.Contains(s, "var.passing") })
		var config strings.Builder
		for _, in := range inputs {
			fmt.Fprintf(&config, "locals { %s = %s }\n", in.name, in.source)
		}
		for i, source := range sources {
			fmt.Fprintf(&config, "locals { e%d = %s }\n", i, source)
		}
		dir := live.Dir(t, files)
		live.Write(t, dir, map[string]string{"main.tf": config.String()})
		q := opened.With(t, project.Options{Dir: dir, Engine: release.Flag()}).Evaluator.Query(t.Context())
		for i, source := range sources {
			if fault := blameFault(t, q, fmt.Sprint("e", i)); fault != "" {
				t.Errorf("%s: %s: %s", p, source, fault)
			}
		}
	}
}

func blameFault(t *testing.T, q *eval.Query, name string) string {
	x, err := trace.Why(q, "local."+name)
	switch r := q.Local(q.Root(), name); {
	case err != nil:
		return err.Error()
	case r.Value.IsWhollyKnown() || r.Diagnostics.HasErrors() || len(r.Gaps) > 0:
		return ""
	case x.Verdict != trace.Unknown:
		return x.Summary
	}
	var blamed []string
	inline := x.Trace.Find(func(s *trace.Step) bool {
		line := s.Range.Start.Line
		if s.Kind == trace.Born && line <= len(inputs) {
			blamed = append(blamed, inputs[line-1].name)
		}
		return s.Kind == trace.Born && line > len(inputs)
	})
	for which := range 2 {
		var assumptions []eval.Assumption
		for _, input := range blamed {
			a, err := q.ParseAssumption("local." + input + "=" + outcomes[input][which])
			if err != nil {
				t.Fatal(err)
			}
			assumptions = append(assumptions, a)
		}
		after, _ := trace.Why(q.Assuming(assumptions...).Query(t.Context()), "local."+name)
		if inline == nil && after.Verdict == trace.Unknown {
			return fmt.Sprintf("it is still unknown once %s are known", blamed)
		}
	}
	return ""
}
