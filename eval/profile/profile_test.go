package profile

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func parse(t *testing.T, engine string) *Profile {
	t.Helper()
	p, err := Parse(engine)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestParseNamesTheRelease(t *testing.T) {
	for engine, want := range map[string]string{
		"tofu":                   "OpenTofu 1.11.5",
		"terraform":              "Terraform 1.15.5",
		"OpenTofu@v1.9.1":        "OpenTofu 1.9.1",
		"terraform@1.5":          "Terraform 1.5",
		"tofu@1.13.0-dev":        "OpenTofu 1.13.0-dev",
		"terraform@1.10.0+build": "Terraform 1.10.0+build",
	} {
		if p := parse(t, engine); p.String() != want || p.Note != "" {
			t.Errorf("%s is %s with the note %q; want %s and none", engine, p, p.Note, want)
		}
	}
}

func TestParseRefusesOtherText(t *testing.T) {
	for _, engine := range []string{"", "pulumi@3.0.0", "@1.9.1", "tofu@1", "tofu@latest", "tofu@1.x", "tofu@1.9.1.2", "tofu@1..1", "tofu@-1.9"} {
		if p, err := Parse(engine); err == nil {
			t.Errorf("%q is taken for %s", engine, p)
		}
	}
}

func TestVersionOutsideTheRangeGetsTheNearestProfile(t *testing.T) {
	for engine, nearest := range map[string]string{
		"terraform@0.14.11": "terraform@1.3.0",
		"terraform@1.2.9":   "terraform@1.3.0",
		"terraform@1.17.0":  "terraform@1.16",
		"tofu@1.5.0":        "tofu@1.6.0",
		"tofu@2.0.0":        "tofu@1.13",
	} {
		p, want := parse(t, engine), parse(t, nearest)
		if p.Behaviour != want.Behaviour || !slices.Equal(p.Functions(), want.Functions()) || want.Note != "" {
			t.Errorf("%s does not behave as %s", p, want)
		}
		if !strings.HasSuffix(p.Note, "treats "+p.Version+" as "+want.release.series()) {
			t.Errorf("%s has the note %q", p, p.Note)
		}
	}
}

func TestBackportHoldsToTheEndOfItsSeries(t *testing.T) {
	for version, want := range map[string]bool{
		"1.7.4": false, "1.7.5": true, "1.7": true, "1.8.0": false, "1.8.4": false, "1.8.5": true,
		"1.9.0-rc1": true, "1.9.0": true, "1.13.2": true,
	} {
		if got := parse(t, "tofu@"+version).ProviderFunctionsSkipUnknowns; got != want {
			t.Errorf("%s: %t; want %t", version, got, want)
		}
	}
}

func TestBehaviourCanEnd(t *testing.T) {
	for engine, want := range map[string]bool{"terraform@1.3.0": true, "terraform@1.5": true, "terraform@1.6.0": false, "tofu@1.6.0": false} {
		if got := parse(t, engine).TryNeedsKnownReferences; got != want {
			t.Errorf("%s: %t; want %t", engine, got, want)
		}
	}
}

func TestEveryFieldHasOneRow(t *testing.T) {
	var b Behaviour
	rows := map[*bool]int{}
	for _, d := range b.differences() {
		rows[d.field]++
	}
	for field, value := range reflect.ValueOf(&b).Elem().Fields() {
		if n := rows[value.Addr().Interface().(*bool)]; n != 1 {
			t.Errorf("%s has %d rows", field.Name, n)
		}
	}
}

func TestHistoryInWords(t *testing.T) {
	tofu, terraform := parse(t, "tofu@1.9.1"), parse(t, "terraform@1.5.7")
	for _, c := range []struct {
		history        History
		since, lacking string
	}{
		{tofu.History(&tofu.ProviderFunctionsInDynamic), "OpenTofu 1.10.7 and 1.11.0", "OpenTofu 1.7.0 to 1.10.6"},
		{tofu.History(&tofu.ProviderFunctionsSkipUnknowns), "OpenTofu 1.7.5, 1.8.5 and 1.9.0", "OpenTofu 1.7.0 to 1.7.4 and 1.8.0 to 1.8.4"},
		{tofu.History(&tofu.Refinements), "OpenTofu 1.6.0", ""},
		{terraform.History(&terraform.Refinements), "Terraform 1.6.0", "Terraform 1.3.0 to 1.5.x"},
		{terraform.History(&terraform.Enabled), "", "every release of Terraform"},
		{terraform.FunctionHistory("templatestring"), "Terraform 1.9.0", "Terraform 1.3.0 to 1.8.x"},
	} {
		if since, lacking := c.history.Since(), c.history.Lacking(); since != c.since || lacking != c.lacking {
			t.Errorf("since %q, lacking in %q; want %q and %q", since, lacking, c.since, c.lacking)
		}
	}
}

func TestFunctionsComeWithTheirRelease(t *testing.T) {
	for _, c := range []struct {
		engine, function string
		want             bool
	}{
		{"terraform@1.4", "strcontains", false},
		{"terraform@1.5.0", "strcontains", true},
		{"terraform@1.7", "core::upper", false},
		{"terraform@1.8.0", "core::upper", true},
		{"terraform", "urldecode", false},
		{"tofu@1.12", "assumenotnull", false},
		{"tofu@1.13.0", "assumenotnull", true},
		{"tofu", "nosuch", false},
	} {
		if got := parse(t, c.engine).Has(c.function); got != c.want {
			t.Errorf("%s has %s: %t", c.engine, c.function, got)
		}
	}
}

func TestLaterMeetsEveryLaterBehaviour(t *testing.T) {
	p := parse(t, "tofu@1.9.1")
	later := p.Later()
	if !slices.IsSortedFunc(later, func(a, b *Profile) int { return a.release.compare(b.release) }) || !p.release.before(later[0].release) {
		t.Errorf("after %s come %s", p, later)
	}
	fixed := slices.IndexFunc(later, func(p *Profile) bool { return p.ProviderFunctionsInDynamic })
	if fixed < 0 || later[fixed].Version != "1.10.7" {
		t.Errorf("the fix is at %d of %s", fixed, later)
	}
	if last := parse(t, "tofu@1.13").Later(); len(last) > 0 {
		t.Errorf("after the newest release come %s", last)
	}
}
