package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/explain/trace"
	"planx/rewrite/edit"
)

// keying is a way to write a collection with keys that are known.
type keying struct {
	// by continues "key the instances by".
	by string
	// edits turn the collection into the new one where it stands, and text is the new one whole.
	edits []edit.Edit
	text  string
	// oldKey is the old key in terms of each.value, where that holds it. Else oldKeys maps the new keys to the old.
	oldKey, oldKeys string
}

// staticKeys gives known keys to the collection in which a for_each loses them.
func staticKeys(s *site) []*Proposal {
	losesKeys := s.lost(trace.UnknownKey, trace.SetConversion) || s.hasSecretKeys()
	if !losesKeys || s.finding.Argument != "for_each" || s.finding.Block == nil {
		return nil
	}
	n, ok := s.nesting()
	if !ok {
		return nil
	}
	var keyings []keying
	switch e := s.step.Expr.(type) {
	case *hclsyntax.ForExpr:
		keyings = s.rekeyLoop(e, n.prefix)
	case *hclsyntax.ObjectConsExpr:
		keyings = s.rekeyObject(e, n.prefix)
	case *hclsyntax.FunctionCallExpr:
		keyings = s.rekeyCall(e, n.prefix)
	}
	var proposals []*Proposal
	for _, k := range keyings {
		if k.edits == nil {
			k.edits = []edit.Edit{replace(s.step.Range, k.text)}
		} else if k.text == "" {
			k.text = s.spliced(s.step.Range, k.edits)
		}
		k.edits, k.oldKeys = slices.Concat(k.edits, n.edits, s.otherArms()), n.overAllPasses(k.oldKeys)
		proposals = append(proposals, s.rekeyed(k, inPlace), s.rekeyed(k, withReaders))
		// What else reads the collection keeps the old one, if the block gets its own copy.
		if f := s.finding; f.Expr != s.step.Expr && f.Scope == s.step.Scope && definition(s.module(), f.Expr) == s.step.Expr {
			proposals = append(proposals, s.rekeyed(k, copied))
		} else if f.Scope.Module != s.step.Scope.Module && s.arrivesUnchanged() {
			proposals = append(proposals, s.rekeyedBeside(k))
		}
	}
	return proposals
}

// hasSecretKeys reports whether the site is a for expression that is sensitive just for its keys.
func (s *site) hasSecretKeys() bool {
	loop, ok := s.step.Expr.(*hclsyntax.ForExpr)
	return ok && s.lost(trace.MarkedKeys) && s.step.Causes[0].Expr == loop.KeyExpr
}

// otherArms turns into maps what the conditionals around a set could give instead, since the set becomes a map.
func (s *site) otherArms() (edits []edit.Edit) {
	if !s.step.Value.Type().IsSetType() {
		return nil
	}
	s.finding.Explanation.Trace.Walk(func(step *trace.Step) bool {
		choice, ok := step.Expr.(*hclsyntax.ConditionalExpr)
		taken := slices.IndexFunc(step.Causes, func(cause *trace.Step) bool { return cause.Find(s.isSite) != nil })
		if !ok || taken < 0 || step.Causes[taken].Expr == choice.Condition {
			return step.Range != s.step.Range
		}
		arm := otherOf(step.Causes[taken].Expr, choice.TrueResult, choice.FalseResult)
		if e := replace(arm.Range(), s.asMap(arm)); !slices.Contains(edits, e) {
			edits = append(edits, e)
		}
		return true
	})
	return edits
}

// asMap writes a set as a map with the same keys and values.
func (s *site) asMap(set expression) string {
	if call := callOf(set, "toset"); call != nil && len(call.Args) == 1 {
		set = call.Args[0]
	}
	if v, ok := constant(set); ok && isContainer(v) && v.LengthInt() == 0 {
		return "{}"
	}
	return s.keyedByThemselves(s.text(set))
}

func (s *site) keyedByThemselves(list string) string {
	item := freeVariable("item", list)
	return fmt.Sprintf("{ for %s in toset(%s) : %s => %s }", item, list, item, item)
}

// nesting keeps apart the keys of each pass of the for expressions around the site, whose results may be merged.
type nesting struct {
	// prefix holds template parts, and edits bind what they need.
	prefix string
	edits  []edit.Edit
	// loops holds the header and the filter of each of those for expressions, the innermost first.
	loops [][2]string
}

// nesting is false where nothing known tells the passes apart.
func (s *site) nesting() (n nesting, ok bool) {
	for at := s; at.step.Scope.Iteration != nil; at = at.around() {
		loop := at.step.Scope.Iteration.For
		if loop == nil {
			return n, false
		}
		index, header := at.around().indexName(loop), s.header(loop)
		keys := at.around().keysFor(loop, index)
		if len(keys) == 0 {
			return n, false
		}
		if keys[0].text == index && index != loop.KeyVar {
			n.edits, header = append(n.edits, s.bindIndex(loop, index)), fmt.Sprintf("for %s, %s in %s", index, loop.ValVar, s.text(loop.CollExpr))
		}
		n.prefix, n.loops = interpolated(keys[0].text)+"/"+n.prefix, append(n.loops, [2]string{header, s.filter(loop)})
	}
	return n, true
}

// prefixed writes a key after a prefix of template parts, if there is one.
func prefixed(prefix, key string) string {
	if prefix == "" {
		return key
	}
	return `"` + prefix + interpolated(key) + `"`
}

// interpolated writes a key as part of a template.
func interpolated(key string) string {
	if inner, quoted := strings.CutPrefix(key, `"`); quoted {
		return strings.TrimSuffix(inner, `"`)
	}
	return "${" + key + "}"
}

// overAllPasses merges what a table is in each pass.
func (n nesting) overAllPasses(table string) string {
	for _, loop := range n.loops {
		table = fmt.Sprintf("merge([%s : %s%s]...)", loop[0], table, loop[1])
	}
	return table
}

// mergedAs is a prefix that keeps the site's new keys apart from those of the maps that it is merged with, or "".
func (s *site) mergedAs() (prefix string) {
	s.finding.Explanation.Trace.Walk(func(step *trace.Step) bool {
		if call := step.Call("merge"); call != nil && len(call.Args) > 1 {
			if n := slices.IndexFunc(step.Causes, func(cause *trace.Step) bool { return cause.Find(s.isSite) != nil }); n >= 0 {
				part := step.Causes[n].Expr
				name := fmt.Sprint("part", slices.Index(call.Args, part)+1)
				if _, named := part.(*hclsyntax.ScopeTraversalExpr); named {
					name = referredName(part)
				}
				prefix += name + "/"
			}
		}
		return step.Kind != trace.Blocked && !s.isSite(step)
	})
	return prefix
}
