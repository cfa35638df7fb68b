package report

import (
	"maps"
	"slices"

	"planx/explain/change"
	"planx/explain/present"
	"planx/internal/english"
	"planx/planread/addr"
	"planx/planread/plan"
)

// Detail is how much of a plan is listed.
type Detail struct {
	Diffs     bool // the diff of every object that changes
	Unchanged bool // unchanged objects and attributes too
}

// noSymbol fills the gutter in which each row has the sign of its change.
const noSymbol = "    "

// treeWriter writes nodes of a plan's tree as an indented list.
type treeWriter struct {
	*Page
	Detail
	state bool // a state has no changes, so all of it is listed
}

func (w treeWriter) lists(n *change.Node) bool { return w.Unchanged || w.state || n.IsNews() }

func (w treeWriter) children(indent present.Safe, n *change.Node) {
	for _, child := range n.Children() {
		if w.lists(child) {
			w.node(indent, child)
		}
	}
}

func (w treeWriter) section(n *change.Node) {
	if n != nil && slices.ContainsFunc(n.Children(), w.lists) {
		w.line()
		w.line(w.paint(strong, present.Own(english.Capitalised(n.Label))))
		w.children("", n)
	}
}

func (w treeWriter) node(indent present.Safe, n *change.Node) {
	label := w.safe.Address(n.Label)
	switch n.Kind {
	case change.KindInstance, change.KindOutput, change.KindDrift:
		w.object(indent, label, n)
	case change.KindCheck:
		w.check(indent, label, n.Check)
	case change.KindBlock, change.KindAlike:
		w.instances(indent, label, n)
	default:
		w.module(indent, label, n)
	}
}

// module lists a module instance, a call or a fold. Where many instances of a call are simply created,
// their blocks are added up.
func (w treeWriter) module(indent, label present.Safe, n *change.Node) {
	if !w.addsUp(n) {
		w.line(noSymbol, indent, w.paint(place, label), w.aside(w.counts(n)))
		w.children(indent+"  ", n)
		return
	}
	w.line(noSymbol, indent, w.paint(place, label+"[*]"), w.aside(present.Counted(n.Size, "instance")+"; "+present.Own(n.Counts.String())))
	created := map[string]int{}
	addUp(created, "", n)
	for _, block := range slices.Sorted(maps.Keys(created)) {
		w.line(w.symbol("+", change.Create), indent+"  ", w.safe.Address(block), w.aside(present.Number(created[block])+" to create"))
	}
}

func (w treeWriter) addsUp(n *change.Node) bool {
	const fewest = 3
	listsEach := w.Diffs || w.Unchanged || w.state
	onlyCreates := n.Counts.Of(change.Create) == n.Counts.Changes
	return n.Kind == change.KindCall && n.Size >= fewest && onlyCreates && !listsEach
}

// addUp counts the changes below a node by block, whatever the keys of the modules on the way.
func addUp(changed map[string]int, prefix string, n *change.Node) {
	for _, child := range n.Children() {
		switch {
		case !child.Counts.Any():
		case child.Kind == change.KindBlock || child.Kind == change.KindInstance:
			changed[prefix+child.Resource.String()] += child.Counts.Changes
		case child.Kind == change.KindCall:
			addUp(changed, prefix+child.Label+"[*].", child)
		case n.Kind == change.KindCall:
			addUp(changed, prefix, child)
		default:
			addUp(changed, prefix+child.Label+".", child)
		}
	}
}

func (w treeWriter) counts(n *change.Node) present.Safe {
	if n.Counts.Changes == 0 {
		return present.Counted(n.Counts.Objects, "object")
	}
	return present.Own(n.Counts.String())
}

// instances writes a block or a group of like changes. It lists the members only if the group's own line does not say enough.
func (w treeWriter) instances(indent, label present.Safe, n *change.Node) {
	if only := n.Children(); len(only) == 1 && n.Kind == change.KindBlock && only[0].Kind == change.KindInstance {
		w.object(indent, label+w.safe.Address(only[0].Label), only[0])
		return
	}
	category, alone := n.Counts.Sole()
	alone = alone && (category == change.Unchanged || n.Counts.Of(change.Unchanged) == 0)
	symbol := ""
	if alone && category != change.Replace { // each instance may be replaced in a different order, -/+ or +/-
		symbol = category.Symbol()
	}
	remarks := w.counts(n)
	quiet := alone && (category == change.Create || category == change.Read || category == change.Unchanged)
	if n.Kind == change.KindAlike {
		first := n.Children()[0].Change
		symbol, remarks = change.Symbol(first), present.Join(w.remarks(first, w.sharedKeys(n.Children())), "; ")
		quiet = category != change.Move && category != change.Import && !n.Counts.Destructive()
		if !quiet {
			remarks = present.Own(n.Counts.String())
		}
	}
	w.line(w.symbol(symbol, category), indent, label, w.aside(remarks))
	if !quiet || w.Diffs || w.Unchanged {
		w.children(indent+"  ", n)
	}
}

func (w treeWriter) object(indent, label present.Safe, n *change.Node) {
	c := changeOf(n)
	remarks := w.remarks(c, w.changedKeys(c))
	if n.Kind == change.KindDrift {
		remarks = []present.Safe{w.safe.Text(change.DriftVerb(c))}
	}
	var value present.Safe
	if n.Kind == change.KindOutput {
		value = w.shortValue(c)
	}
	w.line(w.symbol(change.Symbol(c), change.CategoryOf(c)), indent, label, value, w.aside(present.Join(remarks, "; ")))
	if w.Diffs && value == "" {
		w.diff(indent+"      ", c, w.Unchanged)
	}
}

// shortValue returns what follows the name of an output whose change fits on its line.
func (w treeWriter) shortValue(c *plan.Change) present.Safe {
	const longest = 1 << 10 // more is not worth decoding to find that it does not fit
	if len(c.Before.Data)+len(c.After.Data) > longest {
		return ""
	}
	if entry, err := w.compare(c); err == nil && entry.Shape == change.Leaf {
		if text := w.entryText(entry); len(text) < w.Width*2/3 {
			return " = " + text
		}
	}
	return ""
}

// changeOf returns a node's change. An object that is only in the state gets one that changes nothing.
func changeOf(n *change.Node) *plan.Change {
	if n.Change != nil {
		return n.Change
	}
	o := n.Object
	return &plan.Change{
		Address: o.Address, ModuleAddress: o.ModuleAddress, Resource: o.Resource, Key: o.Key,
		Provider: o.Provider, Deposed: o.Deposed, Before: o.Value, After: o.Value,
	}
}

// changedKeys names what an update changes, down to the keys.
func (p *Page) changedKeys(c *plan.Change) []string {
	if c.Action != plan.Update {
		return nil
	}
	return each(change.ChangedPaths(p.safe.Change(c)), addr.PathText)
}

// sharedKeys is changedKeys for updates of the same attributes. Where their keys differ, it names just the attributes.
func (p *Page) sharedKeys(alike []*change.Node) []string {
	const mostCompared = 200 // each has to be decoded
	names := p.changedKeys(alike[0].Change)
	differs := func(n *change.Node) bool { return !slices.Equal(names, p.changedKeys(n.Change)) }
	if len(names) > 0 && (len(alike) > mostCompared || slices.ContainsFunc(alike[1:], differs)) {
		return change.ChangedAttributes(alike[0].Change)
	}
	return names
}

// remarks returns notes on a change beyond what its symbol says. names are the attributes or keys that an update changes.
func (p *Page) remarks(c *plan.Change, names []string) []present.Safe {
	var remarks []string
	c = p.safe.Change(c) // so that no key of a secret is named
	switch {
	case c.Resource.Type == "": // an output
	case c.Action == plan.Update && len(names) > 0:
		const most = 6
		remarks = append(remarks, "changes "+english.FirstOf(names, most))
	case c.Action != plan.Create && c.Action != plan.NoOp:
		remarks = append(remarks, change.Verb(c))
	}
	return each(append(remarks, change.Notes(c)...), p.safe.Text)
}

func (w treeWriter) check(indent, label present.Safe, check *plan.Check) {
	if !change.CheckFailed(check.Status) {
		w.line(noSymbol, indent, label, w.aside(w.safe.Text(check.Status)))
		return
	}
	w.line(w.paint(bad, "  ! "), indent, label, w.aside("failed"))
	for _, instance := range check.Instances {
		for _, problem := range instance.Problems {
			head := indent + "      "
			if instance.Address != check.Address {
				head += w.safe.Address(instance.Address) + ": "
			}
			w.wrapped(head, indent+"        ", w.safe.Text(problem))
		}
	}
}

func (p *Page) symbol(symbol string, category change.Category) present.Safe {
	tone := changed
	switch category {
	case change.Create:
		tone = added
	case change.Delete, change.Replace:
		tone = removed
	default:
	}
	return p.paint(tone, present.Sprintf("%3s ", symbol))
}
