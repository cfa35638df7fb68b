package rewrite_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval"
	"planx/eval/depend"
	"planx/eval/dialect"
	"planx/eval/ref"
	"planx/explain/check"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/project"
	"planx/rewrite"
)

func blocksOf(t *testing.T, text string) hclsyntax.Blocks {
	file, diags := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatalf("%s\n%s", diags, text)
	}
	return file.Body.(*hclsyntax.Body).Blocks
}

func isBlocked(block *hclsyntax.Block) bool {
	return block.Type == "resource" && block.Labels[1] == "x"
}

// movableParts lists the subexpressions of a file's locals, module arguments, count and for_each that could stand by themselves.
func movableParts(t *testing.T, text string) (parts []hcl.Range) {
	for _, block := range blocksOf(t, text) {
		for name, attribute := range block.Body.Attributes {
			isArgument := block.Type == "module" && name != "source" && name != "depends_on"
			if block.Type != "locals" && name != "count" && name != "for_each" && !isArgument {
				continue
			}
			free := dialect.References(attribute.Expr)
			depend.Walk(attribute.Expr, func(around []hclsyntax.Expression) {
				n := depend.Nesting{Around: around}
				isBound := func(r *hclsyntax.ScopeTraversalExpr) bool { return !slices.Contains(free, r) }
				// A key, the literal text of a template and the steps of a splat are no expressions by themselves.
				_, isKey := n.Expression().(*hclsyntax.ObjectConsKeyExpr)
				_, isLiteral := n.Expression().(*hclsyntax.LiteralValueExpr)
				_, inTemplate := n.Parent().(*hclsyntax.TemplateExpr)
				splat, _ := n.Parent().(*hclsyntax.SplatExpr)
				_, isItem := n.Expression().(*hclsyntax.AnonSymbolExpr)
				isPiece := isKey || isItem || (isLiteral && inTemplate) || (splat != nil && splat.Each == n.Expression())
				if !isPiece && !slices.ContainsFunc(dialect.References(n.Expression()), isBound) {
					parts = append(parts, n.Expression().Range())
				}
			})
		}
	}
	slices.SortFunc(parts, func(a, b hcl.Range) int { return (a.Start.Byte-b.Start.Byte)*1000 + a.End.Byte - b.End.Byte })
	return parts
}

func replaced(text string, at hcl.Range, with string) string {
	return text[:at.Start.Byte] + with + text[at.End.Byte:]
}

// distances are the ways to move a part of a file elsewhere. Each returns the changed files, or nil where it does not apply.
var distances = map[string]func(t *testing.T, files map[string]string, name string, part hcl.Range) map[string]string{
	"local": func(_ *testing.T, files map[string]string, name string, part hcl.Range) map[string]string {
		return map[string]string{name: replaced(files[name], part, "local.part") + fmt.Sprintf("locals {\n  part = %s\n}\n", part.SliceBytes([]byte(files[name])))}
	},
	"field": func(_ *testing.T, files map[string]string, name string, part hcl.Range) map[string]string {
		return map[string]string{name: replaced(files[name], part, "local.cfg.part") + fmt.Sprintf("locals {\n  cfg = { part = %s }\n}\n", part.SliceBytes([]byte(files[name])))}
	},
	"variable": intoVariable,
}

// intoVariable moves the blocked block and the locals into a module. That gets the part, and each attribute of a resource, as a variable.
func intoVariable(t *testing.T, files map[string]string, name string, part hcl.Range) map[string]string {
	if _, hasModule := files["m/main.tf"]; hasModule {
		return nil // the example crosses a variable already
	}
	arguments := map[string]string{"part": string(part.SliceBytes([]byte(files[name])))}
	var root, module strings.Builder
	for _, block := range blocksOf(t, files[name]) {
		if !isBlocked(block) {
			root.WriteString(string(block.Range().SliceBytes([]byte(files[name]))) + "\n")
		}
	}
	moved := replaced(files[name], part, "var.part")
	for _, block := range blocksOf(t, moved) {
		if block.Type != "locals" && !isBlocked(block) {
			continue
		}
		var references []*hclsyntax.ScopeTraversalExpr
		for _, attribute := range block.Body.Attributes {
			references = append(references, dialect.References(attribute.Expr)...)
		}
		slices.SortFunc(references, func(a, b *hclsyntax.ScopeTraversalExpr) int { return b.Range().Start.Byte - a.Range().Start.Byte })
		text := moved[:block.Range().End.Byte]
		for _, reference := range references {
			if r, _ := ref.Parse(reference.Traversal); r.Kind == ref.Resource {
				variable := fmt.Sprint("v", reference.Range().Start.Byte)
				arguments[variable] = string(reference.Range().SliceBytes([]byte(moved)))
				text = replaced(text, reference.Range(), "var."+variable)
			}
		}
		module.WriteString(text[block.Range().Start.Byte:] + "\n")
	}
	root.WriteString("module \"m\" {\n  source = \"./m\"\n")
	for _, variable := range slices.Sorted(maps.Keys(arguments)) {
		fmt.Fprintf(&root, "  %s = %s\n", variable, arguments[variable])
		fmt.Fprintf(&module, "variable %q {}\n", variable)
	}
	return map[string]string{name: root.String() + "}\n", "m/main.tf": module.String()}
}

// instancesOfX describes the instances of the examples' blocked block: their keys, or only how many there are.
func instancesOfX(t *testing.T, o project.Options, files map[string]string, withKeys bool) string {
	o.Dir, o.Assume = live.Dir(t, files), nil
	q := opened.With(t, o).Evaluator.Query(t.Context())
	if check.Run(q, nil).Count(check.Error) > 0 {
		return "still blocked"
	}
	for m := range q.Config.Root.All() {
		for _, b := range q.Blocks(q.Modules(m)[0]) {
			if x := q.Expansion(b); b.Name() == "terraform_data.x" && x.Status == eval.Expanded && withKeys {
				return fmt.Sprint(x.Keys)
			} else if b.Name() == "terraform_data.x" && x.Status == eval.Expanded {
				return fmt.Sprint(len(x.Keys))
			}
		}
	}
	return "left to a data source"
}

func TestEachExampleIsFixedWhereverItsPartsAreWritten(t *testing.T) {
	stride, tried := 29, 0
	if live.Full() {
		stride = 1
	}
	for _, d := range slices.DeleteFunc(manual(t), documented.needsAWS) {
		if d.rule == "hoist" || d.rule == "required-provider" {
			continue // these are about where a call stands, not about what a block is given
		}
		for _, name := range slices.Sorted(maps.Keys(d.before)) {
			for _, part := range movableParts(t, d.before[name]) {
				for _, distance := range slices.Sorted(maps.Keys(distances)) {
					moved := distances[distance](t, d.before, name, part)
					if tried++; moved == nil || tried%stride != 0 {
						continue
					}
					t.Run(fmt.Sprintf("%s/%s/%s", d.rule, distance, part.SliceBytes([]byte(d.before[name]))), func(t *testing.T) {
						files := maps.Clone(d.before)
						maps.Copy(files, moved)
						o := project.Options{Dir: live.Dir(t, files), Engine: d.engine.Flag(), SchemaFile: opened.SchemaFile(t), Assume: d.assume}
						solution := solve(t, opened.With(t, o), acceptAll)
						withKeys := d.safety != rewrite.Rekeys
						got := instancesOfX(t, o, patched(files, &rewrite.Fix{Patch: solution.Patch}), withKeys)
						if want := instancesOfX(t, o, d.after, withKeys); got != want || got == "still blocked" {
							t.Errorf("the instances are %s, not %s\n%s", got, want, describe(solution))
						}
					})
				}
			}
		}
	}
}
