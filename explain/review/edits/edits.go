// Package edits takes the difference between two versions of a file apart into edits: one for each argument, entry,
// element or line that changes. It can then rebuild the file with any subset of them applied.
//
// It reads syntax only. Comments, layout and the order of declarations make no edit in a source or a variable file.
package edits

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// Kind is what an edit does.
type Kind int

// The kinds of edit.
const (
	Changed Kind = iota
	Added
	Removed
)

// Edit is one change between the base and the present version. It holds ranges and no source text, which may be secret.
type Edit struct {
	Kind      Kind
	Base, Now Side
	// Path leads from the declaration to what is edited, as in ".tags", ".Team" or "[0]". Its first part is an argument.
	// Any later one may be the key of a secret.
	Path []string
	// Needs lists the edits without which this one refers to something that is not declared.
	Needs []*Edit
}

// Side is the location of an edit in one of the two versions.
type Side struct {
	// Range covers what is edited. It is empty for something that is added to or removed from a line that stays,
	// and has no file name where this version has no such line.
	Range hcl.Range
	// Value is the part of Range that tells the versions apart. It may be empty.
	Value hcl.Range
	// In is the declaration that holds the edit, or that is added or removed.
	In Declaration

	words string // the tokens of Range, to find references in
}

// Declaration names a block at the top of a source file. A local has the type "locals", and an entry of a variable file "variable".
// In a data file it is empty.
type Declaration struct {
	Type   string
	Labels []string
}

// String is the name by which an expression refers to the declaration, if one can.
func (d Declaration) String() string {
	prefixes := map[string][]string{"resource": nil, "variable": {"var"}, "locals": {"local"}}
	prefix, special := prefixes[d.Type]
	if !special {
		prefix = []string{d.Type}
	}
	return strings.Join(slices.Concat(prefix, d.Labels), ".")
}

// Exists reports whether the version has any line of the edit.
func (s Side) Exists() bool { return s.Range.Filename != "" }

// Lines gives the first and the last line.
func (s Side) Lines() (first, last int) { return s.Range.Start.Line, s.Range.End.Line }

// Latest is the present side of the edit or, if it has no line there, that of the base.
func (e *Edit) Latest() Side {
	if e.Now.Exists() {
		return e.Now
	}
	return e.Base
}

// File is the name of the file in which to look for the edit.
func (e *Edit) File() string { return e.Latest().Range.Filename }

// Document is a file that can be rebuilt with any subset of its edits applied.
type Document struct {
	Name  string
	Edits []*Edit

	segments []segment
	// appears and vanishes are the edit, if any, that adds or removes the file as a whole.
	appears, vanishes *Edit
}

// segment is a piece of a document's text: after if its edit is applied, and otherwise before. edit is nil for unchanged text.
type segment struct {
	edit          *Edit
	before, after string
}

// With returns the file with only the edits that made accepts applied. It is nil if the file then does not exist.
// A data file is reproduced byte for byte. An HCL file keeps its meaning, but not its layout.
func (d *Document) With(made func(*Edit) bool) []byte {
	if d.appears != nil && !made(d.appears) || d.vanishes != nil && made(d.vanishes) {
		return nil
	}
	content := []byte{}
	for _, s := range d.segments {
		if s.edit != nil && made(s.edit) {
			content = append(content, s.after...)
		} else {
			content = append(content, s.before...)
		}
	}
	return content
}

func (d *Document) keep(text string) { d.segments = append(d.segments, segment{before: text}) }

func (d *Document) choose(e *Edit, before, after string) {
	d.Edits, d.segments = append(d.Edits, e), append(d.segments, segment{e, before, after})
}

// join makes one edit of several, and returns it.
func (d *Document) join(edits []*Edit) *Edit {
	joined, gone := edits[0], map[*Edit]bool{}
	for _, e := range edits[1:] {
		gone[e] = true
		if e.Kind != joined.Kind {
			joined.Kind = Changed
		}
		joined.Base.cover(e.Base)
		joined.Now.cover(e.Now)
		shared := 0
		for shared < min(len(joined.Path), len(e.Path)) && joined.Path[shared] == e.Path[shared] {
			shared++
		}
		joined.Path = joined.Path[:shared]
	}
	for n, s := range d.segments {
		if gone[s.edit] {
			d.segments[n].edit = joined
		}
	}
	d.Edits = slices.DeleteFunc(d.Edits, func(e *Edit) bool { return gone[e] })
	return joined
}

func (s *Side) cover(other Side) {
	switch {
	case !s.Exists():
		*s = other
	case other.Exists():
		s.Range, s.words = hcl.RangeOver(s.Range, other.Range), s.words+other.words
		s.Value = s.Range
	}
}
