package dialect_test

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

// nested applies a form to its own result, n times over.
func nested(form, start string, n int) string {
	for range n {
		start = fmt.Sprintf(form, start)
	}
	return start
}

// Unchecked, each of these takes gigabytes, or never ends. Allocation stands
// for time, since it does not depend on the machine's load.
func TestRunawayIsStoppedAndCostsOneAnswer(t *testing.T) {
	const memory, allocation = 1 << 30, 2 << 30
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(memory / 2)) // so that garbage does not count
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	h := newHost(t, "tofu", among(t, map[string]string{
		"self.tftpl":  `x${templatefile("self.tftpl", {})}`,
		"twice.tftpl": `${try(templatefile("twice.tftpl", {}), "")}${try(templatefile("twice.tftpl", {}), "")}`,
		"grows.tftpl": `${templatefile("grows.tftpl", { s = "${s}${s}" })}`,
		"laughs.yaml": laughs,
	}))
	h.values["quine"] = cty.StringVal("${templatestring(t, { t = t })}")
	h.values["long"] = cty.StringVal(strings.Repeat("a\n", 500_000))
	for name, source := range map[string]string{
		"setproduct":           `setproduct(range(1000), range(1000), range(1000))`,
		"nested setproduct":    `setproduct([range(1000)], range(1000), range(100))`,
		"doubled tuple":        nested("[for v in [%s] : [v, v]][0]", "1", 60),
		"doubled list":         nested("[for v in [%s] : concat(v, v)][0]", "[1]", 60),
		"doubled string":       nested(`[for v in [%s] : "${v}${v}"][0]`, `"ab"`, 60),
		"squared number":       nested("[for v in [%s] : v * v][0]", "1e30", 40),
		"huge literal":         `"${1e400000000}x"`,
		"huge number in text":  `tostring(tonumber("1e400000000"))`,
		"huge number operand":  `"x${"1e400000000" + 0}"`,
		"huge number negated":  `"x${-"1e400000000"}"`,
		"huge number in JSON":  `jsonencode(jsondecode("[1e400000000]"))`,
		"wide format":          `format("%999999999s", "")`,
		"wide formatlist":      `formatlist("%999999s", range(1000))`,
		"deep indent":          `indent(1000000, long)`,
		"long separator":       `join(long, range(1000))`,
		"long replacement":     `replace(long, "a", long)`,
		"long pattern result":  `replace(long, "/a/", long)`,
		"repeated text":        `[for i in range(1000) : "${i}${long}${long}"]`,
		"YAML aliases":         `yamldecode(file("laughs.yaml"))`,
		"template of itself":   `templatefile("self.tftpl", {})`,
		"the same, twice":      `templatefile("twice.tftpl", {})`,
		"the same, growing":    `templatefile("grows.tftpl", { s = "ab" })`,
		"the same, as a value": `templatestring(quine, { t = quine })`,
	} {
		t.Run(name, func(t *testing.T) {
			h.t, h.left = t, 5_000_000
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			h.expect("try("+source+", 0)", "error: Evaluation limit reached")
			runtime.ReadMemStats(&after)
			if used := after.TotalAlloc - before.TotalAlloc; used > allocation || after.HeapSys > memory {
				t.Errorf("it allocates %d MB, and the heap is %d MB", used>>20, after.HeapSys>>20)
			}
			h.expect(`templatestring("$${length(setproduct([1, 2], [3]))}", {})`, "2")
		})
	}
}

func TestRangeHasTheEnginesLimit(t *testing.T) {
	h := newHost(t, "tofu", among(t, nil))
	h.expect("length(range(1024))", "1024")
	h.expect("range(1e12)", "error: more than 1024 values")
	h.expect("can(range(0, 1, 1e-300))", "false")
}

func TestHostCanStopAnyLoop(t *testing.T) {
	h := newHost(t, "tofu", among(t, nil))
	h.values["many"], _ = h.eval("range(1000)")
	for _, source := range []string{
		`[for a in many : [for b in many : [for c in many : 0 if false]]]`,
		`"%{ for a in many }%{ for b in many }%{ for c in many }%{ endfor }%{ endfor }%{ endfor }"`,
		`try({ for a in many : a => [for b in many : can(many[*].x)] }, 0)`,
	} {
		h.left = 10_000
		if h.expect(source, "unknown"); h.left >= 0 || h.left < -1000 {
			t.Errorf("%s ends with %d left to spend", source, h.left)
		}
	}
}

func TestNestedTryIsLinear(t *testing.T) {
	h := newHost(t, "tofu", among(t, nil))
	h.left = 1000
	h.expect(nested("try(%s, 0)", "part.a", 200), `"k"`)
}
