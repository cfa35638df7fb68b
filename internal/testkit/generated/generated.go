// Package generated writes seeded configurations of several modules, in which unknown values
// meet the constructs that real modules use. Some of their blocks are blocked and some are not.
//
// Each needs only the null and random providers, and can be applied, if need be in several steps,
// but for about 1 in 200 that the engines' validation refuses for the types of a conditional.
// It reads only its own directories, so it can also be called as a module.
package generated

import (
	"math/rand/v2"
	"strings"
)

// Options vary what is generated. The zero value has no root variables and no secrets.
type Options struct {
	// Inputs takes the unknowns from variables of the root, which have no default, and not from resources.
	Inputs bool
	// Secrets makes some values sensitive. The engine may then refuse a for_each for good.
	Secrets bool
}

// Providers names those that a configuration may use.
func Providers() []string { return []string{"null", "random"} }

// New returns sources by slash path, the same for the same seed and options.
// Each count and for_each has a line to itself.
func New(seed uint64, o Options) map[string]string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), Options: o, files: map[string]string{}}
	root := g.module("", 0)
	root.declare(5 + g.IntN(5))
	root.repeated()
	root.finish()
	return g.files
}

// KindOf tells from the name of a generated resource, local, variable or output what it holds.
func KindOf(name string) Kind { return Kind(strings.TrimRight(name, "_0123456789")) }

type generator struct {
	*rand.Rand
	Options
	files map[string]string
	names int
	// forSharing gives some variables of the root a default, and some any type.
	forSharing bool
	variables  []variable
}

func (g *generator) percent(chance int) bool { return g.IntN(100) < chance }

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }
