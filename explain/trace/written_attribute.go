package trace

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/depend"
	"planx/internal/ctyval"
	"planx/planread/addr"
	"planx/planread/config"
)

// writtenAttributes asks a resource instance where the part of an attribute is written.
func (w *walker) writtenAttributes(step *Step, i *eval.Instance, q Question) {
	object := w.query.InstanceValue(i)
	key, rest, deeper := q.on(object).inner()
	name, named := textOf(key)
	switch {
	case named:
		step.add(w.writtenAttribute(i, name, rest))
	case deeper && isContainer(object):
		for _, attribute := range entries(object) {
			if name, _ := textOf(attribute.key); i.Block.Sets(name) {
				step.add(w.writtenAttribute(i, name, rest))
			}
		}
	}
	if len(step.Causes) == 0 {
		step.add(supplied(i.Scope(), i.Block.DeclRange(), i.String(), object, "declared here"))
	}
}

func (w *walker) writtenAttribute(i *eval.Instance, name string, q Question) *Step {
	value, exists := ctyval.Element(w.query.InstanceValue(i), cty.StringVal(name))
	if !exists {
		value = cty.DynamicVal
	}
	q = q.on(value)
	address, at := i.String()+"."+name, writtenAt(i.Block, name)
	return w.once(asked{name: address, question: q.id()}, at, func() *Step {
		step := &Step{Kind: Definition, Scope: i.Scope(), Name: address, Range: at, Question: q, Value: value}
		part, _ := q.partOf(value)
		step.veils = part.ContainsMarked() && w.holdsSecret(i, name, q)
		switch echoed, isEcho := echoes[echoKey(i, name)]; {
		case i.Block.Sets(name):
			w.writtenBody(step, i.Scope(), i.Block.Body(), name, value, q)
		case isEcho:
			w.writtenEcho(step, i, echoed)
		}
		if len(step.Causes) > 0 {
			return step
		}
		end := supplied(i.Scope(), i.Block.DeclRange(), address+q.spelledPathText(), part, "set by the provider")
		switch {
		case i.Block.Sets(name):
			end.Note = "not what the sources set: it is kept by ignore_changes, or changed by the provider"
		case i.Block.Resource.Addr.Mode == addr.Data:
			end.Note = "read by this data source"
		case part.IsNull():
			end.Note = "not set in this block"
		}
		return end
	})
}

// holdsSecret reports whether an attribute is sensitive for another reason than that its argument is.
func (w *walker) holdsSecret(i *eval.Instance, name string, q Question) bool {
	q = q.under(cty.StringVal(name))
	if shape := w.query.Schema(i.Block); shape != nil {
		object, _ := w.query.InstanceValue(i).UnmarkDeep()
		part, _ := q.partOf(shape.MarkSensitive(object))
		return part.ContainsMarked()
	}
	given, _ := q.partOf(w.query.Configuration(i).Value)
	return !given.ContainsMarked()
}

// echo is an attribute that repeats an argument, over defaults from the provider's configuration if it has some.
type echo struct {
	argument string
	// defaults is the path to those in the provider block.
	defaults []string
}

// echoes has the attributes of one resource type under "TYPE.NAME", and those of all a provider's under "PROVIDER.NAME".
var echoes = map[string]echo{
	"terraform_data.output":   {argument: "input"},
	"aws.tags_all":            {argument: "tags", defaults: []string{"default_tags", "tags"}},
	"google.terraform_labels": {argument: "labels", defaults: []string{"default_labels"}},
	"google.effective_labels": {argument: "labels", defaults: []string{"default_labels"}},
}

func echoKey(i *eval.Instance, attribute string) string {
	r := i.Block.Resource.Addr
	if _, ofType := echoes[r.Type+"."+attribute]; ofType {
		return r.Type + "." + attribute
	}
	provider, _, _ := strings.Cut(r.Type, "_")
	return provider + "." + attribute
}

func (w *walker) writtenEcho(step *Step, i *eval.Instance, e echo) {
	q := step.Question
	key, _, _ := q.inner()
	own, _ := ctyval.Element(w.query.Configuration(i).Value, cty.StringVal(e.argument))
	inOwn := i.Block.Sets(e.argument) && own != cty.NilVal
	if inOwn && key.IsKnown() && e.defaults != nil {
		_, inOwn = elementAt(own, key)
	}
	if inOwn {
		step.add(w.writtenAttribute(i, e.argument, q))
	}
	if e.defaults == nil || inOwn && key.IsKnown() {
		return
	}
	s, provider := w.providerOf(i)
	if provider == nil {
		return
	}
	body := provider.Body
	for _, blockType := range e.defaults[:len(e.defaults)-1] {
		blocks, _ := w.query.NestedBlocks(s, body, blockType)
		if len(blocks) == 0 {
			return
		}
		s, body = blocks[0].Scope, blocks[0].Block.Body
	}
	argument := body.Attributes[e.defaults[len(e.defaults)-1]]
	if argument == nil {
		return
	}
	defaults := w.result(s, argument.Expr).Value
	if _, exists := elementAt(defaults, key); exists || !key.IsKnown() {
		name := "provider." + provider.Ref().String() + "." + strings.Join(e.defaults, ".")
		cause := &Step{Kind: Definition, Scope: s, Name: name, Range: argument.Range, Question: q, Value: defaults}
		cause.add(w.ask(s, argument.Expr, q))
		step.add(cause)
	}
}

// providerOf finds the block that configures an instance's provider, unless that has instances of its own.
func (w *walker) providerOf(i *eval.Instance) (eval.Scope, *config.Provider) {
	n, ok := depend.ProviderOf(i.Block.Module.Config, i.Block.Resource.Provider)
	if !ok || n.ProviderBlock() == nil || n.ProviderBlock().ForEach != nil {
		return eval.Scope{}, nil
	}
	m := i.Block.Module
	for m.Config != n.Module && m.Caller != nil {
		m = m.Caller.Block.Module
	}
	return m.Scope(), n.ProviderBlock()
}

// writtenBody asks the argument or the nested blocks that a body has under a name. planned is what the provider made of them.
func (w *walker) writtenBody(step *Step, s eval.Scope, body *config.Body, name string, planned cty.Value, q Question) {
	if argument := body.Attributes[name]; argument != nil {
		given := w.inputAt(s, argument.Expr)
		if contradicts(given.value, planned, q) {
			return
		}
		c := conversion{w: w, step: step, from: given.value, to: planned, ask: given.ask, source: asked{scoped: scoped{s, argument.Expr}}}
		c.follow(q)
		return
	}
	blocks, _ := w.query.NestedBlocks(s, body, name)
	key, rest, deeper := q.inner()
	if !deeper || len(blocks) == 0 {
		w.writtenBlockCount(step, s, body, name)
		return
	}
	if len(blocks) == 1 && len(blocks[0].Block.Labels) == 0 && ctyval.IsMapping(planned.Type()) {
		w.writtenBlock(step, blocks[0], planned, q)
		return
	}
	if !isContainer(planned) {
		for _, block := range blocks {
			w.writtenBlock(step, block, cty.DynamicVal, rest)
		}
	}
	for _, element := range selected(planned, key) {
		for _, block := range w.blocksLike(blocks, element) {
			w.writtenBlock(step, block, element.value, rest)
		}
	}
}

// contradicts reports whether an argument and its attribute both have a scalar at a question's path, and not the same.
func contradicts(given, planned cty.Value, q Question) bool {
	if slices.ContainsFunc(q.Path, func(key cty.Value) bool { return key.Type() != cty.String }) {
		return false // positions differ between a list and the set that it became
	}
	a, isGiven := q.partOf(given)
	b, isPlanned := q.partOf(planned)
	if !isPlanned || !ctyval.IsKnownScalar(b) || b.IsNull() || !a.IsKnown() {
		return false
	}
	return !isGiven || a.IsNull() || !alike(a, b)
}

// writtenBlockCount asks what decides how many nested blocks of a type there are.
func (w *walker) writtenBlockCount(step *Step, s eval.Scope, body *config.Body, blockType string) {
	for _, block := range body.Blocks {
		switch {
		case block.Type != blockType:
		case block.Dynamic != nil:
			step.add(w.ask(s, block.Dynamic.ForEach, step.Question.about(Keys)))
		default:
			step.add(literal(s, block.DeclRange, cty.DynamicVal, finding{kind: WrittenValue}))
		}
	}
}

func (w *walker) writtenBlock(step *Step, block eval.Nested, planned cty.Value, q Question) {
	body := block.Block.Body
	key, rest, deeper := q.inner()
	if !deeper {
		step.add(literal(block.Scope, block.Block.DeclRange, planned, finding{kind: WrittenValue}))
		return
	}
	names := argumentNames(body)
	wanted, specific := textOf(key)
	if specific && !slices.Contains(names, wanted) {
		step.add(literal(block.Scope, block.Block.DeclRange, planned, finding{kind: LeftOut, key: wanted, isArgument: true}))
	}
	for _, name := range names {
		if specific && name != wanted {
			continue
		}
		part, exists := ctyval.Element(planned, cty.StringVal(name))
		if !exists {
			part = cty.DynamicVal
		}
		w.writtenBody(step, block.Scope, body, name, part, rest)
	}
}

// argumentNames lists a body's arguments in order, and then its types of nested block.
func argumentNames(body *config.Body) (names []string) {
	for _, argument := range depend.Attributes(body.Attributes) {
		names = append(names, argument.Name)
	}
	for _, nested := range body.Blocks {
		if !slices.Contains(names, nested.Type) {
			names = append(names, nested.Type)
		}
	}
	return names
}

// blocksLike finds the nested blocks that may have become an element. The blocks of a set come in any order.
func (w *walker) blocksLike(blocks []eval.Nested, element entry) []eval.Nested {
	differs := func(block eval.Nested) bool {
		for name, argument := range block.Block.Body.Attributes {
			planned, has := ctyval.Element(element.value, cty.StringVal(name))
			if has && !ctyval.Fulfils(planned, w.value(block.Scope, argument.Expr)) && !alike(w.value(block.Scope, argument.Expr), planned) {
				return true
			}
		}
		return false
	}
	if n, ok := indexOf(element.key); ok && n >= 0 && n < len(blocks) && !differs(blocks[n]) {
		return blocks[n : n+1]
	}
	return slices.DeleteFunc(slices.Clone(blocks), differs)
}
