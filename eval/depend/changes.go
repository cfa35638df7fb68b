package depend

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/planread/config"
)

// Changes tells which nodes of an edited configuration may evaluate differently than before. It is not safe for concurrent use.
type Changes struct {
	before, after *config.Config
	graph         *Graph
	affected      map[Node]bool
}

// Compare starts a comparison of two configurations. graph must be the graph of after.
func Compare(before, after *config.Config, graph *Graph) *Changes {
	return &Changes{before, after, graph, map[Node]bool{}}
}

// Affects reports whether a node of the edited configuration was edited, or waits for one that was.
func (c *Changes) Affects(n Node) bool {
	affected, known := c.affected[n]
	if !known {
		c.affected[n] = false // a cycle adds nothing
		affected = c.Edited(n)
		for _, need := range c.graph.Needs(n) {
			affected = affected || isPartOfValue(n, need) && c.Affects(need)
		}
		c.affected[n] = affected
	}
	return affected
}

// isPartOfValue reports whether need contributes to n's value. A CallEnd waits for its whole module, but only outputs count.
func isPartOfValue(n, need Node) bool {
	isInside := need.Module != n.Module && need.Module != n.Module.Parent
	return n.Kind != CallEnd || !isInside || need.Kind == Output
}

// Edited reports whether a node is new, or its source text has changed.
func (c *Changes) Edited(n Node) bool {
	old, ok := c.Before(n)
	return !ok || written(c.before, old) != written(c.after, n)
}

// Before gives the node with the same address in the earlier configuration.
func (c *Changes) Before(n Node) (Node, bool) { return n.In(c.before) }

// written returns the source text that determines n's value. A module call's argument counts as part of the variable it sets.
func written(c *config.Config, n Node) string {
	var list []hclsyntax.Expression
	var dependsOn *config.Attribute
	switch m := n.Module; n.Kind {
	case Variable:
		list = append(list, m.Variables[n.Name].TypeExpr, m.Variables[n.Name].DefaultExpr)
		if m.Call != nil && m.Call.Arguments[n.Name] != nil {
			list = append(list, m.Call.Arguments[n.Name].Expr)
		}
	case Call:
		call := m.Calls[n.Name]
		list = append(list, call.Count, call.ForEach, call.Enabled)
		dependsOn = call.DependsOnAttr
	case Resource:
		list, dependsOn = n.Expressions(), m.Resources[n.Resource].DependsOnAttr
	default:
		list = n.Expressions()
	}
	if dependsOn != nil {
		list = append(list, dependsOn.Expr)
	}
	var text strings.Builder
	for _, e := range list {
		if e != nil {
			text.WriteString(c.Text(e.Range()) + "\n")
		}
	}
	return text.String()
}
