package project

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"planx/internal/english"
	"planx/planread/addr"
	"planx/planread/config"
	"planx/planread/plan"
)

// compareWithPlan reports whether the sources have changed since the plan, and fails if it is not theirs at all.
func (p *Project) compareWithPlan(c *config.Config, variables map[string]config.Assignment) (stale bool, err error) {
	if p.Plan == nil || p.Plan.StateOnly || p.Options.Files != nil {
		return false, nil
	}
	since := p.planTime()
	var changed []string
	switch {
	case p.planned != nil:
		changed = differing(p.planned, c)
	case !since.IsZero():
		changed = c.NewerThan(since)
	}
	shared, unshared := compareBlocks(p.Plan.Configuration, c.Root)
	// An edit may rename many blocks, but hardly all. Without one, the blocks should all be the same.
	if !c.Diagnostics.HasErrors() && len(unshared) > 0 && (shared == 0 && hasBlocks(p.Plan.Configuration) || len(changed) == 0 && len(unshared) > shared) {
		return false, fmt.Errorf("the plan seems to be from another directory: it and the sources here do not both have %s; "+
			"pass --chdir with the plan's directory, or plan again", english.Listed(unshared))
	}
	switch {
	case len(changed) > 0:
		p.warn(NewerSources, "%s changed after this plan was made. planx judges the sources as they are now. "+
			"If you have just planned, that run failed and left the older plan file: `%s plan -json | planx` shows why.",
			english.Listed(changed), p.Profile.Command())
	case len(unshared) > 0:
		p.warn(NewerSources, "The plan was made from other sources: it and they do not both have %s. "+
			"planx judges the sources as they are now.", english.Listed(unshared))
	default:
		p.planned = c
	}
	if files := p.newerVariableFiles(variables, since); len(files) > 0 {
		p.warn(NewerSources, "%s changed after this plan was made. planx uses the plan's values; pass --var-file to use the new ones.", english.Listed(files))
	}
	return len(changed)+len(unshared) > 0, nil
}

// planTime returns the time after which a source is newer than the plan, or zero if the input does not tell.
func (p *Project) planTime() time.Time {
	if log := p.Input.Log; log != nil && !log.Started.IsZero() {
		return log.Started
	}
	if !p.Plan.Timestamp.IsZero() {
		return p.Plan.Timestamp.Add(time.Second) // it is cut to the second
	}
	if info, err := os.Stat(p.Options.path(p.Options.PlanFile)); err == nil && info.Mode().IsRegular() {
		return info.ModTime()
	}
	return time.Time{}
}

// newerVariableFiles names the automatic variable files whose values the plan overrides, though they are newer.
func (p *Project) newerVariableFiles(variables map[string]config.Assignment, since time.Time) []string {
	if since.IsZero() || p.Input.Plan == nil {
		return nil
	}
	newer := map[string]bool{}
	for _, assignment := range variables {
		if file := assignment.Range.Filename; file != "" && !assignment.Explicit {
			if info, err := os.Stat(p.Options.path(file)); err == nil && info.ModTime().After(since) {
				newer[file] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(newer))
}

func hasBlocks(outline *plan.Module) bool { return len(outline.Resources)+len(outline.Calls) > 0 }

// compareBlocks counts the resources and module calls that a plan's root module and the sources' both have, and names the rest.
func compareBlocks(outline *plan.Module, root *config.Module) (shared int, unshared []string) {
	if outline == nil {
		return 0, nil
	}
	const planned, written = 1, 2
	sides := map[string]int{}
	for _, resource := range outline.Resources {
		if resource.Addr.Mode != addr.Ephemeral { // only some engines list these
			sides[resource.Addr.String()] |= planned
		}
	}
	for resource := range root.Resources {
		if resource.Mode != addr.Ephemeral {
			sides[resource.String()] |= written
		}
	}
	for name := range outline.Calls {
		sides["module."+name] |= planned
	}
	for name := range root.Calls {
		sides["module."+name] |= written
	}
	for _, address := range slices.Sorted(maps.Keys(sides)) {
		if sides[address] == planned|written {
			shared++
		} else {
			unshared = append(unshared, address)
		}
	}
	return shared, unshared
}
