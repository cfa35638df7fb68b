package check

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval/depend"
	"planx/explain/trace"
	"planx/internal/mark"
	"planx/planread/config"
)

// sensitiveBlocks traces each error that comes from the sensitive for_each of a dynamic block, where the engine forbids that.
func (c *checker) sensitiveBlocks() {
	if c.Profile.DynamicOverSensitive {
		return
	}
	for _, e := range c.found {
		if e.Kind != InvalidConfiguration || !e.InDynamicBlock() {
			continue
		}
		blocks := dynamicBlocks(e.node)
		forEach := blocks[slices.IndexFunc(blocks, func(b *config.Block) bool { return b.Dynamic.ForEach.Range() == e.Range })].Dynamic.ForEach
		// Only validation, to which a variable is unknown, gives the result the mark of the condition.
		suspects := []hclsyntax.Expression{forEach}
		if choice, ok := forEach.(*hclsyntax.ConditionalExpr); ok {
			suspects = append(suspects, choice.Condition)
		}
		for _, s := range c.scopesOf(e.node) {
			n := slices.IndexFunc(suspects, func(suspect hclsyntax.Expression) bool { return c.Eval(s, suspect).Value.HasMark(mark.Sensitive) })
			if n < 0 || s.Instance == nil {
				continue
			}
			e.Kind, e.Block, e.Scope, e.Expr, e.Message = SensitiveInstances, s.Instance.Block, s, forEach, "the for_each of a dynamic block is sensitive"
			e.Explanation = c.tracer.Ask(s, suspects[n], trace.Question{Aspect: trace.Mark})
			e.upgrade = fmt.Sprintf("An upgrade alone would do: this is allowed in %s.", c.Profile.History(&c.Profile.DynamicOverSensitive).Since())
			break
		}
	}
}

// dynamicBlocks lists those of a resource or a provider, at any depth.
func dynamicBlocks(n depend.Node) []*config.Block {
	var found []*config.Block
	var visit func(*config.Body)
	visit = func(body *config.Body) {
		for _, block := range body.Blocks {
			if block.Dynamic != nil {
				found = append(found, block)
			}
			visit(block.Body)
		}
	}
	if n.Kind == depend.Resource {
		visit(n.Module.Resources[n.Resource].Body)
	}
	for _, p := range n.Module.Providers {
		if n.Kind == depend.Provider && p.DeclRange == n.Range() {
			visit(p.Body)
		}
	}
	return found
}

func dynamicArgument(block *config.Block) string { return "dynamic." + block.Type + ".for_each" }
