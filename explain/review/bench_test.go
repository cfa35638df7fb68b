package review_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"planx/internal/testkit/large"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/project"
)

// BenchmarkTwentyEdits reviews a plan in which every one of PLANX_INSTANCES objects changes, and sets that against planning it once.
func BenchmarkTwentyEdits(b *testing.B) {
	engine, base, dir := live.Engine(b, "tofu"), b.TempDir(), b.TempDir()
	services := max(live.Setting("PLANX_INSTANCES", 1000)/large.PerService, editedServices)
	for _, root := range []string{base, dir} {
		live.Install(b, root, live.Testdata("large/shape"))
	}
	live.Write(b, dir, map[string]string{"terraform.tfvars": servicesFile(1, 0)})
	engine.Init(b, dir)
	engine.Apply(b, dir)
	multiplyState(b, filepath.Join(dir, "terraform.tfstate"), services)

	live.Write(b, base, map[string]string{"terraform.tfvars": servicesFile(services, 0)})
	live.Write(b, dir, map[string]string{"terraform.tfvars": servicesFile(services, editedServices)})
	for name, swaps := range map[string][]string{
		"main.tf":               {`"tofu" }`, `"tofu", cost = "42" }`, `"core"`, `"edge"`, "(bool, false)", "(bool, true)"},
		"service/main.tf":       {`"Put"]`, `"Put", "Delete"]`, `"%s-%s"`, `"%s_%s"`},
		"service/alarm/main.tf": {"upper(", "lower("},
	} {
		live.Write(b, dir, map[string]string{name: strings.NewReplacer(swaps...).Replace(string(read(b, filepath.Join(dir, name))))})
	}
	began := time.Now()
	engine.Must(b, dir, "plan", "-out=plan.tfplan")
	planning := time.Since(began)
	planned := engine.Must(b, dir, "show", "-json", "plan.tfplan")

	for b.Loop() {
		r, err := opened.With(b, project.Options{Dir: dir, Stdin: bytes.NewReader(planned)}).Review(b.Context(), base)
		if err != nil || len(r.Edits) != 20 || len(r.Unexplained) > 0 || len(r.Rows()) < 20 {
			b.Fatalf("%v: the review does not have twenty edits that explain all", err)
		}
	}
	b.ReportMetric(float64(planning)*float64(b.N)/float64(b.Elapsed()), "times-as-fast-as-plan")
}

// editedServices have one edit each in the variable file. The sources have six more.
const editedServices = 14

func servicesFile(services, edited int) string {
	var text strings.Builder
	for n := range services {
		entry := fmt.Sprintf("svc%04d = {\n tier = \"web\"\n cidr = \"10.0.0.0/24\"\n ports = [1, 2, 3, 4, 5, 6, 7, 8]\n}\n", n)
		if n < edited {
			swap := [][2]string{{"web", "api"}, {"10.0", "10.1"}, {"8]", "9]"}}[n%3]
			entry = strings.Replace(entry, swap[0], swap[1], 1)
		}
		text.WriteString(entry)
	}
	return "services = {\n" + text.String() + "}\n"
}

// multiplyState makes many services of the one in a state, since applying them would take far longer than planning.
func multiplyState(b *testing.B, name string, services int) {
	var state map[string]json.RawMessage
	var resources []json.RawMessage
	if err := json.Unmarshal(read(b, name), &state); err != nil || json.Unmarshal(state["resources"], &resources) != nil {
		b.Fatal("the state cannot be read: ", err)
	}
	var all []string
	for _, resource := range resources {
		if !bytes.Contains(resource, []byte("svc0000")) {
			all = append(all, string(resource))
			continue
		}
		for n := range services {
			own := fmt.Sprintf("svc%04d", n)
			swaps := []string{"svc0000", own, "SVC0000", strings.ToUpper(own)}
			for alarm := range 5 {
				digest := func(service string) string {
					return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s-%d", service, alarm)))
				}
				swaps = append(swaps, digest("svc0000"), digest(own))
			}
			all = append(all, strings.NewReplacer(swaps...).Replace(string(resource)))
		}
	}
	state["resources"] = json.RawMessage("[" + strings.Join(all, ",") + "]")
	multiplied, _ := json.Marshal(state) // each part is valid
	live.Write(b, filepath.Dir(name), map[string]string{filepath.Base(name): string(multiplied)})
}

func read(b *testing.B, name string) []byte {
	content, err := os.ReadFile(name)
	if err != nil {
		b.Fatal(err)
	}
	return content
}
