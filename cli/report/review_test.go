package report

import (
	"bytes"
	"strings"
	"testing"

	"planx/cli/demo"
	"planx/internal/testkit/opened"
	"planx/project"
)

func TestACutReviewKeepsWhatIsDestroyedOrOdd(t *testing.T) {
	p := opened.With(t, project.Options{Dir: "demo", Files: demo.ReleaseFiles(), Stdin: bytes.NewReader(demo.ReleasePlan())})
	for _, base := range []string{"", demo.ReleaseBase} {
		r, err := p.Review(t.Context(), base)
		if err != nil {
			t.Fatal(err)
		}
		cut := func(room int) (text string, leftOut, vitalLeftOut int) {
			list := bulletList{full: true}
			for _, row := range r.Rows() {
				list.add(row, nil)
			}
			kept, leftOut, vitalLeftOut := list.within(room)
			return string(kept), leftOut, vitalLeftOut
		}
		text, leftOut, vitalLeftOut := cut(6000)
		if len(text) > 6000 || leftOut < 100 || vitalLeftOut > 0 {
			t.Errorf("%d bytes, without %d lines, of which %d are vital", len(text), leftOut, vitalLeftOut)
		}
		for _, want := range []string{`"s3:*"`, `user["bob"]`, `module.service["stock"].terraform_data.server[2]`, "CostCenter"} {
			if !strings.Contains(text, want) {
				t.Errorf("with the base %q, it lacks %s", base, want)
			}
		}
		if text, _, vitalLeftOut := cut(1500); vitalLeftOut == 0 || strings.Contains(text, "alarm[1]") || !strings.Contains(text, `"s3:*"`) {
			t.Errorf("with too little room it keeps\n%s", text)
		}
	}
}
