package report

import (
	"bytes"
	"encoding/json"

	"planx/explain/present"
	"planx/project"
)

// FormatVersion is the version of planx's JSON. Its minor part grows when fields are added.
const FormatVersion = "1.0"

// header is the part that all JSON reports share.
type header struct {
	FormatVersion string         `json:"format_version"`
	Engine        engineJSON     `json:"engine"`
	Notices       []noticeJSON   `json:"notices"`
	Assumptions   []present.Safe `json:"assumptions,omitempty"`
}

type engineJSON struct {
	Product string `json:"product"`
	Version string `json:"version"`
}

type noticeJSON struct {
	Kind string       `json:"kind"`
	Text present.Safe `json:"text"`
}

func (p *Page) header() header {
	engine := p.project.Profile
	return header{
		FormatVersion: FormatVersion,
		Engine:        engineJSON{engine.Product.Command(), engine.Version},
		Assumptions:   p.assumptions(),
		Notices: each(p.project.Notices, func(n project.Notice) noticeJSON {
			return noticeJSON{string(n.Kind), p.safe.Text(n.Text)}
		}),
	}
}

func (p *Page) json(report any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(report); err != nil {
		return err
	}
	_, _ = p.out.Write(present.NeutraliseJSON(encoded.Bytes()))
	return nil
}
