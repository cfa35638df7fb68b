//go:build unix

package tui_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"planx/internal/testkit/large"
	"planx/internal/testkit/live"
	"planx/internal/testkit/terminal"
)

// largeDir holds the real program, a root of 10,000 instances, and its plan.
func largeDir(b *testing.B) string {
	dir, root := b.TempDir(), large.Root{Instances: 10_000}
	must(b, root.Write(dir))
	live.Write(b, dir, map[string]string{"plan.json": string(root.Plan())})
	must(b, exec.Command("go", "build", "-o", filepath.Join(dir, "planx"), "..").Run())
	return dir
}

func percentile[T int | time.Duration](samples []T, p int) T {
	return slices.Sorted(slices.Values(samples))[(len(samples)-1)*p/100]
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// BenchmarkKeys browses, searches, filters and evaluates on a terminal of 160x48. A key's frame is the first output
// after it, and it has settled at the last. Keys that change nothing are left out.
func BenchmarkKeys(b *testing.B) {
	const quiet = 100 * time.Millisecond
	typed := func(text string) string {
		return strings.Join(strings.Split(text, ""), " ") + " enter "
	}
	keys := strings.Fields("tab l j j j l j esc j j j l " + strings.Repeat("j ", 30) + "l j l j l " + strings.Repeat("j ", 20) + "ctrl+d ctrl+d ctrl+u v j j j w j j s j j u j d G g " +
		"/ " + typed(`0123"].terraform_data.rule`) + "n n n N v tab j j l j j enter esc esc " + "/ " + typed("s77alrm3") + "d " +
		": " + typed("upper(var.name)") + "esc esc ctrl+f " + typed("svc0150-c") + "F " + typed("module:svc01") + "j j j esc ? j j esc g")
	dir := largeDir(b)
	var frames, settled []time.Duration
	var sizes []int
	for b.Loop() {
		term := terminal.Start(b, shell(b, dir, "exec ./planx plan.json"), terminal.Options{Width: 160, Height: 48})
		term.Shows("created")
		term.Rest(time.Second)
		for _, key := range keys {
			before, began := len(term.Output()), time.Now()
			term.Press(key)
			if first, last := term.Rest(quiet); !first.IsZero() {
				frames, settled = append(frames, first.Sub(began)), append(settled, last.Sub(began))
				sizes = append(sizes, len(term.Output())-before)
			}
		}
		term.Close()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(frames)), "keys")
	b.ReportMetric(milliseconds(percentile(frames, 50)), "p50-frame-ms")
	b.ReportMetric(milliseconds(percentile(frames, 99)), "p99-frame-ms")
	b.ReportMetric(milliseconds(percentile(settled, 99)), "p99-settled-ms")
	b.ReportMetric(float64(percentile(sizes, 50)), "p50-bytes")
}
