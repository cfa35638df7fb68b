// Package blametest holds the property tests of blame, and those that put the claims of
// package check to the real engines. It has no code of its own.
//
// PLANX_SEED sets the first seed, and PLANX_CONFIGURATIONS how many are generated.
package blametest
