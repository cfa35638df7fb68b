package rename

import (
	"maps"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/ref"
	"planx/explain/change"
	"planx/internal/ctyval"
	"planx/planread/addr"
	"planx/planread/plan"
	"planx/planread/rawjson"
)

// stored is an object of the state.
type stored struct {
	address addr.Instance
	value   plan.Value
	leaves  leafSet
	tainted bool
	// destroyed is the plan's entry if the object is a departure: one that the plan destroys, and that a move could keep.
	destroyed *plan.Change
	// pair is set while the search assumes that this departure moves.
	pair *pair
}

func (o *stored) isFree() bool { return o.destroyed != nil && o.pair == nil }

// arrival is an object that the plan creates, of a family with departures.
type arrival struct {
	address addr.Instance
	created *plan.Change
	family  *family
	// instance is nil without the sources.
	instance *eval.Instance
	// holdsSecret says that its provider gives it a sensitive value.
	holdsSecret bool

	// planned is what the plan knows of it, and values adds what the pairs so far make known.
	planned, values values
	pair            *pair
}

// makesUp reports whether the object holds a generated value, such as a password or a key.
func (a *arrival) makesUp() bool { return a.family.generator || a.holdsSecret }

// values is what is known of a new object.
type values struct {
	leaves leafSet
	// open holds the arguments, and parts of them, that are still unknown.
	open fieldSet
	// loose holds what is not compared: what the provider will choose, and what ignore_changes names.
	loose fieldSet
	// namesake is what [inventory.namesake] has found, once isSearched.
	namesake   *stored
	isSearched bool
}

// inventory is the objects of the families in which a plan both destroys and creates.
type inventory struct {
	plan       *plan.Plan
	families   map[string]*family
	arrivals   []*arrival
	departures map[string]*stored // by address
	// moved returns the address to which the sources' existing moved blocks take an instance.
	moved func(addr.Instance) addr.Instance
	// ids holds the id and the ARN of every object of the state.
	ids func() map[string]bool
	// bearers holds, for each name in the families, the object that has it, or nil if several do.
	bearers func() map[string]*stored
}

func takeInventory(p *plan.Plan, moved func(addr.Instance) addr.Instance) *inventory {
	inv := &inventory{plan: p, families: map[string]*family{}, departures: map[string]*stored{}, moved: moved}
	inv.ids = sync.OnceValue(func() map[string]bool { return idsOf(p) })
	inv.bearers = sync.OnceValue(inv.findBearers)
	destroyed, created := inv.candidates()
	hasDepartures := map[string]bool{}
	for _, c := range destroyed {
		hasDepartures[familyName(c.Resource)] = true
	}
	for _, c := range created {
		if name := familyName(c.Resource); hasDepartures[name] {
			inv.arrivals = append(inv.arrivals, &arrival{address: c.Instance(), created: c, family: inv.family(name)})
		}
	}
	for _, object := range p.Prior {
		f := inv.families[familyName(object.Resource)]
		if f == nil || object.Resource.Mode != addr.Managed || object.Deposed != "" {
			continue
		}
		o := &stored{address: object.Instance(), value: object.Value, tainted: object.Tainted, destroyed: destroyed[object.Address]}
		o.leaves = leavesOf(f, object.Value.Data)
		f.stored = append(f.stored, o)
		for _, l := range o.leaves.list {
			f.holders[l] = append(f.holders[l], o)
		}
		if o.destroyed != nil {
			inv.departures[object.Address] = o
		}
	}
	return inv
}

func (inv *inventory) family(name string) *family {
	if inv.families[name] == nil {
		inv.families[name] = newFamily(name)
	}
	return inv.families[name]
}

// candidates lists the plan's destroys and creates, except those that a moved block written after the plan already pairs.
func (inv *inventory) candidates() (destroyed map[string]*plan.Change, created []*plan.Change) {
	destroyed, taken := map[string]*plan.Change{}, map[string]bool{}
	for _, c := range inv.plan.Changes {
		if c.Action != plan.Delete || c.Deposed != "" || c.Resource.Mode != addr.Managed {
			continue
		}
		origin := inv.origin(c)
		if target := inv.moved(origin); target.Equal(origin) && !inv.isRedirected(c) {
			destroyed[c.Address] = c
		} else {
			taken[target.String()] = true
		}
	}
	// An object that was deleted outside the engine is created again at its own address.
	for _, c := range inv.plan.Drift {
		taken[c.Address] = true
	}
	for _, c := range inv.plan.Changes {
		if c.Action == plan.Create && c.Resource.Mode == addr.Managed && !taken[c.Address] {
			created = append(created, c)
		}
	}
	return destroyed, created
}

// origin returns the `from` that a new moved block needs for c's object: its address after the sources' existing moved blocks.
// The engine's implied move to or from [0] is ignored, since it stops once a moved block names the resource.
func (inv *inventory) origin(c *plan.Change) addr.Instance {
	if c.PreviousAddress == "" {
		return c.Instance()
	}
	previous, _ := c.PreviousInstance()
	if target := inv.moved(previous); target.Resource == c.Resource {
		return target
	}
	return c.Instance()
}

// isRedirected reports whether the sources now take an object, which the plan moves, to another block than the plan does.
func (inv *inventory) isRedirected(c *plan.Change) bool {
	previous, moves := c.PreviousInstance()
	if c.PreviousAddress == "" || !moves {
		return false
	}
	target := inv.moved(previous)
	return !target.Equal(previous) && !target.WithoutKeys().Equal(c.Instance().WithoutKeys())
}

// leavesOf returns the leaves of an object in raw JSON, which holds only its known values.
func leavesOf(f *family, object plan.Raw) (leaves leafSet) {
	flattenJSON(f.root, rawjson.NewReader(object), leaves.add)
	return leaves
}

// eachArgument visits an object's attributes in the order of their names.
func eachArgument(f *family, object cty.Value, visit func(*field, cty.Value)) {
	attributes := ctyval.Attributes(object)
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		if at := f.root.child(name); !at.isRepeat() {
			visit(at, attributes[name])
		}
	}
}

func idsOf(p *plan.Plan) map[string]bool {
	ids := map[string]bool{}
	for _, object := range p.Prior {
		for _, text := range change.TopLevelTexts(object.Value, "id", "arn") {
			ids[text] = true
		}
	}
	return ids
}

func (inv *inventory) findBearers() map[string]*stored {
	bearers := map[string]*stored{}
	for _, f := range inv.families {
		for l, holders := range f.holders {
			if !l.field.names {
				continue
			}
			if other, seen := bearers[l.text]; len(holders) > 1 || seen && other != holders[0] {
				bearers[l.text] = nil
			} else {
				bearers[l.text] = holders[0]
			}
		}
	}
	return bearers
}

// sets reports whether the sources set an argument. Without the sources, it is always true.
func (a *arrival) sets(argument string) bool {
	return a.instance == nil || a.instance.Block.Sets(argument)
}

// readPlan sets a.planned and a.values from the plan. Unknowns in arguments are open until resolve fills them in.
func (a *arrival) readPlan() {
	v := values{open: fieldSet{}, loose: a.ignored()}
	eachArgument(a.family, change.Decoded(a.created.After), func(at *field, attribute cty.Value) {
		isArgument := a.instance != nil && a.sets(sourceName(a.address.Resource, at))
		unknown := func(f *field) {
			if isArgument && !v.loose.covers(f) {
				v.open[f] = true
			} else {
				v.loose[f] = true
			}
		}
		flatten(at, attribute, v.addUnlessLoose, unknown)
		if !isArgument && !attribute.IsKnown() && attribute.IsMarked() {
			a.holdsSecret = true
		}
	})
	a.planned, a.values = v, v
}

func (v *values) addUnlessLoose(l leaf) {
	if !v.loose.covers(l.field) {
		v.leaves.add(l)
	}
}

// sourceName returns the name of f's argument as r's block writes it: a null_resource has triggers, not triggers_replace.
func sourceName(r addr.Resource, f *field) string {
	if r.Type == "null_resource" && f.isTrigger {
		return "triggers"
	}
	return f.argument
}

// ignored returns the fields in ignore_changes. For `all` it returns none, since nothing would be left to compare.
func (a *arrival) ignored() fieldSet {
	ignored := fieldSet{}
	if a.instance == nil {
		return ignored
	}
	for _, traversal := range a.instance.Block.Resource.IgnoreChanges {
		f := a.family.root
		for _, step := range ref.Steps(traversal) {
			if key := ctyval.StepKey(step); key.Type() == cty.String {
				f = f.child(key.AsString())
			} else if position, whole := ctyval.WholeNumber(key); whole {
				f = f.element(position)
			}
		}
		ignored[f] = true
	}
	return ignored
}

// resolve sets a.values to the planned values, with the unknown arguments filled in from the evaluated configuration.
func (a *arrival) resolve(configuration cty.Value) {
	v := values{open: fieldSet{}, loose: a.planned.loose}
	v.leaves = a.planned.leaves.clone()
	isOpen := map[string]bool{}
	for f := range a.planned.open {
		isOpen[f.argument] = true
	}
	if !configuration.IsKnown() {
		return
	}
	eachArgument(a.family, configuration, func(at *field, argument cty.Value) {
		if !isOpen[at.argument] {
			return
		}
		known := func(l leaf) {
			if a.planned.open.covers(l.field) {
				v.addUnlessLoose(l)
			}
		}
		flatten(at, argument, known, func(f *field) {
			if !v.loose.covers(f) {
				v.open[f] = true
			}
		})
	})
	// Where a provider's plan is unknown, the provider may add to what the sources set.
	if !a.family.standIn {
		v.loose = maps.Clone(v.loose)
		maps.Copy(v.loose, a.planned.open)
	}
	a.values = v
}
