package rewrite_test

import (
	"bytes"
	"testing"

	"planx/explain/check"
	"planx/internal/testkit/large"
	"planx/internal/testkit/opened"
	"planx/project"
	"planx/rewrite"
)

func BenchmarkLargeBlockedRoot(b *testing.B) {
	root := large.Root{Instances: 10_000, Blocked: true}
	dir := b.TempDir()
	if err := root.Write(dir); err != nil {
		b.Fatal(err)
	}
	plan := root.Plan()
	for name, ask := range map[string]func(*project.Project){
		"check": func(p *project.Project) { check.Run(p.Evaluator.Query(b.Context()), nil) },
		"advise": func(p *project.Project) {
			q := p.Evaluator.Query(b.Context())
			rewrite.Advise(q, check.Run(q, nil).Causes[0])
		},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				ask(opened.With(b, project.Options{Dir: dir, Stdin: bytes.NewReader(plan), Engine: "tofu@1.11.5"}))
			}
		})
	}
}
