package report

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"planx/eval"
	"planx/explain/check"
	"planx/explain/trace"
	"planx/project"
	"planx/rewrite"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// object is a part of a SARIF log. The format's own names say what each is.
type object = map[string]any

// FindingsSARIF writes the findings as a SARIF 2.1.0 log, made by this version of planx.
func (p *Page) FindingsSARIF(f Findings, version string) error {
	results := []object{}
	for _, c := range f.Causes {
		for _, finding := range c.Findings {
			results = append(results, p.sarifResult(finding, c, f.Advice[c]))
		}
	}
	rules := each(check.Kinds(), func(k check.KindInfo) object {
		return object{"id": k.Kind, "shortDescription": object{"text": k.Meaning}}
	})
	notices := each(p.project.Notices, func(n project.Notice) object {
		return object{"level": "note", "message": sarifMessage(p.safe.Text(n.Text))}
	})
	return p.json(object{"$schema": sarifSchema, "version": "2.1.0", "runs": []object{{
		"tool":        object{"driver": object{"name": "planx", "version": version, "rules": rules}},
		"invocations": []object{{"executionSuccessful": true, "toolExecutionNotifications": notices}},
		"results":     results,
		"properties":  object{"engine": p.engine()},
	}}})
}

func (p *Page) sarifResult(f *check.Finding, c *check.Cause, advice rewrite.Advice) object {
	subject := p.subject(f)
	result := object{
		"ruleId": f.Kind, "level": f.Severity,
		"ruleIndex": slices.IndexFunc(check.Kinds(), func(k check.KindInfo) bool { return k.Kind == f.Kind }),
		"message":   sarifMessage(p.inOneParagraph(f, c, advice)),
		// The same finding keeps its identity when lines move.
		"partialFingerprints": object{"subject/v1": fmt.Sprintf("%x", sha256.Sum256([]byte(string(f.Kind)+" "+subject)))},
	}
	if location := p.sarifLocation(f.Range, ""); location != nil {
		if f.Address != "" {
			location["logicalLocations"] = []object{{"fullyQualifiedName": p.safe.Address(f.Address)}}
		}
		result["locations"] = []object{location}
	}
	var flow []object
	for _, line := range slices.Backward(f.Explanation.Lines) { // a flow runs from the origin
		if location := p.sarifLocation(line.Range, strings.TrimSpace(p.safe.Expression(line.Expression, line.Range)+" "+p.safe.Text(line.Note))); location != nil {
			flow = append(flow, object{"location": location})
		}
	}
	if len(flow) > 0 {
		result["codeFlows"] = []object{{"threadFlows": []object{{"locations": flow}}}}
	}
	return result
}

// inOneParagraph words a finding with its turning point, its origins and the best remedy.
func (p *Page) inOneParagraph(f *check.Finding, c *check.Cause, advice rewrite.Advice) string {
	const mostOrigins = 3
	x := f.Explanation
	parts := []string{strings.TrimPrefix(p.subject(f)+": ", ": ") + p.safe.Text(f.Message) + ".", strings.Join(p.safe.Lines(f.Detail), " ")}
	if i := slices.IndexFunc(x.Lines, func(l trace.Line) bool { return l.Role == trace.Turn }); i >= 0 {
		parts = append(parts, "At "+p.position(x.Lines[i].Range)+": "+p.safe.Text(x.Lines[i].Note))
	}
	for _, origin := range x.Origins[:min(len(x.Origins), mostOrigins)] {
		parts = append(parts, p.safe.Address(origin.Address)+" "+p.safe.Text(origin.Reason)+".")
	}
	parts = append(parts, p.safe.Text(c.Upgrade), p.safe.Text(advice.NoFix))
	if len(advice.Fixes) > 0 {
		parts = append(append(parts, "Fix"), p.fixSentences(advice.Fixes[0])...)
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// sarifMessage keeps safe text from being read as a link or as a placeholder.
func sarifMessage(text string) object {
	braces := strings.NewReplacer("{", "{{", "}", "}}")
	text = strings.ReplaceAll(text, "](", "] (")
	return object{"text": braces.Replace(text), "markdown": braces.Replace(prose(text))}
}

// sarifLocation returns nil for a range in no file. Files are named from where planx was started, which in CI is
// the top of the repository.
func (p *Page) sarifLocation(r hcl.Range, message string) object {
	if r.Filename == "" || r.Filename == eval.TypedFile {
		return nil
	}
	name := filepath.FromSlash(r.Filename)
	if !filepath.IsAbs(name) {
		name = filepath.Join(p.project.Options.Dir, name)
	}
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, name); err == nil {
			name = relative
		}
	}
	line := max(r.Start.Line, 1)
	region := object{"startLine": line, "startColumn": max(r.Start.Column, 1), "endLine": max(r.End.Line, line), "endColumn": max(r.End.Column, 1)}
	uri := url.URL{Path: filepath.ToSlash(name)}
	location := object{"physicalLocation": object{"artifactLocation": object{"uri": uri.String()}, "region": region}}
	if message != "" {
		location["message"] = sarifMessage(message)
	}
	return location
}
