package trace_test

import (
	"testing"

	"planx/explain/trace"
)

func TestNearNameTakesSlipsButNotOtherWords(t *testing.T) {
	for _, c := range []struct {
		a, b string
		near bool
	}{
		{"backend", "bakcend", true}, {"id", "di", true}, {"max_size", "Max-Size", true}, {"subnet", "subnets", true},
		{"retention_days", "retenton_day", true},
		{"a", "b", false}, {"eu", "us", false}, {"node1", "node2", false}, {"min_task_count", "max_task_count", false},
		{"ingress", "egress", false}, {"same", "same", false},
	} {
		if _, near := trace.NearName(c.a, []string{c.b}); near != c.near {
			t.Errorf("%s and %s: near is %t", c.a, c.b, near)
		}
	}
}
