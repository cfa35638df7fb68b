package rule

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/ref"
	"planx/explain/trace"
	"planx/internal/ctyval"
	"planx/planread/addr"
	"planx/planread/config"
	"planx/rewrite/edit"
)

// echoes gives, for a computed attribute, the argument that it repeats.
var echoes = map[string]string{
	"terraform_data.output":       "input",
	"aws_s3_bucket.id":            "bucket",
	"aws_iam_role.id":             "name",
	"aws_iam_user.id":             "name",
	"aws_iam_group.id":            "name",
	"aws_iam_instance_profile.id": "name",
	"aws_dynamodb_table.id":       "name",
	"aws_ecr_repository.id":       "name",
	"aws_eks_cluster.id":          "name",
	"aws_cloudwatch_log_group.id": "name",
	"aws_lambda_function.id":      "function_name",
	"aws_autoscaling_group.id":    "name",
	"aws_key_pair.id":             "key_name",
	"aws_db_subnet_group.id":      "name",
	"google_storage_bucket.id":    "name",
}

// Echoed names the argument that an attribute of an instance repeats, if the instance sets one.
func Echoed(i *eval.Instance, attribute string) (argument string, ok bool) {
	r := i.Block.Resource.Addr
	argument = echoes[r.Type+"."+attribute]
	return argument, r.Mode == addr.Managed && argument != "" && i.Block.Sets(argument)
}

// readSource reads the argument from the same resource, so the dependency stays.
func readSource(s *site) []*Proposal {
	subject, steps := s.selectedNames()
	if len(steps) == 0 || s.passesThroughName(s.step) {
		return nil
	}
	for _, o := range origins(s.step) {
		if o.Instance == nil || len(o.Path) == 0 {
			continue
		}
		r, attribute := o.Instance.Block.Resource.Addr, ctyval.StepKey(o.Path[0]).AsString()
		argument, ok := Echoed(o.Instance, attribute)
		n := slices.IndexFunc(steps, func(step hcl.Traverser) bool { return ref.StepKey(step).RawEquals(cty.StringVal(attribute)) })
		if !ok || n < 0 {
			continue
		}
		p := exact("read "+argument+", which "+attribute+" only repeats", replace(steps[n].SourceRange(), "."+argument))
		if subject == nil || subject.Addr != r {
			p.assuming(0, "%s always selects from a %s", s.name(s.step.Expr, "the reference"), r.Type)
		}
		if source := o.Instance.Block.Body().Attributes[argument]; source == nil || mayBeMarked(s.Query, o.Instance.Scope(), source.Expr) {
			p.assuming(0, markedElsewhere)
		}
		if r.Type != "terraform_data" {
			p.assuming(BrokenEchoes|Nulls|Empties, "the %s of %s is its %s", attribute, r.Type, argument)
		}
		return only(p)
	}
	return nil
}

// selectedNames gives the steps that the site's expression takes into a value, and the resource, if it names that value.
func (s *site) selectedNames() (*config.Resource, hcl.Traversal) {
	switch e := s.step.Expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		a := s.accessOf(e)
		return a.resource, e.Traversal[len(e.Traversal)-len(a.steps):]
	case *hclsyntax.RelativeTraversalExpr:
		return s.accessOf(e).resource, e.Traversal
	case *hclsyntax.SplatExpr:
		if each, ok := e.Each.(*hclsyntax.RelativeTraversalExpr); ok {
			return s.accessOf(e.Source).resource, each.Traversal
		}
	}
	return nil, nil
}

// readArgument works because an index into a tuple leaves the other elements behind, while the reference to them still counts.
func readArgument(s *site) []*Proposal {
	reference, ok := s.step.Expr.(*hclsyntax.ScopeTraversalExpr)
	if !ok || len(s.step.Causes) != 1 {
		return nil
	}
	a, planned := s.accessOf(reference), s.step.Causes[0]
	if a.resource == nil || len(a.steps) == 0 || a.steps[0].kind != attributeName || planned.Loss == nil || planned.Loss.Kind != trace.ProviderBlur {
		return nil
	}
	name := a.steps[0].text[1:]
	argument := a.resource.Body.Attributes[name]
	if _, repeated := eval.RepeatedBy(*a.repetition); repeated != nil || argument == nil || impure(argument.Expr) {
		return nil
	}
	p := exact("read what " + name + " is set to, and keep the dependency")
	source := s.operand(argument.Expr)
	if _, named := argument.Expr.(*hclsyntax.ScopeTraversalExpr); !named || !s.neverFails(argument.Expr) {
		var local edit.Edit
		local, source = s.addLocal(s.module(), a.resource.DeclRange, a.resource.Addr.Name+"_"+name, s.text(argument.Expr))
		p.Edits = append(p.Edits, local, replace(argument.Expr.Range(), source))
	}
	head := reference.Traversal[:len(reference.Traversal)-len(a.steps)+1]
	p.Edits = append(p.Edits, replace(head.SourceRange(), fmt.Sprintf("[%s, %s][0]", converted(source, planned.Value.Type()), a.upTo(1))))
	return only(p.assuming(0, "%s is always just what it is set to, with nothing added or ignored", a.upTo(1)))
}

// passesThroughName reports whether a reference selects an output of a module, which only shares the attribute's name.
func (s *site) passesThroughName(step *trace.Step) bool {
	reference, ok := step.Expr.(*hclsyntax.ScopeTraversalExpr)
	return ok && reference.Traversal.RootName() == "module" && len(reference.Traversal) == 3
}
