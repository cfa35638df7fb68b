package change_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"planx/explain/change"
	"planx/internal/testkit/live"
	"planx/planread/plan"
)

func TestOnlyAChangeOfLengthShiftsAndOnlyADeleteDestroys(t *testing.T) {
	engine, dir := live.Engine(t, "tofu"), live.Dir(t, map[string]string{"main.tf": `
variable "old" { default = true }
locals {
  shrinks = var.old ? ["a", "b", "c", "d"] : ["a", "d"]
  grows   = var.old ? ["a", "b"] : ["x", "a", "b"]
  swaps   = var.old ? ["a", "b"] : ["b", "a"]
}
resource "terraform_data" "shrinks" {
  count = length(local.shrinks)
  input = { name = local.shrinks[count.index], position = count.index }
}
resource "terraform_data" "grows" {
  count            = length(local.grows)
  triggers_replace = local.grows[count.index]
  input            = var.old
}
resource "terraform_data" "swaps" {
  count = length(local.swaps)
  input = local.swaps[count.index]
}`})
	engine.Apply(t, dir)
	p, err := plan.Parse(engine.Plan(t, dir, "-var=old=false").JSON)
	if err != nil {
		t.Fatal(err)
	}
	shifts := map[string]string{}
	for _, c := range p.Changes {
		if shift, found := change.ShiftOf(p, c); found {
			shifts[c.Address] = shift.Neighbour()
		}
	}
	if diff := cmp.Diff(map[string]string{"terraform_data.shrinks[1]": "[3]", "terraform_data.grows[1]": "[0]"}, shifts); diff != "" {
		t.Error(diff)
	}
	if destroyed := change.Destroyed(p); len(destroyed) != 4 { // two past the count, and two replaced
		t.Errorf("%d are destroyed", len(destroyed))
	}
}
