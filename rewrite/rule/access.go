package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"planx/eval/ref"
	"planx/planread/addr"
	"planx/planread/config"
)

// access is an expression that only selects: a subject, and steps into it.
type access struct {
	subject string
	steps   []selection
	// repetition is set where the subject is a resource or a module call, and resource where it is the first.
	repetition *config.Repetition
	resource   *config.Resource
	// container is the subject's value.
	container cty.Value
}

type selection struct {
	text string // as written: .name or [key]
	key  string // as an operand
	kind keyKind
}

// keyKind is what the source alone tells of a key.
type keyKind int

const (
	anyKey        keyKind = iota
	attributeName         // a name after a dot
	literalName           // a string that is not a numeral, and so fits no list
	literalIndex          // a whole number that is not negative
	someText
	someIndex // count.index
)

func (step selection) isName() bool { return step.kind == attributeName || step.kind == literalName }

// upTo is the subject with its first n steps.
func (a access) upTo(n int) string {
	text := a.subject
	for _, step := range a.steps[:n] {
		text += step.text
	}
	return text
}

// holder is what the last step selects from.
func (a access) holder() string { return a.upTo(len(a.steps) - 1) }

func (a access) last() selection { return a.steps[len(a.steps)-1] }

func literalSelection(step hcl.Traverser) selection {
	if named, ok := step.(hcl.TraverseAttr); ok {
		return selection{"." + named.Name, addr.Quote(named.Name), attributeName}
	}
	key := ref.StepKey(step)
	text, kind := "null", anyKey
	if name, ok := textOf(key); ok {
		text, kind = addr.Quote(name), literalName
		if _, err := convert.Convert(key, cty.Number); err == nil {
			kind = someText
		}
	} else if spelled, err := convert.Convert(key, cty.String); err == nil && spelled.IsKnown() && !spelled.IsNull() {
		text = spelled.AsString()
		if key.Type() == cty.Number && key.AsBigFloat().IsInt() {
			kind = literalIndex
		}
	}
	return selection{"[" + text + "]", text, kind}
}

func (a access) then(steps hcl.Traversal) access {
	for _, step := range steps {
		a.steps = append(a.steps, literalSelection(step))
	}
	return a
}

func (s *site) accessOf(e expression) access {
	switch e := unparenthesised(e).(type) {
	case *hclsyntax.RelativeTraversalExpr:
		return s.accessOf(e.Source).then(e.Traversal)
	case *hclsyntax.IndexExpr:
		a, step := s.accessOf(e.Collection), selection{text: "[" + s.text(e.Key) + "]", key: s.operand(e.Key)}
		if step.key == "count.index" {
			step.kind = someIndex
		} else if step.key == "each.key" || staticType(s.module(), e.Key) == cty.String {
			step.kind = someText
		}
		a.steps = append(a.steps, step)
		return a
	case *hclsyntax.ScopeTraversalExpr:
		return s.accessByName(e.Traversal)
	}
	return access{subject: s.operand(e), container: s.value(e)}
}

func (s *site) accessByName(t hcl.Traversal) (a access) {
	rest := t[1:]
	if it, _ := s.step.Scope.Bound(t.RootName()); it != nil && it.Dynamic != nil {
		rest = rest[min(1, len(rest)):]
	} else if r, problem := ref.Parse(t); it == nil && problem == nil {
		rest = r.Rest
		if resource := s.module().Resources[r.Resource]; r.Kind == ref.Resource && resource != nil {
			a.resource, a.repetition = resource, &resource.Repetition
		} else if call := s.module().Calls[r.Name]; r.Kind == ref.Module && call != nil {
			a.repetition = &call.Repetition
		}
	}
	head := t[:len(t)-len(rest)]
	a.subject = s.Config.Text(head.SourceRange())
	a.container = s.value(&hclsyntax.ScopeTraversalExpr{Traversal: head, SrcRange: head.SourceRange()})
	return a.then(rest)
}

// hasKey tests whether a map has a key. An index converts its key to a string, and contains does not.
func hasKey(mapping string, step selection) string {
	if step.isName() || step.kind == someText {
		return fmt.Sprintf("contains(keys(%s), %s)", mapping, step.key)
	}
	return fmt.Sprintf("contains(keys(%s), tostring(%s))", mapping, step.key)
}

// exists is a test for the first step, on a subject that is a sequence, or a block with for_each.
func (a access) exists() (test string, ok bool) {
	if len(a.steps) == 0 || a.steps[0].kind == attributeName {
		return "", false
	}
	switch first := a.steps[0]; {
	case a.repetition != nil && a.repetition.ForEach != nil:
		return hasKey(a.subject, first), true
	case (a.repetition == nil || a.repetition.Count == nil) && !isOrdered(a.container):
		return "", false
	case first.kind == literalIndex || first.kind == someIndex:
		return fmt.Sprintf("length(%s) > %s", a.subject, first.key), true
	default:
		return fmt.Sprintf("%[2]s >= 0 && length(%[1]s) > %[2]s", a.subject, first.key), true
	}
}

// provenByFirstStep reports whether nothing but a missing instance can make the access fail.
func (a access) provenByFirstStep() bool {
	if a.repetition == nil || len(a.steps) > 2 || (len(a.steps) == 2 && a.steps[1].kind != attributeName) {
		return false
	}
	kind := a.steps[0].kind
	return kind == literalIndex || kind == someIndex || (kind == literalName && a.repetition.ForEach != nil)
}

// selectsByKeys reports whether lookup could take each step.
func (a access) selectsByKeys() bool {
	return len(a.steps) > 0 && a.repetition == nil &&
		!slices.ContainsFunc(a.steps, func(step selection) bool { return step.kind == literalIndex || step.kind == someIndex })
}

// declaredType is the type that a schema gives to the attribute of an instance, or cty.NilType where inputs could change it.
func (s *site) declaredType(a access) cty.Type {
	if a.resource == nil || len(a.steps) != 2 || a.last().kind != attributeName {
		return cty.NilType
	}
	shape, name := s.Schemas.Resource(a.resource.ProviderSource, a.resource.Addr), a.last().text[1:]
	if shape == nil || !shape.ImpliedType().HasAttribute(name) || shape.ImpliedType().AttributeType(name).HasDynamicTypes() {
		return cty.NilType
	}
	return shape.ImpliedType().AttributeType(name)
}

// isMeantToBeNull reports whether the source shows that the subject, or a part of it, is null for some inputs.
func (s *site) isMeantToBeNull(a access) bool {
	subject := parsed(a.subject)
	if name, ok := strings.CutPrefix(a.subject, "var."); ok && s.module().Variables[name] != nil {
		// A declared object has all its attributes, so only a null can make selecting one fail.
		v := s.module().Variables[name]
		return v.Type.IsObjectType() && !v.Type.HasDynamicTypes() || (v.Default != cty.NilVal && v.Default.IsNull())
	}
	return callOf(definition(s.module(), subject), "one") != nil
}
