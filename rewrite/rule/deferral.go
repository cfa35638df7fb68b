package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval"
	"planx/eval/depend"
	"planx/planread/addr"
	"planx/planread/config"
	"planx/rewrite/edit"
)

// waits lists what defers the reads behind the site's origin, as far as that is not an unknown argument.
func (s *site) waits(links ...eval.Link) (waits []eval.Wait) {
	if s.step.Origin == nil {
		return nil
	}
	for _, link := range s.step.Origin.Because {
		if link.Wait == nil {
			continue
		}
		for _, wait := range s.Deferral(link.Instance).Waits {
			if slices.Contains(links, wait.Link) {
				waits = append(waits, wait)
			}
		}
	}
	return waits
}

func dropDependsOn(s *site) []*Proposal {
	waits := s.waits(eval.ByDependsOn, eval.ByModuleDependsOn)
	if len(waits) == 0 {
		return nil
	}
	holder := waits[0].Holder
	var attribute *config.Attribute
	if holder.Call != nil {
		attribute = holder.Call.DependsOnAttr
	} else {
		attribute = holder.Resource.DependsOnAttr
	}
	list, ok := attribute.Expr.(*hclsyntax.TupleConsExpr)
	if !ok || inJSON(s.Config, attribute.Range.Filename) {
		return nil
	}
	var kept, dropped []string
	p := exact("")
	for _, entry := range list.Exprs {
		if !slices.ContainsFunc(waits, func(wait eval.Wait) bool { return wait.Range.Overlaps(entry.Range()) }) {
			kept = append(kept, s.text(entry))
			continue
		}
		dropped = append(dropped, s.text(entry))
		p.Notes = append(p.Notes, s.orderKept(holder, entry))
	}
	p.Title, p.Edits = "drop the depends_on of "+holder.Name(), []edit.Edit{s.removeLines(attribute.Range)}
	if len(kept) > 0 {
		p.Title, p.Edits = "narrow the depends_on of "+holder.Name(), []edit.Edit{replace(list.Range(), "["+strings.Join(kept, ", ")+"]")}
	}
	return only(p.assuming(LostOrder, "%s needs %s to come first only where it refers to it", holder.Name(), strings.Join(dropped, " and ")))
}

// orderKept says through which arguments a block still waits for what an entry of its depends_on names.
func (s *site) orderKept(holder *eval.Block, entry expression) string {
	m := holder.Module.Config
	named := map[depend.Node]bool{}
	for _, n := range depend.Referenced(m, entry) {
		named[n] = true
		if call := m.Calls[n.Name]; n.Kind == depend.CallEnd && call.Module != nil {
			for _, inner := range s.Nodes(call.Module) {
				named[inner] = true
			}
		}
	}
	var through []string
	for _, argument := range depend.Attributes(holder.Body().Attributes) {
		if slices.ContainsFunc(s.Graph.Upstream(depend.Referenced(m, argument.Expr)...), func(n depend.Node) bool { return named[n] }) {
			through = append(through, argument.Name)
		}
	}
	if len(through) == 0 {
		return fmt.Sprintf("No ordering after %s is kept: %s does not refer to it.", s.text(entry), holder.Name())
	}
	return fmt.Sprintf("What uses %s still waits for the parts of %s that it comes from.", strings.Join(through, " or "), s.text(entry))
}

// removeLines removes a range, with its lines if it has them to itself, and with a blank line that would be left before a brace.
func (s *site) removeLines(at hcl.Range) edit.Edit {
	source, e := string(s.Config.Source(at.Filename)), replace(at, "")
	head, tail := strings.TrimRight(source[:e.Start], " \t"), strings.TrimLeft(source[e.End:], " \t\r")
	if !strings.HasSuffix(head, "\n") || !strings.HasPrefix(tail, "\n") {
		return e
	}
	e.Start, e.End = len(head), len(source)-len(tail)+1
	previous := strings.TrimRight(head[:len(head)-1], " \t\r")
	if next := strings.TrimLeft(source[e.End:], " \t\r"); strings.HasSuffix(previous, "\n") && (strings.HasPrefix(next, "}") || strings.HasPrefix(next, "\n")) {
		e.Start = len(previous)
	}
	return e
}

// readThroughLocal works because only a direct reference makes a read wait for a pending change.
func readThroughLocal(s *site) []*Proposal {
	waits := s.waits(eval.ByReference)
	if len(waits) == 0 {
		return nil
	}
	holder := waits[0].Holder
	m := holder.Module.Config
	p := exact("let " + holder.Name() + " refer to what changes through a local")
	locals := map[string]string{}
	for _, use := range s.placements(m, func(e expression) bool {
		_, ok := e.(*hclsyntax.ScopeTraversalExpr)
		return ok && slices.ContainsFunc(waits, func(wait eval.Wait) bool { return wait.Holder == holder && wait.Range == e.Range() })
	}) {
		reference := use.expression().(*hclsyntax.ScopeTraversalExpr)
		// An index could fail in a local where the data source has no instances.
		t := reference.Traversal
		if n := slices.IndexFunc(t, func(step hcl.Traverser) bool { _, index := step.(hcl.TraverseIndex); return index }); n >= 0 {
			t = t[:n]
		}
		text := s.Config.Text(t.SourceRange())
		if locals[text] == "" {
			var local edit.Edit
			local, locals[text] = s.addLocal(m, holder.DeclRange(), strings.ReplaceAll(text, ".", "_"), text)
			p.Edits = append(p.Edits, local)
		}
		p.Edits = append(p.Edits, replace(t.SourceRange(), locals[text]))
	}
	return only(p.assuming(0, "what %s reads is the same before and after the change to %s", holder.Name(), waits[0].Pending.Address))
}

// moveCondition works because only a data source with conditions of its own waits for what it depends on indirectly.
// The engine checks the precondition of an output that nothing reads, and stores no null output.
func moveCondition(s *site) []*Proposal {
	waits := s.waits(eval.ByCondition)
	if len(waits) == 0 {
		return nil
	}
	holder := waits[0].Holder
	r, m := holder.Resource, holder.Module.Config
	if _, repeated := eval.RepeatedBy(r.Repetition); repeated != nil || r.Syntax == nil || r.InCheck {
		return nil
	}
	n := slices.IndexFunc(r.Syntax.Body.Blocks, func(block *hclsyntax.Block) bool { return block.Type == "lifecycle" })
	if n < 0 || len(r.Syntax.Body.Blocks[n].Body.Attributes) > 0 || len(r.Syntax.Body.Blocks[n].Body.Blocks) != len(r.Conditions) {
		return nil
	}
	lifecycle := r.Syntax.Body.Blocks[n]
	name := freeName(r.Addr.Name+"_conditions", func(name string) bool { return m.Outputs[name] != nil })
	output := fmt.Sprintf("output %s {\nvalue = null\n", addr.Quote(name))
	for _, condition := range lifecycle.Body.Blocks {
		output += "\nprecondition " + s.withoutSelf(condition, holder.Name()) + "\n"
	}
	p := exact("check the conditions of "+holder.Name()+" in an output", s.removeLines(lifecycle.Range()), s.addBlock(r.Syntax.Range(), output+"}"))
	p.assuming(0, "what %s reads is the same before and after the change to %s", holder.Name(), waits[0].Pending.Address)
	return only(p.assuming(LostOrder, "it is enough that a failed condition fails the run, though it no longer holds back the read or what uses it"))
}

// withoutSelf is the body of a block, with its braces, and with an address for self.
func (s *site) withoutSelf(block *hclsyntax.Block, address string) string {
	var edits []edit.Edit
	for _, attribute := range block.Body.Attributes {
		edits = append(edits, substitutions(attribute.Expr, renaming("self", address))...)
	}
	return s.spliced(hcl.RangeBetween(block.OpenBraceRange, block.CloseBraceRange), edits)
}
