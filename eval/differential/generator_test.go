package differential

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"planx/eval/profile"
)

// generator writes expressions that one release can parse.
type generator struct {
	*rand.Rand
	profile *profile.Profile
}

var (
	separator   = regexp.MustCompile(`\s\|\s+`)
	placeholder = regexp.MustCompile(`«[a-z0-9]*»`)
	callName    = regexp.MustCompile(`\b([a-z][a-z0-9]*)\(`)
	mainKinds   = []string{"s", "s", "n", "b", "l", "l", "m", "m", "o", "os", "ns", "bs", "ls"}
)

// generate returns count different expressions. It goes round all the forms in
// turn for the outermost one, so that a short run still has each of them.
func generate(p *profile.Profile, seed uint64, count int) []string {
	g := generator{rand.New(rand.NewPCG(seed, 0)), p}
	var outermost []string
	for _, name := range append(slices.Compact(slices.Clone(mainKinds)), "a") {
		outermost = append(outermost, g.forms(grammar[name].forms+" | "+strings.ReplaceAll(anyKind, "«»", "«"+name+"»"))...)
	}
	seen := map[string]bool{}
	var all []string
	for i := 0; len(all) < count; i++ {
		source := g.fill(outermost[i%len(outermost)], []int{0, 0, 1, 1, 2}[g.IntN(5)])
		if strings.Contains(source, "var.passing") {
			source = "ephemeralasnull(" + source + ")" // no plan shows an ephemeral value
		}
		if !seen[source] {
			seen[source] = true
			all = append(all, source)
		}
	}
	return all
}

// forms splits a list and keeps the forms whose functions the release has.
func (g generator) forms(list string) []string {
	return slices.DeleteFunc(separator.Split(list, -1), func(form string) bool {
		return slices.ContainsFunc(callName.FindAllStringSubmatch(form, -1), func(call []string) bool { return !g.profile.Has(call[1]) })
	})
}

func (g generator) pick(list string) string {
	forms := g.forms(list)
	return forms[g.IntN(len(forms))]
}

func (g generator) percent(chance int) bool { return g.IntN(100) < chance }

func (g generator) fill(form string, depth int) string {
	if g.profile.CoreNamespace && g.percent(3) && callName.FindStringIndex(form) != nil && callName.FindStringIndex(form)[0] == 0 {
		form = "core::" + form
	}
	return placeholder.ReplaceAllStringFunc(form, func(hole string) string {
		return g.expression(strings.Trim(hole, "«»"), depth)
	})
}

func (g generator) expression(name string, depth int) string {
	switch {
	case name == "type":
		all := separator.Split(types, -1)
		return all[g.IntN(len(all))]
	case name == "a" && g.percent(80):
		name = mainKinds[g.IntN(len(mainKinds))]
	case g.percent(5): // an operand of the wrong kind, or of none
		name = "a"
		if g.percent(40) {
			name = mainKinds[g.IntN(len(mainKinds))]
		}
	}
	k := grammar[name]
	if k.like != "" {
		k.unknown = grammar[k.like].unknown
	}
	var source string
	switch {
	case depth > 0 && g.percent(15):
		source = g.fill(strings.ReplaceAll(g.pick(anyKind), "«»", "«"+name+"»"), depth-1)
	case k.forms != "" && (depth > 0 || k.like != "") && g.percent(70):
		source = g.fill(g.pick(k.forms), max(0, depth-1))
	case g.percent(35) || name == "a" && g.percent(50):
		source = g.pick(k.unknown)
	default:
		source = g.pick(k.known)
	}
	switch {
	case g.percent(10):
		return "sensitive(" + source + ")"
	case g.profile.Ephemeral && g.percent(2):
		return "(true ? " + source + " : (var.passing ? null : null))" // known in validation too
	case source[0] >= '0' && source[0] <= '9':
		return "(" + source + ")" // or a dot after it would be a decimal point
	}
	return source
}
