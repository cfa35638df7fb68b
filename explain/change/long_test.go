package change_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"planx/explain/change"
	"planx/planread/addr"
)

func TestLongDiffsChangeOnlyWhatChanges(t *testing.T) {
	lines := func(word string) (lines []string) {
		for n := range 10_000 {
			if n%16 == 0 {
				lines = append(lines, fmt.Sprint("echo ", word, n))
			} else {
				lines = append(lines, fmt.Sprint("echo kept", n%1000))
			}
		}
		return lines
	}
	asList := func(lines []string) cty.Value {
		var elements []cty.Value
		for _, line := range lines {
			elements = append(elements, cty.StringVal(line))
		}
		return cty.ListVal(elements)
	}
	asText := func(lines []string) cty.Value { return cty.StringVal(strings.Join(lines, "\n")) }

	before, after := lines("old"), lines("new")
	for name, form := range map[string]func([]string) cty.Value{"list": asList, "text": asText} {
		var result []string
		counts := map[change.Op]int{}
		for _, e := range change.Compare(form(before), form(after), change.DiffOptions{}).Children {
			counts[e.Op]++
			if e.Op != change.Removed {
				result = append(result, e.Value().AsString())
			}
		}
		if !slices.Equal(result, after) || counts[change.Removed] != 625 || counts[change.Added] != 625 {
			t.Errorf("%s: 625 of 10,000 change, and the diff has %v", name, counts)
		}
	}
}

func TestChangedPathsNameKeysButNoneOfASecret(t *testing.T) {
	c := everyChange(t).Block("", addr.Resource{Type: "terraform_data", Name: "documents"}).Change(addr.NoKey)
	var got []string
	for _, path := range change.ChangedPaths(c) {
		got = append(got, addr.PathText(path))
	}
	want := `input.echo input.key input.policy input.ports input.rules input.script input.tags["app.kubernetes.io/name"] input.tags.名前 input.token input.values output`
	if strings.Join(got, " ") != want {
		t.Error(got)
	}
	secret := func(key string) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"env": cty.ObjectVal(map[string]cty.Value{key: cty.True}).Mark("sensitive")})
	}
	if paths := change.ChangedKeys(secret("a"), secret("b"), nil); change.ListedPaths(paths) != "env" {
		t.Error(paths)
	}
}

func TestChangedPathsAreThoseOfTheDecodedValues(t *testing.T) {
	for _, c := range everyChange(t).Changes {
		if got := change.ChangedPaths(c); got != nil {
			before, after := change.Sides(c)
			if want := change.ChangedKeys(before, after, nil); fmt.Sprintf("%#v", got) != fmt.Sprintf("%#v", want) {
				t.Errorf("%s: got %#v, want %#v", c.Address, got, want)
			}
		}
	}
}
