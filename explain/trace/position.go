package trace

import (
	"fmt"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/depend"
	"planx/planread/addr"
	"planx/planread/config"
)

// parsePosition reads FILE:LINE, FILE:LINE:COLUMN, and the engine's own "FILE line LINE".
func parsePosition(text string) (file string, line int, ok bool) {
	text = strings.Replace(text, " line ", ":", 1)
	for _, suffix := range []string{".tf:", ".tofu:", ".json:"} {
		if at := strings.LastIndex(text, suffix); at >= 0 {
			digits, _, _ := strings.Cut(strings.ReplaceAll(text[at+len(suffix):], ",", ":"), ":")
			line, err := strconv.Atoi(digits)
			return path.Clean(filepath.ToSlash(text[:at+len(suffix)-1])), line, err == nil
		}
	}
	return "", 0, false
}

// whyAt explains what is defined on a line, in the first instance in which it is not known.
func (w *walker) whyAt(file string, line int) (*Explanation, error) {
	if w.query.Config.Files[file] == nil {
		return nil, fmt.Errorf("the configuration has no file %s", file)
	}
	covers := func(r hcl.Range) bool { return r.Filename == file && r.Start.Line <= line && line <= r.End.Line }
	var first *Explanation
	for c := range w.query.Config.Root.All() {
		for _, n := range w.query.Nodes(c) {
			if !covers(extent(n)) {
				continue
			}
			for _, m := range w.query.Modules(c) {
				for _, address := range w.addressesAt(m, n, covers) {
					x, err := w.why(address)
					if err == nil && x.Verdict != Known {
						return x, nil
					}
					if first == nil {
						first = x
					}
				}
			}
		}
	}
	if first == nil {
		return nil, fmt.Errorf("no value with an instance is defined at %s:%d", file, line)
	}
	return first, nil
}

func extent(n depend.Node) hcl.Range {
	switch c := n.Module; n.Kind {
	case depend.Local:
		return c.Locals[n.Name].Range
	case depend.Variable:
		return c.Variables[n.Name].Range
	case depend.Output:
		return c.Outputs[n.Name].Range
	case depend.Resource:
		return c.Resources[n.Resource].Range
	case depend.Call:
		return c.Calls[n.Name].Range
	default:
		return hcl.Range{}
	}
}

func (w *walker) addressesAt(m *eval.Module, n depend.Node, covers func(hcl.Range) bool) []string {
	b := m.Block(n)
	if b == nil {
		kinds := map[depend.Kind]addr.Kind{depend.Local: addr.KindLocal, depend.Variable: addr.KindVariable, depend.Output: addr.KindOutput}
		return []string{addr.Target{Module: m.Addr, Kind: kinds[n.Kind], Name: n.Name}.String()}
	}
	name := argumentAt(b.Body(), covers)
	if name == "" {
		return []string{b.String()}
	}
	var addresses []string
	for _, i := range w.query.InstancesOrStandIn(b) {
		if b.Call != nil {
			addresses = append(addresses, i.String()+".var."+name)
		} else {
			addresses = append(addresses, i.String()+addr.FormatPath(cty.GetAttrPath(name)))
		}
	}
	return addresses
}

func argumentAt(body *config.Body, covers func(hcl.Range) bool) string {
	for name, argument := range body.Attributes {
		if covers(argument.Range) {
			return name
		}
	}
	for _, block := range body.Blocks {
		if covers(block.DeclRange) || (block.Dynamic != nil && covers(block.Dynamic.ForEach.Range())) || argumentAt(block.Body, covers) != "" {
			return block.Type
		}
	}
	return ""
}
