package rule

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval"
	"planx/explain/trace"
	"planx/internal/ctyval"
)

// carriage is how much a value has of a collection whose keys change.
type carriage int

const (
	noKeys carriage = iota
	// sameEntries has the keys and the values, and sameKeys has other values.
	sameEntries
	sameKeys
	// keySet has the keys as its elements.
	keySet
)

// keyFlow tells, by their source, which expressions of the finding's module get the new keys of the site's collection.
type keyFlow struct {
	*site
	// sources holds the text of each reference through which the collection comes into the module. It is nil if that stays as it is.
	sources map[string]bool
	// blocks are those that are rekeyed, in the order in which they were found, and gets is what their for_each has.
	blocks []*eval.Block
	gets   map[string]carriage
	// handOn holds the for expressions and the calls of keys through which the keys come to those blocks.
	handOn map[expression]bool
}

func (s *site) keyFlow(how reach) *keyFlow {
	f := &keyFlow{site: s, gets: map[string]carriage{}, handOn: map[expression]bool{}}
	if how != copied {
		f.sources = s.incoming()
	}
	for grown := true; grown; {
		grown = false
		for _, b := range s.Blocks(s.finding.Block.Module) {
			forEach := b.Repetition().ForEach
			if forEach == nil || f.gets[b.Name()] != noKeys {
				continue
			}
			gets := f.of(forEach, f.handOn)
			// Where the source does not show how the keys get there, they may still do so.
			if gets == noKeys && how != withReaders && s.sharesForEach(b) {
				gets = sameEntries
			}
			if gets != noKeys {
				f.blocks, f.gets[b.Name()], grown = append(f.blocks, b), gets, true
			}
		}
	}
	return f
}

func (s *site) sharesForEach(b *eval.Block) bool {
	return s.text(b.Repetition().ForEach) == s.text(s.finding.Expr)
}

// incoming lists the references of the finding's module that are asked for the keys which the site loses.
func (s *site) incoming() map[string]bool {
	texts := map[string]bool{}
	s.finding.Explanation.Trace.Walk(func(step *trace.Step) bool {
		_, reference := step.Expr.(*hclsyntax.ScopeTraversalExpr)
		if reference && mentions(step.Expr, "var", "module") && step.Scope.Module == s.finding.Block.Module &&
			len(step.Question.Path) == 0 && !ctyval.IsOrdered(step.Value.Type()) && step.Find(s.isSite) != nil {
			texts[s.text(step.Expr)] = true
		}
		return step.Kind != trace.Blocked
	})
	return texts
}

func (s *site) isSite(step *trace.Step) bool { return step.Expr != nil && step.Range == s.step.Range }

// of notes in handOn, unless that is nil, what hands the keys on.
func (f *keyFlow) of(e expression, handOn map[expression]bool) (gets carriage) {
	e = definition(f.finding.Block.Module.Config, e)
	if f.sources != nil && (e == f.step.Expr || f.sources[f.text(e)]) {
		return sameEntries
	}
	switch e := e.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		if f.gets[f.text(e)] != noKeys {
			return sameKeys
		}
	case *hclsyntax.ConditionalExpr:
		return max(f.of(e.TrueResult, handOn), f.of(e.FalseResult, handOn))
	case *hclsyntax.ForExpr:
		return f.ofLoop(e, handOn)
	}
	if call := callOf(e, "merge", "tomap", "try", "coalesce", "toset", "keys"); call != nil {
		for _, arg := range call.Args {
			gets = max(gets, f.of(arg, handOn))
		}
		switch name := trace.FunctionName(call); {
		case name == "keys" && gets != noKeys:
			if handOn != nil {
				handOn[call] = true
			}
			return keySet
		case name == "toset" && gets != keySet:
			return noKeys
		}
	}
	return gets
}

func (f *keyFlow) ofLoop(loop *hclsyntax.ForExpr, handOn map[expression]bool) carriage {
	key := handedOn(loop)
	if hcl.ExprAsKeyword(key) != loop.KeyVar || loop.KeyVar == "" || loop.Group {
		return noKeys
	}
	gets := f.of(loop.CollExpr, handOn)
	if gets == noKeys || gets == keySet {
		return noKeys
	}
	if handOn != nil {
		handOn[loop] = true
	}
	switch {
	case loop.KeyExpr == nil:
		return keySet
	case hcl.ExprAsKeyword(loop.ValExpr) == loop.ValVar:
		return gets
	}
	return sameKeys
}

// handedOn is the part of a for expression that could become an instance key.
func handedOn(loop *hclsyntax.ForExpr) expression {
	if loop.KeyExpr == nil {
		return loop.ValExpr
	}
	return loop.KeyExpr
}
