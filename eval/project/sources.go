package project

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"planx/eval/english"
	"planx/planread/addr"
	"planx/planread/config"
	"planx/planread/plan"
)

// loader reads the sources on disk, and the values given for their variables, while the plan is being read.
type loader struct {
	o         Options
	sources   func() (*config.Config, error)
	variables func() (map[string]config.Assignment, error)
}

// loadAhead starts before the engine is known. That matters only where there are .tofu files.
func loadAhead(o Options) loader {
	l := loader{o: o}
	l.sources = sync.OnceValues(func() (*config.Config, error) { return o.load(true) })
	l.variables = sync.OnceValues(func() (map[string]config.Assignment, error) {
		c, err := l.sources()
		if err != nil {
			return nil, err
		}
		return c.Assignments(o.Environ, o.Variables)
	})
	go func() {
		defer func() { _ = recover() }() // a panic is raised again for whoever asks for the result
		_, _ = l.variables()
	}()
	return l
}

func (o Options) load(tofuFiles bool) (*config.Config, error) {
	return config.Load(o.Dir, config.Options{OpenTofuFiles: tofuFiles, DataDir: o.dataDir(), FS: o.Files})
}

// config returns the sources, with or without the files that only OpenTofu reads.
func (l loader) config(tofuFiles bool) (*config.Config, error) {
	c, err := l.sources()
	if err == nil && !tofuFiles && slices.ContainsFunc(slices.Collect(maps.Keys(c.Files)), isTofuFile) {
		return l.o.load(false)
	}
	return c, err
}

func (l loader) assignments(c *config.Config) (map[string]config.Assignment, error) {
	if ahead, _ := l.sources(); c == ahead {
		return l.variables()
	}
	return c.Assignments(l.o.Environ, l.o.Variables)
}

func isTofuFile(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tofu")
}

func (o Options) dataDir() (dir string) {
	for _, entry := range o.Environ {
		if value, ok := strings.CutPrefix(entry, "TF_DATA_DIR="); ok {
			dir = value
		}
	}
	return dir
}

// chooseSources picks between the sources on disk and those inside a saved plan.
func (p *Project) chooseSources(sources loader) (*config.Config, error) {
	o := p.Options
	disk, diskErr := sources.config(p.Profile.TofuFiles)
	p.ReadOnly = o.Files != nil || inTerragruntCache(o.Dir)
	if p.Input.Saved == nil {
		return disk, diskErr
	}
	snapshot, err := config.ReadSnapshot(p.Input.Saved.Files)
	if err == nil {
		p.planned, err = config.Load(o.Dir, config.Options{OpenTofuFiles: p.Profile.TofuFiles, DataDir: o.dataDir(), Snapshot: snapshot})
	}
	switch {
	case err != nil:
		return disk, diskErr
	case diskErr != nil:
		p.note(SnapshotDiffers, "This directory has no sources, so planx uses those inside the saved plan.")
	case o.PreferDisk || len(differing(p.planned, disk)) == 0:
		return disk, nil
	default:
		p.warn(SnapshotDiffers, "The sources on disk differ from those inside the saved plan, in %s. "+
			"This shows the plan's own; `planx check` judges those on disk.", english.Listed(differing(p.planned, disk)))
	}
	p.ReadOnly = true
	return p.planned, nil
}

// inTerragruntCache reports whether a directory is a copy that Terragrunt overwrites on its next run.
func inTerragruntCache(dir string) bool {
	absolute, _ := filepath.Abs(dir) // it fails only where no sources can be read either
	return slices.Contains(strings.Split(filepath.ToSlash(absolute), "/"), ".terragrunt-cache")
}

// differing names the files that two configurations do not have alike.
func differing(a, b *config.Config) []string {
	names := map[string]bool{}
	for _, c := range []*config.Config{a, b} {
		for name := range c.Files {
			if a.Files[name] == nil || b.Files[name] == nil || !bytes.Equal(a.Source(name), b.Source(name)) {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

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

// goOnWithPlanAlone records why the sources are of no use. With no plan either, that is an error.
func (p *Project) goOnWithPlanAlone(cause error) error {
	missing := errors.Is(cause, config.ErrNoConfiguration)
	switch {
	case missing && p.Plan == nil:
		return fmt.Errorf("there is no plan, and %w; run planx beside your .tf files, pipe a plan in with "+
			"`tofu show -json plan.tfplan | planx`, or try `planx --demo`", cause)
	case p.Plan == nil:
		return cause
	case missing:
		p.Unexplained = fmt.Errorf("this needs the plan's sources, and there are %w; run planx in the plan's directory, or pass --chdir", cause)
		p.note(NoConfiguration, "There is no configuration here, so planx shows the plan alone and cannot say why a value is unknown "+
			"or a block is missing. Run it in the plan's directory, or pass --chdir.")
	default:
		p.Unexplained = cause
		p.warn(OtherSources, "planx shows the plan alone, and cannot explain it: %s.", cause)
	}
	return nil
}
