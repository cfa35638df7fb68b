package differential

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"planx/eval/profile"
	"planx/internal/testkit/live"
)

// perFile keeps files short, since an engine scans one for each of its errors.
const perFile = 25

// bench has one engine evaluate expressions.
type bench struct {
	t        *testing.T
	engine   *live.Runner
	profile  *profile.Profile
	dir      string
	sources  []string
	outcomes []outcome
}

// showsMarks reports whether the engine has terraform_data, whose planned
// input is where the marks inside a value can be seen.
func (b *bench) showsMarks() bool { return !strings.HasPrefix(b.engine.Version, "1.3.") }

// plan finds the outcomes of some of the sources. An error stops a plan, so it
// plans again without the expressions that failed.
func (b *bench) plan(batch []int) {
	for len(batch) > 0 {
		groups := slices.Collect(slices.Chunk(batch, perFile))
		b.write(groups)
		planned := b.engine.Plan(b.t, b.dir, "-lock=false")
		if !planned.Failed {
			b.readPlan(planned.JSON, groups)
			return
		}
		b.readErrors(planned.Log, groups)
		left := slices.DeleteFunc(slices.Clone(batch), func(i int) bool { return b.outcomes[i].failed })
		switch {
		case len(left) < len(batch):
			batch = left
		case len(batch) == 1:
			b.outcomes[batch[0]] = outcome{failed: true, detail: fmt.Sprint("the engine crashes ", planned.Errors)}
			return
		default:
			b.plan(batch[:len(batch)/2])
			batch = batch[len(batch)/2:]
		}
	}
}

// write puts each expression on the line of a file that its place in a group gives.
func (b *bench) write(groups [][]int) {
	stale, err := filepath.Glob(filepath.Join(b.dir, "*.tf"))
	for _, name := range stale {
		if err == nil {
			err = os.Remove(name)
		}
	}
	if err != nil {
		b.t.Fatal(err)
	}
	var shared strings.Builder
	for _, in := range inputs {
		fmt.Fprintf(&shared, "locals { %s = %s }\n", in.name, in.source)
	}
	if b.profile.Ephemeral {
		shared.WriteString("variable \"passing\" {\n  default = true\n  type = bool\n  ephemeral = true\n}\n")
	}
	config := map[string]string{"inputs.tf": shared.String()}
	for g, group := range groups {
		var locals, outputs strings.Builder
		var names []string
		for _, i := range group {
			name := fmt.Sprint("local.e", i)
			names = append(names, name)
			fmt.Fprintf(&locals, "locals { e%d = %s }\n", i, b.sources[i])
			fmt.Fprintf(&outputs, "output \"e%d\" {\n  value = [%s]\n  sensitive = true\n}\n", i, name)
		}
		all := "[" + strings.Join(names, ", ") + "]"
		fmt.Fprintf(&outputs, "output \"probes%d\" {\n  value = [for v in %s : %s]\n  sensitive = true\n}\n", g, all, probesOf("v"))
		if b.showsMarks() {
			fmt.Fprintf(&outputs, "resource \"terraform_data\" \"marks%d\" { triggers_replace = %s }\n", g, all)
		}
		config[fmt.Sprint(g, ".tf")] = locals.String() + outputs.String()
	}
	live.Write(b.t, b.dir, config)
}

func (b *bench) readErrors(log []byte, groups [][]int) {
	for line := range bytes.Lines(log) {
		var message struct {
			Diagnostic struct {
				Severity, Summary, Detail string
				Range                     struct {
					Filename string
					Start    struct{ Line int }
				}
			}
		}
		if json.Unmarshal(line, &message) != nil || message.Diagnostic.Severity != "error" {
			continue
		}
		d := message.Diagnostic
		if g, err := strconv.Atoi(strings.TrimSuffix(d.Range.Filename, ".tf")); err == nil && d.Range.Start.Line <= len(groups[g]) {
			detail, _, _ := strings.Cut(d.Detail, "\n")
			b.outcomes[groups[g][d.Range.Start.Line-1]] = outcome{failed: true, detail: d.Summary + ": " + detail}
		}
	}
}

// change is the new side of a change in a plan's JSON.
type change struct {
	After     any `json:"after"`
	Unknown   any `json:"after_unknown"`
	Sensitive any `json:"after_sensitive"`
}

func (b *bench) readPlan(planJSON []byte, groups [][]int) {
	var plan struct {
		Outputs map[string]change `json:"output_changes"`
		Planned struct {
			Outputs map[string]struct{ Type json.RawMessage }
		} `json:"planned_values"`
		Resources []struct {
			Name   string
			Change change
		} `json:"resource_changes"`
	}
	decoder := json.NewDecoder(bytes.NewReader(planJSON))
	decoder.UseNumber()
	if err := decoder.Decode(&plan); err != nil {
		b.t.Fatal(err)
	}
	marks := map[string]any{}
	for _, resource := range plan.Resources {
		marks[resource.Name] = member(resource.Change.Sensitive, "triggers_replace")
	}
	for g, group := range groups {
		for place, i := range group {
			name := fmt.Sprint("e", i)
			value, probed := plan.Outputs[name].at(0), plan.Outputs[fmt.Sprint("probes", g)].at(place)
			value.Sensitive, probed.Sensitive = member(marks[fmt.Sprint("marks", g)], place), nil
			b.outcomes[i] = outcome{value: value.String(), ty: string(plan.Planned.Outputs[name].Type), probes: probed.String()}
		}
	}
}

// member is an element of a JSON array or object, or nil.
func member(container, key any) any {
	switch container := container.(type) {
	case []any:
		return container[key.(int)]
	case map[string]any:
		return container[key.(string)]
	}
	return nil
}

func (c change) at(key any) change {
	return change{member(c.After, key), member(c.Unknown, key), member(c.Sensitive, key)}
}

// String writes the value as describe does.
func (c change) String() string {
	if c.Sensitive == true {
		return sensitiveSign + change{c.After, c.Unknown, nil}.String()
	}
	if c.Unknown == true {
		return "?"
	}
	switch after := c.After.(type) {
	case nil:
		return "null"
	case string:
		return strconv.Quote(after)
	case json.Number:
		n, _ := new(big.Float).SetPrec(512).SetString(after.String())
		return describeNumber(n)
	case []any:
		var elements []string
		for i := range after {
			elements = append(elements, c.at(i).String())
		}
		return fmt.Sprint(elements)
	case map[string]any:
		unknown, _ := c.Unknown.(map[string]any)
		named := map[string]string{}
		for _, key := range slices.AppendSeq(slices.Collect(maps.Keys(after)), maps.Keys(unknown)) {
			named[key] = c.at(key).String()
		}
		return fmt.Sprint(named)
	}
	return fmt.Sprint(c.After)
}
