package blametest

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/explain/trace"
	"planx/internal/testkit/generated"
	"planx/internal/testkit/live"
	"planx/project"
)

// question is one that a first plan leaves open, with the origins that planx blames for it.
type question struct {
	trace.Question
	name    string
	module  *eval.Module
	expr    hclsyntax.Expression
	origins []*trace.Origin
}

func (a *question) String() string {
	return fmt.Sprintf("the %s of %s%s", a.Aspect, a.name, a.PathText())
}

// settled is false too where the values lead to an error.
func (a *question) settled(q *eval.Query) bool {
	m := q.SameModule(a.module)
	return m != nil && !a.Open(q.Eval(m.Scope(), a.expr).Value)
}

// openQuestions asks for the instances of each block, and for the parts of each local.
func openQuestions(t *testing.T, q *eval.Query) (all []*question) {
	tracer := trace.NewTracer(q)
	ask := func(m *eval.Module, name string, expr hclsyntax.Expression, aspect trace.Aspect, path ...cty.Value) {
		a := &question{Question: trace.Question{Path: path, Aspect: aspect}, name: m.Qualify(name), module: m, expr: expr}
		x := tracer.Ask(m.Scope(), expr, a.Question)
		x.Trace.Walk(func(s *trace.Step) bool {
			if s.Origin != nil && !slices.ContainsFunc(a.origins, func(o *trace.Origin) bool { return o.Address == s.Origin.Address }) {
				a.origins = append(a.origins, s.Origin)
			}
			return true
		})
		switch {
		case len(x.Gaps) > 0 || a.settled(q):
		case len(a.origins) == 0:
			t.Errorf("nothing is blamed for %s", a)
		default:
			all = append(all, a)
		}
	}
	for _, m := range modules(q) {
		for _, b := range q.Blocks(m) {
			if x := q.Expansion(b); x.Status == eval.Undecided {
				ask(m, b.Name()+"."+x.Argument, x.Expr, trace.InstanceQuestion(x).Aspect)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(m.Config.Locals)) {
			local := func(aspect trace.Aspect, path ...cty.Value) {
				ask(m, "local."+name, m.Config.Locals[name].Expr, aspect, path...)
			}
			local(trace.Whole)
			switch generated.KindOf(name) {
			case generated.Maybe:
				local(trace.Null)
			case generated.Set:
				local(trace.Length)
			case generated.List, generated.Records:
				local(trace.Length)
				// The engines' flatten takes a sensitive unknown for one element, so positions may move.
				if !q.Local(m, name).Value.ContainsMarked() {
					local(trace.Whole, cty.NumberIntVal(0))
					local(trace.Whole, cty.NumberIntVal(1))
				}
			case generated.Map, generated.Table:
				local(trace.Keys)
				local(trace.Whole, cty.StringVal("a"))
			case generated.Record:
				local(trace.Whole, cty.StringVal("name"))
				local(trace.Length, cty.StringVal("tags"))
			default:
			}
		}
	}
	return all
}

func eachBlamed(t *testing.T, quick, full int, test func(*testing.T, *eval.Query, []*question)) {
	for seed := range seeds(quick, full) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			files := generated.New(seed, generated.Options{Secrets: seed%4 == 0})
			showOnFailure(t, files)
			engine := live.Releases()[seed%uint64(len(live.Releases()))]
			q := query(t, project.Options{Dir: live.Dir(t, files), Engine: engine.Flag()})
			test(t, q, openQuestions(t, q))
		})
	}
}

// With just its origins known, whatever their values, a question is settled.
func TestBlameIsEnough(t *testing.T) {
	asked, spared := 0, 0
	eachBlamed(t, 80, 3000, func(t *testing.T, q *eval.Query, questions []*question) {
		asked += len(questions)
		for _, a := range questions {
			if whole := trace.WhyExpr(q, a.module.Scope(), a.expr, ""); len(whole.Origins) > len(a.origins) {
				spared++
			}
		}
		for seed := range uint64(6) {
			w := newWorld(q, seed, false)
			questions = slices.DeleteFunc(questions, func(a *question) bool {
				blamed := func(f fact) bool { return slices.ContainsFunc(a.origins, f.of) }
				if !a.settled(w.Query) || a.settled(w.knowing(blamed)) {
					return false
				}
				t.Errorf("%s is still open once %s are known", a, addresses(a.origins))
				return true
			})
		}
	})
	t.Logf("%d questions; in %d, the value holds an unknown that is not blamed", asked, spared)
	if spared == 0 {
		t.Error("no question has an innocent unknown beside the guilty ones")
	}
}

func addresses(origins []*trace.Origin) (all []string) {
	for _, o := range origins {
		all = append(all, o.Address)
	}
	return all
}

// For some values of all other unknowns, an origin alone keeps its question open.
//
// Blame does not solve conditions, so it names what stands in an arm that no values lead to, as under
// length(c ? [a] : []) > 1. The generator writes some of those, but no bystander may ever be blamed.
func TestBlameIsExact(t *testing.T) {
	blamed, idle := 0, 0
	eachBlamed(t, 100, 1500, func(t *testing.T, q *eval.Query, questions []*question) {
		origins, unproven := map[string]*trace.Origin{}, map[string][]*question{}
		for _, a := range questions {
			blamed += len(a.origins)
			for _, o := range a.origins {
				origins[o.Address], unproven[o.Address] = o, append(unproven[o.Address], a)
			}
		}
		for seed := uint64(0); seed < 100 && len(unproven) > 0; seed++ {
			w := newWorld(q, seed, seed%3 == 2)
			for address, waiting := range unproven {
				others := w.knowing(func(f fact) bool { return !f.of(origins[address]) })
				unproven[address] = slices.DeleteFunc(waiting, func(a *question) bool { return !a.settled(others) && a.settled(w.Query) })
				if len(unproven[address]) == 0 {
					delete(unproven, address)
				}
			}
		}
		for _, address := range slices.Sorted(maps.Keys(unproven)) {
			idle += len(unproven[address])
			report := t.Logf
			// Before 1.6, try waits for all that its argument refers to.
			if generated.KindOf(origins[address].Instance.Block.Resource.Addr.Name) == generated.Bystander && !q.Profile.TryNeedsKnownReferences {
				report = t.Errorf
			}
			report("%s does not matter to %s", address, unproven[address])
		}
	})
	t.Logf("%d origins, of which %d were not shown to matter", blamed, idle)
	if idle*100 > blamed*4 {
		t.Error("that is more than 4%")
	}
}
