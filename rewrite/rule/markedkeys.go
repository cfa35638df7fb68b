package rule

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/explain/check"
	"planx/internal/ctyval"
	"planx/internal/mark"
	"planx/planread/addr"
	"planx/rewrite/edit"
)

// unmarkKeys rebuilds a for_each value so that its mark lies on each element instead.
func unmarkKeys(s *site) []*Proposal {
	f := s.finding
	if f.Kind != check.SensitiveInstances || (f.Argument != "for_each" && !f.InDynamicBlock()) || f.Explanation.Trace == nil || f.Explanation.Value.HasMark(mark.Ephemeral) || impure(f.Expr) {
		return nil
	}
	s.step = f.Explanation.Trace
	value, _ := f.Explanation.Value.Unmark()
	if f.InDynamicBlock() {
		return only(s.unmarkBlocks(value))
	}
	isSet := value.Type().Equals(cty.Set(cty.String))
	if !isSet && !ctyval.IsMapping(value.Type()) {
		return nil
	}
	excluded, clause := s.argueKeys(isSet)
	if excluded == 0 {
		return only(s.numberedSecrets(isSet))
	}
	p := exact("unmark the set, which holds no sensitive value", s.unmarked(f.Expr)...)
	if !isSet {
		all, edits := s.namedForEach()
		p = exact("unmark the keys, and leave the values marked", append(edits, replace(f.Expr.Range(), s.withUnmarkedKeys(all)))...)
	}
	return only(p.assuming(excluded, clause, s.name(f.Expr, "the for_each value")))
}

// argueKeys gives what has to be assumed to show the finding's keys, or 0 if they are made of secrets.
func (s *site) argueKeys(isSet bool) (excluded Case, clause string) {
	switch {
	case isSet && !s.listsNames(s.finding.Expr):
	case (!isSet && !keysAreSecrets(s.step)) || s.keysSurvive(false):
		return SecretKeys, "the keys of %s are not secret"
	case s.keysSurvive(true):
		return SecretKeys | SecretNames, "the names that the keys of %s are made of are not secret"
	}
	return 0, ""
}

// namedForEach gives the finding's for_each as an operand that is fit to repeat, with the edit that declares it.
// That of a data source stays where it is, since only a direct reference makes a read wait.
func (s *site) namedForEach() (string, []edit.Edit) {
	e, b := s.finding.Expr, s.finding.Block
	if _, named := e.(*hclsyntax.ScopeTraversalExpr); named || (b.Resource != nil && b.Resource.Addr.Mode != addr.Managed) {
		return s.operand(e), nil
	}
	local, reference := s.addLocal(b.Module.Config, b.DeclRange(), localName(b)+"_instances", s.text(e))
	return reference, []edit.Edit{local}
}

// numberedSecrets keys a set or a map by position, where its keys have to stay secret.
func (s *site) numberedSecrets(isSet bool) *Proposal {
	f := s.finding
	all, edits := s.namedForEach()
	values, oldKey := "values("+all+")", "keys("+all+")[each.key]"
	if isSet {
		values, oldKey = "sort("+all+")", "each.value"
	}
	text := fmt.Sprintf("{ for %s in range(%s) : %[1]s => %[3]s[%[1]s] }", freeVariable("key", all), s.unmarking("length("+all+")"), values)
	flow := s.keyFlow(copied)
	uses := flow.rewriteEachKey(f.Block, oldKey)
	// The engine never had the old keys, so no sample could show that another block goes by them.
	if !allowsValues(f.Block, uses) || slices.ContainsFunc(flow.blocks, func(b *eval.Block) bool { return !s.sharesForEach(b) && len(flow.rewriteEachKey(b, "")) > 0 }) {
		return nil
	}
	p := exact("key the instances by position, and leave the values marked", append(slices.Concat(edits, uses), replace(f.Expr.Range(), text))...)
	p.Safety, p.Fragile, p.Notes = Rekeys, true, []string{"The positions are those of the sorted keys, so a new element shifts the instances after it."}
	p.assuming(0, "nothing else goes by the keys of %s", f.Block.Name())
	return p.assuming(SecretKeys, "the number of elements in %s is not secret", s.name(f.Expr, "the for_each value"))
}

// unmarkBlocks leaves the mark on each element from which a dynamic block is made. Its keys show in no address, but may be arguments.
func (s *site) unmarkBlocks(value cty.Value) *Proposal {
	e := s.finding.Expr
	all := s.operand(e)
	p := exact("unmark the number of blocks, and leave their values marked")
	switch {
	case s.step.Expr != e: // the trace starts at the condition
		return s.unmarkCondition(s.step.Expr)
	case ctyval.IsOrdered(value.Type()):
		p.Edits = append(p.Edits, replace(e.Range(), s.withUnmarkedLength(all)))
		return p.assuming(SecretKeys, "the number of elements in %s is not secret", s.name(e, "the for_each value"))
	case ctyval.IsMapping(value.Type()) && !keysAreSecrets(s.step):
		p.Edits = append(p.Edits, replace(e.Range(), s.withUnmarkedKeys(all)))
		return p.assuming(SecretKeys, "the keys of %s are not secret", s.name(e, "the for_each value"))
	}
	return nil
}
