package report

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/explain"
)

// Explanation writes the answer of `why`. Unless full is set, steps that only hand a value on are folded.
func (p *Page) Explanation(x *explain.Explanation, full bool) {
	p.safe = p.safe.With(x.Value)
	p.Notices()
	p.fitted(full, func(p *Page, r room) {
		p.wrapped("", "  ", p.paint(strong, p.safe.Text(x.Summary)))
		if plain, _ := x.Value.Unmark(); len(x.Chain) == 0 && x.Value.Type() != cty.NilType && (plain.IsKnown() || p.safe.Known(x.Value) != "") {
			p.line("  = ", p.safe.Brief(x.Value, p.Width-4))
		}
		p.trail(p.stopsOf("", x, r), r.quoted)
		p.afterTrail(x, r)
	})
	p.line(p.paint(faint, "Evaluated as "+p.engine()+"."))
}

// afterTrail writes the changes behind an origin, the other origins and the notes.
func (p *Page) afterTrail(x *explain.Explanation, r room) {
	p.chain(linksAfterTrail(x), r.listed)
	p.otherEnds(x, r.listed)
	p.notes(x.Notes)
}

// linksAfterTrail returns the changes behind what an explanation's lines end at, without saying that again.
func linksAfterTrail(x *explain.Explanation) []explain.Link {
	var end *explain.Origin
	if n := len(x.Lines); n > 0 && x.Lines[n-1].Step != nil {
		end = x.Lines[n-1].Step.Origin
	}
	links := slices.Clone(x.Chain[min(len(x.Chain), 1):])
	if end == nil {
		return links
	}
	if len(x.Chain) == 0 {
		links = slices.Clone(end.Because)
	}
	if len(links) > 0 && (links[0].Address == end.Address || end.Kind == explain.Created && strings.HasPrefix(end.Address, links[0].Address+".")) {
		return links[1:]
	}
	if len(links) > 0 && strings.HasPrefix(end.Address, links[0].Address+".") {
		links[0].Address = ""
	}
	return links
}

func (p *Page) notes(notes []string) {
	for _, note := range notes {
		p.wrapped("  "+p.paint(strong, "note:")+" ", "    ", p.safe.Text(note))
	}
}

// blameJSON is the part of an explanation that findings and answers share.
type blameJSON struct {
	Origins     []originJSON `json:"origins"`
	Steps       []stepJSON   `json:"steps"`
	Unavailable []stepJSON   `json:"unavailable"`
	Chain       []linkJSON   `json:"chain"`
	Notes       []string     `json:"notes"`
}

type placeJSON struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

type originJSON struct {
	Address string `json:"address"`
	Reason  string `json:"reason"`
	placeJSON
	Because []linkJSON `json:"because,omitempty"`
}

type stepJSON struct {
	Expression string `json:"expression"`
	placeJSON
	Note         string `json:"note"`
	TurningPoint bool   `json:"turning_point,omitempty"`
}

type linkJSON struct {
	Address string `json:"address"`
	Note    string `json:"note"`
	placeJSON
}

func placeOf(r hcl.Range) placeJSON {
	if r.Filename == eval.TypedFile {
		return placeJSON{}
	}
	return placeJSON{r.Filename, r.Start.Line}
}

func (p *Page) gapJSON(s *explain.Step) stepJSON {
	return stepJSON{Expression: p.expression(s.Name), placeJSON: placeOf(s.Range), Note: p.safe.Text(s.Note)}
}

func (p *Page) blameJSON(x *explain.Explanation) blameJSON {
	link := func(l explain.Link) linkJSON {
		return linkJSON{p.safe.Address(l.Address), p.safe.Text(l.Sentence), placeOf(l.Range)}
	}
	return blameJSON{
		Origins: each(x.Origins, func(o *explain.Origin) originJSON {
			return originJSON{p.safe.Address(o.Address), p.safe.Text(o.Reason), placeOf(o.Range), each(o.Because, link)}
		}),
		Steps: each(x.Lines, func(l explain.Line) stepJSON {
			return stepJSON{p.expression(l.Expression), placeOf(l.Range), p.safe.Text(l.Note), l.Role == explain.Turn}
		}),
		Unavailable: each(x.Gaps, p.gapJSON),
		Chain:       each(x.Chain, link),
		Notes:       each(x.Notes, p.safe.Text),
	}
}

func verdictName(v explain.Verdict) string {
	return [...]string{
		explain.Known: "known", explain.Unknown: "unknown", explain.Possibly: "possibly-unknown",
		explain.Unavailable: "unavailable", explain.Error: "error", explain.Secret: "sensitive",
	}[v]
}

// ExplanationJSON is [Page.Explanation] as JSON.
func (p *Page) ExplanationJSON(x *explain.Explanation) error {
	p.safe = p.safe.With(x.Value)
	data := p.safe.Data(x.Value)
	return p.json(struct {
		header
		Address string `json:"address"`
		Known   bool   `json:"known"`
		Verdict string `json:"verdict"`
		Summary string `json:"summary"`
		Value   any    `json:"value"`
		Unknown any    `json:"unknown"`
		blameJSON
	}{
		p.header(), p.safe.Address(x.Address), x.Verdict == explain.Known || x.Verdict == explain.Secret, verdictName(x.Verdict),
		p.safe.Text(x.Summary), data.Value, data.Unknown, p.blameJSON(x),
	})
}
