package trace

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/depend"
	"planx/internal/ctyval"
	"planx/internal/mark"
	"planx/planread/addr"
	"planx/planread/config"
	"planx/planread/schema"
)

// attributes asks a resource instance. An unknown there comes from an argument, or is born in the resource.
func (w *walker) attributes(step *Step, i *eval.Instance, q Question) {
	object := w.query.Object(i)
	if q.Aspect.aboutMarks() && object.Value.IsMarked() {
		step.add(markSource(i.Scope(), i.Block.DeclRange(), i.String(), "is an ephemeral resource"))
		return
	}
	if !object.Value.IsKnown() {
		if diags := w.query.Configuration(i).Diagnostics; diags.HasErrors() {
			step.add(failedStep(i.Scope(), i.String(), diags))
		} else {
			step.add(unavailable(i.Scope(), i.Block.DeclRange(), i.String(), object.Gap))
		}
		return
	}
	key, rest, deeper := q.on(object.Value).inner()
	if !deeper {
		return
	}
	for _, attribute := range selected(bare(object.Value), key) {
		if name, _ := textOf(attribute.key); rest.Open(attribute.value) {
			step.add(w.attribute(i, name, attribute.value, rest))
		}
	}
}

func (w *walker) attribute(i *eval.Instance, name string, value cty.Value, q Question) *Step {
	address, at := i.String()+"."+name, writtenAt(i.Block, name)
	return w.once(asked{name: address, question: q.id()}, at, func() *Step {
		step := &Step{Kind: Definition, Scope: i.Scope(), Name: address, Range: at, Question: q, Value: value}
		if q.Aspect.aboutMarks() {
			w.markedAttribute(step, i, name)
			return step
		}
		for _, spot := range unknownSpots(value, q, cty.GetAttrPath(name)) {
			if w.stopsAtResources {
				step.add(born(i.Scope(), &Origin{Address: i.String() + addr.FormatPath(spot.path), Instance: i, Path: spot.path}, spot.value))
				continue
			}
			before := len(step.Causes)
			if w.argument(step, i, name, spot); len(step.Causes) == before && !spot.inherited(w, i) {
				step.add(w.bornIn(i, spot))
			}
		}
		if len(step.Causes) == 1 && step.Causes[0].Kind >= Born {
			return step.Causes[0]
		}
		if len(step.Causes) == 0 {
			return nil
		}
		return step
	})
}

// writtenAt is where a block sets an attribute, or else its header.
func writtenAt(b *eval.Block, name string) hcl.Range {
	if argument := b.Body().Attributes[name]; argument != nil {
		return argument.Range
	}
	for _, block := range b.Body().Blocks {
		if block.Type == name && block.Dynamic != nil {
			return block.Dynamic.ForEach.Range()
		} else if block.Type == name {
			return block.DeclRange
		}
	}
	return b.DeclRange()
}

// spot is an unknown inside an attribute, with the part of the question that is left when it is reached.
type spot struct {
	path  cty.Path
	value cty.Value
	left  Question
}

// question asks the whole attribute for just this spot.
func (s spot) question() Question {
	keys := make([]cty.Value, len(s.path)-1)
	for n, step := range s.path[1:] {
		keys[n] = ctyval.StepKey(step)
	}
	return s.left.under(keys...)
}

// inherited reports whether the argument is unknown at this very spot, so that the resource did not make it so.
func (s spot) inherited(w *walker, i *eval.Instance) bool {
	name, _ := textOf(ctyval.StepKey(s.path[0]))
	argument := i.Block.Body().Attributes[name]
	if argument == nil {
		return false
	}
	q := s.question()
	q.Path, q.Aspect = q.Path[:len(s.path)-1], Shape
	if !q.Open(w.result(i.Scope(), argument.Expr).Value) {
		return false
	}
	// The plan drops what was known of an unknown, so a question that the argument settles needs it whole.
	return len(s.left.Path) > 0
}

func unknownSpots(v cty.Value, q Question, path cty.Path) []spot {
	v = bare(v)
	if q = q.on(v); !q.Open(v) {
		return nil
	}
	if !v.IsKnown() {
		return []spot{{path, v, q}}
	}
	key, rest, deeper := q.inner()
	if !deeper || (v.Type().IsSetType() && q.startsAtAnyDepth()) {
		key, rest = anyKey, Question{} // a set, whose elements are its keys
	}
	var spots []spot
	for _, e := range selected(v, key) {
		var step cty.PathStep = cty.IndexStep{Key: e.key}
		if v.Type().IsObjectType() {
			step = stepOf(e.key)
		}
		spots = append(spots, unknownSpots(e.value, rest, append(slices.Clone(path), step))...)
	}
	return spots
}

// argument asks what the configuration sets an attribute to.
func (w *walker) argument(step *Step, i *eval.Instance, name string, at spot) {
	body, q := i.Block.Body(), at.question()
	argument := body.Attributes[name]
	if argument == nil {
		w.body(step, i.Scope(), body, w.query.Schema(i.Block), q.under(cty.StringVal(name)))
		return
	}
	before := len(step.Causes)
	given := w.result(i.Scope(), argument.Expr).Value
	questions := []Question{q}
	if len(at.path) > 1 {
		questions = beforeConversion(step, given, step.Value, q)
	}
	for _, q := range questions {
		step.add(w.ask(i.Scope(), argument.Expr, q))
	}
	if len(step.Causes) > before || len(at.path) > 1 || bare(given).IsWhollyKnown() {
		return
	}
	// The argument settles the question, but its unknowns made the provider plan less than it was given.
	if step.add(w.ask(i.Scope(), argument.Expr, Question{})) != nil && q.structural() {
		step.lose(ProviderBlur, "The provider plans %s as a plain unknown, though more is known of its argument; references see the planned value.", name)
	}
}

// body asks the arguments and nested blocks that a question's path selects.
func (w *walker) body(step *Step, s eval.Scope, body *config.Body, shape *schema.Block, q Question) {
	key, rest, deeper := q.ofMapping().inner()
	if !deeper {
		return
	}
	wanted, specific := textOf(key)
	for _, argument := range depend.Attributes(body.Attributes) {
		if !specific || argument.Name == wanted {
			step.add(w.ask(s, argument.Expr, rest))
		}
	}
	done := map[string]bool{}
	for _, block := range body.Blocks {
		if !done[block.Type] && (!specific || block.Type == wanted) {
			done[block.Type] = true
			w.nestedBlocks(step, s, body, block.Type, shape, rest)
		}
	}
}

func (w *walker) nestedBlocks(step *Step, s eval.Scope, body *config.Body, blockType string, parent *schema.Block, q Question) {
	var shape *schema.Block
	key, rest, deeper := q.inner()
	ordered := false
	if parent != nil && parent.Blocks[blockType] != nil {
		nested := parent.Blocks[blockType]
		shape, ordered = &nested.Block, nested.Nesting == schema.List
		if nested.Nesting == schema.Single || nested.Nesting == schema.Group {
			rest = q
		}
	} else if key.Type() == cty.String {
		rest = q
	}
	blocks, _ := w.query.NestedBlocks(s, body, blockType)
	wanted, specific := indexOf(key)
	specific = specific && ordered && !slices.ContainsFunc(blocks, eval.Nested.StandsIn)
	for n, block := range blocks {
		if block.StandsIn() && step.guard(w.ask(s, block.Block.Dynamic.ForEach, Question{Aspect: Shape})) != nil {
			step.lose(UnknownBlocks, "A dynamic block over an unknown collection makes all the %s blocks unknown, constant content included.", blockType)
		}
		if deeper && (!specific || n == wanted) {
			w.body(step, block.Scope, block.Block.Body, shape, rest)
		}
	}
}

// bornIn gives the step for an unknown that no argument explains.
func (w *walker) bornIn(i *eval.Instance, at spot) *Step {
	address, decl := i.String()+addr.FormatPath(at.path), i.Block.DeclRange()
	object, shape := w.query.Object(i), w.query.Schema(i.Block)
	name, _ := textOf(ctyval.StepKey(at.path[0]))
	unplanned := shape == nil && object.Change == nil
	asksType := at.left.Aspect == Type && (unplanned || (shape == nil && slices.ContainsFunc(at.left.Path, func(key cty.Value) bool { return !isAnyDepth(key) })))
	switch {
	case object.Gap != "":
		return unavailable(i.Scope(), decl, address, object.Gap)
	case asksType, unplanned && i.Block.Sets(name) && i.Block.Body().Attributes[name] == nil:
		gap := unavailable(i.Scope(), decl, address, "its type is in the provider's schema, which planx does not have (--providers or --schema gives it)")
		gap.LacksType = true
		return gap
	}
	origin := &Origin{Address: address, Instance: i, Path: at.path, Range: decl}
	if gap := w.classify(origin, object); gap != nil {
		return gap
	}
	switch timing, needs := w.Timing(i, at.path); timing {
	case eval.WhilePlanning:
		return w.workedOut(i, address, at, needs)
	case eval.ProbablyAtApply:
		origin.Guessed = true
	case eval.AtApply:
	}
	step := born(i.Scope(), origin, at.value)
	step.Question = at.left
	if at.left.Aspect != Whole && at.left.Aspect != Null && !at.value.Type().IsPrimitiveType() {
		step.lose(OpaqueAttribute, "The provider plans %s as one unknown, with no keys or length.", name)
	}
	return step
}

// workedOut gives the step for an attribute that the provider works out while it plans, from arguments that may be unknown.
func (w *walker) workedOut(i *eval.Instance, address string, at spot, needs []string) *Step {
	step := &Step{Kind: Definition, Scope: i.Scope(), Name: address, Range: i.Block.DeclRange(), Question: at.left, Value: at.value}
	for _, name := range needs {
		step.add(w.arguments(i, Question{}.under(cty.StringVal(name))))
	}
	if len(step.Causes) == 0 {
		return unavailable(i.Scope(), step.Range, address, "its provider works it out while planning, and no plan holds the result")
	}
	return step
}

func (w *walker) markedAttribute(step *Step, i *eval.Instance, name string) {
	if argument := i.Block.Body().Attributes[name]; argument != nil && step.add(w.ask(i.Scope(), argument.Expr, step.Question)) != nil {
		return
	}
	step.Kind, step.Note = MarkSource, "is sensitive in its provider's schema"
	if !mark.Within(step.Value, mark.Sensitive) {
		step.Note = "is ephemeral"
	}
}
