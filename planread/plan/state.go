package plan

func (p *parser) stateValues() {
	for key := range p.Fields() {
		switch string(key) {
		case "outputs":
			p.stateOutputs()
		case "root_module":
			p.stateModule()
		}
	}
}

func (p *parser) stateOutputs() {
	for name := range p.Fields() {
		var value Value
		for key := range p.Fields() {
			switch string(key) {
			case "value":
				value.Data = p.Raw()
			case "sensitive":
				value.Sensitive = p.Raw()
			}
		}
		p.plan.PriorOutputs[string(name)] = value
	}
}

func (p *parser) stateModule() {
	var address string
	var own []*Object
	for key := range p.Fields() {
		switch string(key) {
		case "address":
			address = p.name()
		case "resources":
			first := len(p.plan.Prior)
			p.objects()
			own = p.plan.Prior[first:]
		case "child_modules":
			for range p.Elements() {
				p.stateModule()
			}
		}
	}
	for _, object := range own {
		object.ModuleAddress = address
	}
}

func (p *parser) objects() {
	for range p.Elements() {
		if p.err != nil {
			continue
		}
		o := &Object{}
		for key := range p.Fields() {
			switch string(key) {
			case "address":
				o.Address = p.Text()
			case "provider_name":
				o.Provider = p.name()
			case "deposed_key":
				o.Deposed = p.Text()
			case "tainted":
				o.Tainted = p.Bool()
			case "values":
				o.Value.Data = p.Raw()
			case "sensitive_values":
				o.Value.Sensitive = p.Raw()
			default:
				p.identity(key, &o.Resource, &o.Key)
			}
		}
		if p.admits(len(p.plan.Prior), o.Address) {
			p.plan.Prior = append(p.plan.Prior, o)
		}
	}
}
