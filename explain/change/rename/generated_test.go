package rename_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"planx/internal/testkit/live"
)

// kind is what a group of objects is, and so how one of them can be recognised.
type kind int

const (
	named    kind = iota // by a name in its triggers
	attached             // only by the id of its parent
	password             // only by the account that uses it, which is the next group
	account              // by its name; it holds its parent's password
)

// group is one object for each label. Its parent is an earlier group.
type group struct {
	kind   kind
	parent int
}

// layout is how one version of the sources writes a group.
type layout struct {
	module, name string
	repetition   string // count, for_each, or "" for a block for each object
	labels       []string
	size         int // an argument that an edit may change
}

var words = strings.Fields("alder birch cedar daisy elm fern gorse hazel iris juniper kelp larch maple nettle oak pine quince rowan sage thyme")

// refactoring draws some groups, and two ways to write them. One label may leave, and another join.
func refactoring(random *rand.Rand) (groups []group, before, after []layout) {
	groups = []group{{kind: named}}
	for len(groups) < 5 {
		switch parent := random.IntN(len(groups)); random.IntN(3) {
		case 0:
			groups = append(groups, group{kind: named})
		case 1:
			if groups[parent].kind != password {
				groups = append(groups, group{attached, parent})
			}
		default:
			groups = append(groups, group{kind: password}, group{account, len(groups)})
		}
	}
	oldLabels := []string{"ines", "mara", "olaf", "kim", "bea"}[:1+random.IntN(5)]
	newLabels := slices.Clone(oldLabels)
	if random.IntN(2) == 0 {
		newLabels[random.IntN(len(newLabels))] = "theo"
	}
	names := random.Perm(len(words))
	draw := func(name int, labels []string) layout {
		labels = slices.Clone(labels)
		random.Shuffle(len(labels), func(i, j int) { labels[i], labels[j] = labels[j], labels[i] })
		module, repetition := []string{"", "", "north", "south"}[random.IntN(4)], []string{"", "count", "for_each"}[random.IntN(3)]
		return layout{module: module, name: words[names[name]], repetition: repetition, labels: labels, size: 1}
	}
	for n, g := range groups {
		old, current := draw(2*n, oldLabels), draw(2*n+1, newLabels)
		// Under one count, no block can follow a new order.
		if staysCounted := old.repetition == "count" && current.repetition == "count"; !staysCounted && random.IntN(2) == 0 {
			current.name = old.name
		}
		if g.kind == named && random.IntN(3) == 0 {
			current.size++
		}
		before, after = append(before, old), append(after, current)
	}
	return groups, before, after
}

func (g group) resourceType() string {
	if g.kind == password {
		return "random_password"
	}
	return "terraform_data"
}

// reference names the object of a label within its module.
func (l layout) reference(g group, label string) string {
	block := g.resourceType() + "." + l.name
	switch l.repetition {
	case "count":
		return fmt.Sprintf("%s[%d]", block, slices.Index(l.labels, label))
	case "for_each":
		return fmt.Sprintf("%s[%q]", block, label)
	default:
		return block + "_" + label
	}
}

func (l layout) address(g group, label string) string {
	if l.module == "" {
		return l.reference(g, label)
	}
	return "module." + l.module + "." + l.reference(g, label)
}

// sources writes the groups. Each hands its ids or passwords, by label, to a local of the root, and from there to its children.
func sources(groups []group, layouts []layout) map[string]string {
	text, arguments := map[string]string{}, map[string]string{}
	for n, g := range groups {
		l := layouts[n]
		parent := fmt.Sprintf("local.group%d", g.parent)
		if hasParent := g.kind == attached || g.kind == account; hasParent && l.module != "" {
			arguments[l.module] += fmt.Sprintf("parent%d = %s\n", n, parent)
			text[l.module] += fmt.Sprintf("variable \"parent%d\" {}\n", n)
			parent = fmt.Sprintf("var.parent%d", n)
		}
		block := func(name, repetition, label string) {
			body := map[kind]string{
				named:    fmt.Sprintf("triggers_replace = \"thing%d-${%s}\"\ninput = { size = %d }", n, label, l.size),
				attached: fmt.Sprintf("triggers_replace = { to = %s[%s], port = %d }", parent, label, n),
				password: "length = 12",
				account:  fmt.Sprintf("input = { name = \"user%d-${%s}\", login = \"password=${%s[%s]}\" }", n, label, parent, label),
			}[g.kind]
			text[l.module] += fmt.Sprintf("resource %q %q {\n%s\n%s\n}\n", g.resourceType(), name, repetition, body)
		}
		list := `["` + strings.Join(l.labels, `", "`) + `"]`
		switch l.repetition {
		case "count":
			block(l.name, fmt.Sprint("count = ", len(l.labels)), list+"[count.index]")
		case "for_each":
			block(l.name, "for_each = toset("+list+")", "each.key")
		}
		values, attribute := "{\n", map[bool]string{false: "id", true: "result"}[g.kind == password]
		for _, label := range l.labels {
			if l.repetition == "" {
				block(l.name+"_"+label, "", `"`+label+`"`)
			}
			values += fmt.Sprintf("%s = %s.%s\n", label, l.reference(g, label), attribute)
		}
		values += "}"
		if l.module != "" {
			text[l.module] += fmt.Sprintf("output \"group%d\" {\nvalue = %s\n}\n", n, values)
			values = fmt.Sprintf("module.%s.group%d", l.module, n)
		}
		text[""] += fmt.Sprintf("locals {\ngroup%d = %s\n}\n", n, values)
	}
	files := map[string]string{"main.tf": text[""]}
	for _, module := range []string{"north", "south"} {
		if text[module] != "" {
			files[module+"/main.tf"] = text[module]
			files["main.tf"] += fmt.Sprintf("module %q {\nsource = \"./%[1]s\"\n%s}\n", module, arguments[module])
		}
	}
	return files
}

// After a random refactoring, the engine makes every move that keeps an object, and no other.
func TestGeneratedRefactorings(t *testing.T) {
	live.Providers(t, "random")
	count := 2
	if live.Full() {
		count = live.Setting("PLANX_COUNT", 100)
	}
	for n := range count {
		seed := live.Setting("PLANX_SEED", 0) + n
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			groups, before, after := refactoring(rand.New(rand.NewPCG(uint64(seed), 0)))
			var want []string
			for n, g := range groups {
				for _, label := range before[n].labels {
					if !slices.Contains(after[n].labels, label) {
						continue
					}
					if from, to := before[n].address(g, label), after[n].address(g, label); from != to {
						want = append(want, from+" -> "+to)
					}
				}
			}
			slices.Sort(want)
			found, replanned := refactored(t, live.Engine(t, "tofu"), sources(groups, before), sources(groups, after))
			if diff := cmp.Diff(want, movesIn(replanned)); diff != "" {
				t.Error(diff)
				for _, m := range found.Possible {
					t.Logf("possible: %s -> %s: %s", m.From, m.To, m.Doubt)
				}
			}
		})
	}
}
