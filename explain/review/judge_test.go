package review_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"planx/explain/review"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/planread/config"
	"planx/planread/plan"
	"planx/project"
)

// judge plans a scenario with any choice of its edits, on the state that its base leaves.
type judge struct {
	t      *testing.T
	engine *live.Runner
	dir    string
	*scenario
	plans map[string]planned
}

type planned struct {
	json []byte
	// actions and outcomes are by address. They lack what stays as it is.
	actions, outcomes map[string]string
}

func (j *judge) plan(made ...*line) planned {
	files, _ := j.with(made...)
	key := fmt.Sprint(files)
	if known, ok := j.plans[key]; ok {
		return known
	}
	live.Write(j.t, j.dir, files)
	result := j.engine.Plan(j.t, j.dir)
	var decoded struct {
		Changes []struct {
			Address string
			Change  struct {
				Actions      []string
				After        json.RawMessage
				AfterUnknown json.RawMessage `json:"after_unknown"`
			}
		} `json:"resource_changes"`
	}
	if err := json.Unmarshal(result.JSON, &decoded); result.Failed || err != nil {
		j.t.Fatalf("the engine does not plan %s: %q, %v", key, result.Errors, err)
	}
	p := planned{result.JSON, map[string]string{}, map[string]string{}}
	for _, c := range decoded.Changes {
		if action := strings.Join(c.Change.Actions, ","); action != "no-op" {
			p.actions[c.Address], p.outcomes[c.Address] = action, action+string(c.Change.After)+string(c.Change.AfterUnknown)
		}
	}
	j.plans[key] = p
	return p
}

// causedBy lists the planned changes that making an edit alone, or leaving it alone out, alters.
func (j *judge) causedBy(edit *line) (addresses []string) {
	others := slices.DeleteFunc(slices.Clone(j.edits), func(other *line) bool { return other == edit })
	all, without, alone, none := j.plan(j.edits...), j.plan(others...), j.plan(edit), j.plan()
	for _, address := range slices.Sorted(maps.Keys(all.outcomes)) {
		if all.outcomes[address] != without.outcomes[address] || alone.outcomes[address] != none.outcomes[address] {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

func (j *judge) open(from planned, variableFiles ...string) *project.Project {
	files, _ := j.with(j.edits...)
	o := project.Options{Dir: live.Dir(j.t, files), Stdin: bytes.NewReader(from.json), Engine: j.engine.Flag()}
	for _, name := range variableFiles {
		o.Variables = append(o.Variables, config.VarFlag{File: true, Text: name})
	}
	return opened.With(j.t, o)
}

// attribution compares the review with the engine, and words the first difference.
func (j *judge) attribution() string {
	base, baseNumbers := j.with()
	_, numbers := j.with(j.edits...)
	r, err := j.open(j.plan(j.edits...)).Review(j.t.Context(), live.Dir(j.t, base))
	if err != nil {
		return err.Error()
	}
	unmatched := slices.Clone(r.Edits)
	for _, edit := range j.edits {
		isIt := func(e *review.Edit) bool {
			side, number := e.Now, numbers[edit]
			if edit.edited == "" {
				side, number = e.Base, baseNumbers[edit]
			}
			first, last := side.Lines()
			return side.Range.Filename == edit.file && first <= number && number <= last
		}
		got := map[string]bool{}
		for _, e := range unmatched {
			for _, entry := range e.Changes {
				if isIt(e) {
					got[entry.Change.Address] = true
				}
			}
		}
		unmatched = slices.DeleteFunc(unmatched, isIt)
		if got, want := slices.Sorted(maps.Keys(got)), j.causedBy(edit); !slices.Equal(got, want) {
			return fmt.Sprintf("%+v causes %q, and planx says %q", *edit, want, got)
		}
	}
	if slices.ContainsFunc(unmatched, func(e *review.Edit) bool { return len(e.Changes) > 0 }) {
		return "planx finds an edit that there is not"
	}
	return ""
}

// prediction compares with the engine what planx makes of the base's plan and the edited files.
func (j *judge) prediction() string {
	p := j.open(j.plan(), "terraform.tfvars", "site.auto.tfvars").WhatIf(j.t.Context())
	got := map[string]string{}
	for _, c := range p.Plan.Changes {
		if c.Action != plan.NoOp {
			got[c.Address] = c.Action.String()
		}
	}
	isWarned := slices.ContainsFunc(p.Notices, func(n project.Notice) bool { return n.Kind == project.Predicted && n.Urgent })
	if want := j.plan(j.edits...).actions; !maps.Equal(got, want) && !isWarned {
		return fmt.Sprintf("the engine plans %v, and planx predicts %v", want, got)
	}
	return ""
}

func TestTheEngineAgreesOnWhatEachEditCauses(t *testing.T) {
	engine, first, scenarios := live.Engine(t, "tofu"), live.Setting("PLANX_SEED", 1), 4
	if live.Full() {
		scenarios = 300
	}
	scenarios = live.Setting("PLANX_CASES", scenarios)
	misses := map[string]int{}
	for seed := first; seed < first+scenarios; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			j := &judge{t: t, engine: engine, scenario: generate(seed), plans: map[string]planned{}}
			base, _ := j.with()
			j.dir = live.Dir(t, base)
			engine.Init(t, j.dir)
			engine.Apply(t, j.dir)
			for what, miss := range map[string]string{"attribution": j.attribution(), "prediction": j.prediction()} {
				if miss != "" {
					misses[what]++
					edited, _ := j.with(j.edits...)
					var edits []line
					for _, edit := range j.edits {
						edits = append(edits, *edit)
					}
					t.Logf("MISS %s: %s\nedits: %q\n%s", what, miss, edits, edited["main.tf"])
				}
			}
		})
	}
	for _, what := range []string{"attribution", "prediction"} {
		if t.Logf("%s: %d of %d as the engine", what, scenarios-misses[what], scenarios); misses[what]*20 > scenarios {
			t.Errorf("the %s is right in fewer than 95%%", what)
		}
	}
}
