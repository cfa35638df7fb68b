package rewrite

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"planx/eval"
	"planx/eval/depend"
	"planx/explain/check"
	"planx/internal/english"
	"planx/planread/plan"
	"planx/rewrite/edit"
	"planx/rewrite/rule"
	"planx/rewrite/trial"
)

// verify turns a candidate into a fix, or says what speaks against it.
func (s *search) verify(c *candidate) (_ *Fix, err error) {
	if c.result, err = c.with(edit.Reformat(s.start.Config.Source, c.sources)); err != nil {
		return nil, err
	}
	fix := &Fix{Safety: c.safety(), Upstream: c.upstream, result: c.result, firstRule: c.proposals[0].Rule}
	terms := trial.Terms{Rekeys: fix.Safety == Rekeys, Lengths: s.lengths}
	var rules, titles []string
	for _, p := range c.proposals {
		rules, titles, fix.Notes = append(rules, p.Rule), append(titles, p.Title), rule.JoinNotes(fix.Notes, p.Notes)
		fix.Assumption, terms.Excluded = rule.JoinClauses(fix.Assumption, p.Assumption), terms.Excluded|p.Excluded
		terms.OldKeys = append(terms.OldKeys, p.OldKeys...)
	}
	fix.Rule, fix.Title = strings.Join(slices.Compact(rules), "+"), strings.Join(slices.Compact(titles), ", then ")
	var blocks []*eval.Block
	for _, f := range c.freed {
		fix.Frees, terms.Traces = append(fix.Frees, f.Address), append(terms.Traces, f.Explanation.Trace)
		if f.Block != nil && c.result.SameBlock(f.Block) != nil {
			blocks = append(blocks, c.result.SameBlock(f.Block))
		}
	}
	outcome, err := trial.Run(s.start, c.result, blocks, terms)
	if err != nil {
		return nil, err
	}
	if err := s.addMoves(fix, c, outcome); err != nil {
		return nil, err
	}
	if fix.Safety == Rekeys {
		if err := trial.KeepsObjects(s.start, fix.result, terms); err != nil {
			return nil, err
		}
	}
	if f := s.newlyBroken(fix.result); f != nil {
		return nil, fmt.Errorf("%s: %s", f.Address, f.Message)
	}
	if outcome.LostOrder != "" {
		fix.Assumption = rule.JoinClauses(fix.Assumption, outcome.LostOrder)
		if fix.Safety == Exact {
			fix.Safety = Assumes
		}
	}
	// What is switched off could tell a change that the rule does not argue away.
	if unseen := english.Listed(outcome.Unseen); len(outcome.Unseen) > 0 && fix.Safety == Rekeys {
		fix.Assumption = rule.JoinClauses(fix.Assumption, "nothing in "+unseen+", which these inputs switch off, goes by the old keys or their order")
	} else if len(outcome.Unseen) > 0 && fix.Safety == Assumes {
		fix.Notes = append(fix.Notes, "These inputs switch off "+unseen+", so that could not be compared.")
	}
	if fix.Assumption != "" {
		fix.Assumption = "It assumes that " + fix.Assumption + "."
	}
	if len(outcome.Samples) > 0 {
		fix.Notes = append(fix.Notes, "Instances and arguments are as before with these put in for the unknowns: "+strings.Join(outcome.Samples, ", ")+".")
	} else if c.freed[0].Kind == check.UnknownInstances {
		fix.Notes = append(fix.Notes, "No sample gives the original's instances, so they could not be compared.")
	}
	if len(c.gaps) > 0 {
		fix.Notes = append(fix.Notes, "The engine can work out "+english.Listed(c.gaps)+" while planning, but planx cannot, so it has not seen what follows from that.")
	}
	fix.Patch, fix.Checked = edit.NewPatch(s.start.Config.Source, c.sources), s.checked(c, blocks)
	return fix, s.start.Err()
}

// newlyBroken finds an error that the edit brings about. A blocked block whose instances were not known before either was only uncovered.
func (s *search) newlyBroken(after *eval.Query) *check.Finding {
	changes, reached := depend.Compare(s.start.Config, after.Config, after.Graph), map[depend.Node]bool{}
	found := check.Refusals(after, func(n depend.Node) bool {
		if changes.Affects(n) {
			earlier, _ := changes.Before(n)
			reached[earlier] = true
		}
		return changes.Affects(n)
	})
	found = slices.DeleteFunc(found, func(f *check.Finding) bool {
		if f.Kind != check.UnknownInstances && f.Kind != check.SensitiveInstances {
			return false
		}
		earlier := s.start.SameBlock(f.Block)
		return earlier == nil || s.start.Expansion(earlier).Status != eval.Expanded
	})
	if len(found) == 0 {
		return nil
	}
	if s.unedited == nil {
		s.unedited = s.start.WithConfig(s.start.Config).Query(s.start.Context())
	}
	known := map[identity]bool{}
	for _, earlier := range check.Refusals(s.unedited, func(n depend.Node) bool { return reached[n] }) {
		known[identityOf(earlier)] = true
	}
	for _, f := range found {
		if !known[identityOf(f)] {
			return f
		}
	}
	return nil
}

// addMoves puts the moved blocks in the root module, since they hold for this state alone.
func (s *search) addMoves(fix *Fix, c *candidate, outcome *trial.Outcome) error {
	if fix.Safety != Rekeys {
		return nil
	}
	for _, action := range s.start.Logged() {
		if action != plan.Create && action != plan.Read {
			return errors.New("it changes keys, and a log does not say which ones the state has; the saved plan does")
		}
	}
	switch {
	case s.start.Plan == nil:
		fix.Notes = append(fix.Notes, "With no plan, planx knows no state: each state that has the old keys needs moved blocks, or loses those objects.")
	case len(outcome.Moves) == 0:
		fix.Notes = append(fix.Notes, "This state has nothing under the old keys. Other states that do need their own moved blocks.")
	default:
		fix.Notes = append(fix.Notes, "The moved blocks are for the state in this plan. Other states need their own.")
	}
	if len(outcome.Outputs) > 0 {
		fix.Notes = append(fix.Notes, "The new keys, or their order, show in "+english.Listed(outcome.Outputs)+".")
	}
	if len(outcome.Orphans) > 0 {
		fix.Notes = append(fix.Notes, "No element is left for "+english.Listed(outcome.Orphans)+", so a plan destroys that, with this fix or without it.")
	}
	if len(outcome.Moves) == 0 {
		return nil
	}
	name := "moved.tf"
	if c.result.Config.Files["moved.tofu"] != nil {
		name = "moved.tofu" // it would hide the other
	}
	var blocks []string
	for _, move := range outcome.Moves {
		blocks = append(blocks, fmt.Sprintf("moved {\n  from = %s\n  to   = %s\n}\n", move.From, move.To))
	}
	source, text := c.result.Config.Source(name), strings.Join(blocks, "\n")
	if len(source) > 0 {
		text = "\n" + text
	}
	edited, err := edit.Apply(c.result.Config.Source, []edit.Edit{{File: name, Start: len(source), End: len(source), Text: text}})
	if err != nil {
		return err
	}
	fix.result, err = c.with(edited)
	return err
}

// with adds edited files to the candidate's sources, and gives its result with them.
func (c *candidate) with(edited map[string][]byte) (*eval.Query, error) {
	if len(edited) == 0 {
		return c.result, nil
	}
	cfg, err := c.result.Config.WithSources(edited)
	if err != nil {
		return nil, err
	}
	maps.Copy(c.sources, edited)
	return c.result.WithConfig(cfg).Query(c.result.Context()), nil
}

func (s *search) checked(c *candidate, blocks []*eval.Block) string {
	text := "checked for " + s.start.Profile.String() + ": "
	switch c.freed[0].Kind {
	case check.ReplacedByUnknown:
		text += "no unknown forces " + english.Counted(len(c.freed), "replacement")
	case check.UnknownInstances, check.SensitiveInstances:
		text += english.Counted(len(c.freed), "block") + " unblocked" + instanceCounts(c.result, blocks)
	default:
		text += english.Counted(len(c.freed), "error") + " gone"
	}
	return text
}

func instanceCounts(q *eval.Query, blocks []*eval.Block) string {
	var counts []int
	total := 0
	for _, b := range blocks {
		x := q.Expansion(b)
		if x.Status != eval.Expanded {
			return ""
		}
		counts, total = append(counts, len(x.Keys)), total+len(x.Keys)
	}
	if len(counts) > 1 && slices.Min(counts) == slices.Max(counts) {
		return ", " + english.Counted(counts[0], "instance") + " each"
	}
	return ", " + english.Counted(total, "instance")
}
