package rule

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval"
	"planx/eval/explain"
	"planx/planread/addr"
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
	var steps hcl.Traversal
	switch e := s.step.Expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		steps = e.Traversal
	case *hclsyntax.RelativeTraversalExpr:
		steps = e.Traversal
	case *hclsyntax.SplatExpr:
		if each, ok := e.Each.(*hclsyntax.RelativeTraversalExpr); ok {
			steps = each.Traversal
		}
	}
	if len(steps) == 0 {
		return nil
	}
	for _, o := range origins(s.step) {
		if o.Instance == nil {
			continue
		}
		attribute := eval.StepKey(o.Path[0]).AsString()
		argument, ok := Echoed(o.Instance, attribute)
		n := slices.IndexFunc(steps, func(step hcl.Traverser) bool {
			named, ok := step.(hcl.TraverseAttr)
			return ok && named.Name == attribute
		})
		if !ok || n < 0 || s.passesThroughName(s.step) {
			continue
		}
		p := exact("read "+argument+", which "+attribute+" only repeats", replace(steps[n].SourceRange(), "."+argument))
		if r := o.Instance.Block.Resource.Addr; r.Type != "terraform_data" {
			p.assuming(BrokenEchoes|Nulls|Empties, "the %s of %s is its %s", attribute, r.Type, argument)
		}
		return only(p)
	}
	return nil
}

// passesThroughName reports whether a reference selects an output of a module, which only shares the attribute's name.
func (s *site) passesThroughName(step *explain.Step) bool {
	reference, ok := step.Expr.(*hclsyntax.ScopeTraversalExpr)
	return ok && reference.Traversal.RootName() == "module" && len(reference.Traversal) == 3
}
