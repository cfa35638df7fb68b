//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"planx/explain/change"
	"planx/planread"
	"planx/planread/addr"
	"planx/planread/plan"
)

// subject is what to ask of a root.
type subject struct {
	blocked bool
	// address is the first blocked block, or else the last instance that changes.
	address string
	// expression counts the instances of the root's block that holds the last instance that changes.
	expression string
	// useful is a text that the explorer shows only once it has something to say of the plan.
	useful string
}

func describe(planx, dir string) subject {
	file := must(os.Open(filepath.Join(dir, planFile)))
	defer file.Close()
	planned := must(planread.Read(file)).Plan
	var s subject
	counts := change.New(planned, change.Filter{}).Root.Counts
	for _, category := range []change.Category{change.Delete, change.Update, change.Create} {
		if counts.Of(category) > 0 {
			s.useful = fmt.Sprint(category.Symbol(), counts.Of(category)) // as the explorer's header has it
		}
	}
	for _, change := range planned.Changes {
		if change.Action == plan.NoOp || change.Action.Removes() {
			continue
		}
		block := change.Resource.String()
		if module := must(addr.ParseModule(change.ModuleAddress)); len(module) > 0 {
			block = "module." + module[0].Name
		}
		s.address, s.expression = change.Address, fmt.Sprintf("length(%s)", block)
	}
	var report struct {
		Findings []struct{ Severity, Address string }
	}
	cmd := exec.Command(planx, "check", "--no-fixes", "--format", "json", "--plan", planFile)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	out, _ := cmd.Output() // a finding sets the status, and a failure leaves no JSON
	check(json.Unmarshal(out, &report))
	if len(report.Findings) > 0 && report.Findings[0].Severity == "error" {
		s.blocked, s.address, s.useful = true, report.Findings[0].Address, "Blocked: "
	}
	if s.expression == "" {
		t.Fatalf("the plan in %s changes no resource, so there is nothing to ask of it", dir)
	}
	return s
}
