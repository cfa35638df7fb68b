package config

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const bom = "\xef\xbb\xbf"

// Parser parses each distinct content once, since a module that is called ten times is downloaded
// ten times, and many roots may call it. The zero value is ready, and it is safe for concurrent use.
type Parser struct {
	seen sync.Map // content → func() *File
}

// parse fills in the syntax of a file from its bytes.
func (p *Parser) parse(file *File) {
	switch {
	case file.diagnostics != nil: // it could not be read
		file.syntax = &hclsyntax.Body{}
	case file.JSON:
		file.syntax, file.diagnostics = parseJSONFile(file.Name, file.Bytes)
	default:
		p.parseNativeOnce(file)
	}
	if !file.JSON {
		file.Body = file.syntax
	}
}

func (p *Parser) parseNativeOnce(file *File) {
	switch first := p.first(file); {
	case first == file:
	case first.Name == file.Name:
		file.syntax, file.diagnostics = first.syntax, first.diagnostics
	case first.diagnostics == nil:
		file.syntax = withRanges(first.syntax, func(r hcl.Range) hcl.Range {
			r.Filename = file.Name
			return r
		})
	default: // the errors name the file
		file.syntax, file.diagnostics = parseNative(file.Name, file.Bytes)
	}
}

// first returns the first file that had this content, parsed.
func (p *Parser) first(file *File) *File {
	parsed, _ := p.seen.LoadOrStore(string(file.Bytes), sync.OnceValue(func() *File {
		file.syntax, file.diagnostics = parseNative(file.Name, file.Bytes)
		return file
	}))
	return parsed.(func() *File)()
}

// parseNative returns as much of the body as can be parsed, never nil.
func parseNative(name string, src []byte) (*hclsyntax.Body, hcl.Diagnostics) {
	if problem := checkEncoding(name, src); problem != nil {
		return &hclsyntax.Body{}, hcl.Diagnostics{problem}
	}
	if problem := checkNesting(hclsyntax.LexConfig, src, name, hcl.InitialPos); problem != nil {
		return &hclsyntax.Body{}, hcl.Diagnostics{problem}
	}
	file, diagnostics := hclsyntax.ParseConfig(src, name, hcl.InitialPos)
	return file.Body.(*hclsyntax.Body), diagnostics
}

// checkEncoding returns one clear error for a UTF-16 file, for which HCL would report every other byte.
func checkEncoding(name string, src []byte) *hcl.Diagnostic {
	head := src[:min(len(src), 2)]
	if string(head) == "\xff\xfe" || string(head) == "\xfe\xff" || bytes.IndexByte(head, 0) >= 0 {
		return fileError(name, "Invalid character encoding", fmt.Sprintf("%s is saved as UTF-16, which the engines do not read. Save it as UTF-8.", name))
	}
	return nil
}

// ParseExpression parses text from outside, such as a flag or a console line, within the limit on nesting.
// The expression is nil only if there are errors.
func ParseExpression(src []byte, name string) (Expr, hcl.Diagnostics) {
	return parseExpression(src, name, hcl.InitialPos)
}

func parseExpression(src []byte, name string, start hcl.Pos) (Expr, hcl.Diagnostics) {
	if problem := checkNesting(hclsyntax.LexExpression, src, name, start); problem != nil {
		return nil, hcl.Diagnostics{problem}
	}
	return hclsyntax.ParseExpression(src, name, start)
}

// ParseTemplate is ParseExpression for a template.
func ParseTemplate(src []byte, name string) (Expr, hcl.Diagnostics) {
	return parseTemplate(src, name, hcl.InitialPos)
}

func parseTemplate(src []byte, name string, start hcl.Pos) (Expr, hcl.Diagnostics) {
	if problem := checkNesting(hclsyntax.LexTemplate, src, name, start); problem != nil {
		return nil, hcl.Diagnostics{problem}
	}
	return hclsyntax.ParseTemplate(src, name, start)
}
