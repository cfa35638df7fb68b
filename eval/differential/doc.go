// Package differential holds the tests that compare planx's evaluation of
// expressions with the real engines'. It has no code of its own.
//
// A seeded generator writes expressions over known, null, sensitive, ephemeral
// and unknown inputs. Each engine evaluates them as the outputs of a plan, and
// both sides must agree on value, type, what is unknown, what is sensitive,
// what is known of the unknowns, and whether there is an error.
// The same expressions test, for every function, that the unknowns that a trace blames suffice to explain the result.
package differential
