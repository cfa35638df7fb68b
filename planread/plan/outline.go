package plan

import "planx/planread/addr"

// Module is the plan's outline of one module of the configuration that it was made from.
// It has no locals and no operators: of an expression only the constant value or the references are kept.
type Module struct {
	Resources []Resource
	Calls     map[string]Call
	Variables map[string]Variable
	Outputs   map[string]Output
}

// Resource is the outline of a resource block.
type Resource struct {
	Addr        addr.Resource
	Expressions Raw // by argument and nested block
}

// Call is the outline of a module call.
type Call struct {
	Source    string
	Constants map[string]Raw // the arguments that are constant
	Module    *Module
}

// Variable is the outline of an input variable.
type Variable struct {
	Sensitive, Ephemeral bool
	Default              Raw
	Typed                bool // the engine wrote the type, as only OpenTofu does
}

// Output is the outline of an output.
type Output struct {
	Sensitive bool
	Constant  Raw
}

func (p *parser) module() *Module {
	m := &Module{Calls: map[string]Call{}, Variables: map[string]Variable{}, Outputs: map[string]Output{}}
	for key := range p.Fields() {
		switch string(key) {
		case "resources":
			for range p.Elements() {
				if resource := p.resource(); resource.Addr.Name != "" {
					m.Resources = append(m.Resources, resource)
				}
			}
		case "module_calls":
			for name := range p.Fields() {
				m.Calls[string(name)] = p.call()
			}
		case "variables":
			for name := range p.Fields() {
				m.Variables[string(name)] = p.variable()
			}
		case "outputs":
			for name := range p.Fields() {
				m.Outputs[string(name)] = p.output()
			}
		}
	}
	return m
}

func (p *parser) resource() (resource Resource) {
	for key := range p.Fields() {
		if string(key) == "expressions" {
			resource.Expressions = p.Raw()
		} else {
			p.identity(key, &resource.Addr, new(addr.Key))
		}
	}
	return resource
}

func (p *parser) call() Call {
	call := Call{Constants: map[string]Raw{}, Module: &Module{}}
	for key := range p.Fields() {
		switch string(key) {
		case "source":
			call.Source = p.Text()
		case "expressions":
			for name := range p.Fields() {
				p.within("constant_value", func() { call.Constants[string(name)] = p.Raw() })
			}
		case "module":
			call.Module = p.module()
		}
	}
	return call
}

func (p *parser) variable() (variable Variable) {
	for key := range p.Fields() {
		switch string(key) {
		case "sensitive":
			variable.Sensitive = p.Bool()
		case "ephemeral":
			variable.Ephemeral = p.Bool()
		case "default":
			variable.Default = p.Raw()
		case "type", "required":
			variable.Typed = true
		}
	}
	return variable
}

func (p *parser) output() (output Output) {
	for key := range p.Fields() {
		switch string(key) {
		case "sensitive":
			output.Sensitive = p.Bool()
		case "expression":
			p.within("constant_value", func() { output.Constant = p.Raw() })
		}
	}
	return output
}
