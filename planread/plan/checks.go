package plan

func (p *parser) checks() {
	for range p.Elements() {
		var check Check
		for key := range p.Fields() {
			switch string(key) {
			case "address":
				check.Address, check.Kind = p.checkAddress()
			case "status":
				check.Status = p.name()
			case "instances":
				for range p.Elements() {
					if instance := p.checkInstance(); instance.Address != "" {
						check.Instances = append(check.Instances, instance)
					}
				}
			}
		}
		if check.Address != "" {
			p.plan.Checks = append(p.plan.Checks, check)
		}
	}
}

func (p *parser) checkAddress() (address, kind string) {
	for key := range p.Fields() {
		switch string(key) {
		case "to_display":
			address = p.Text()
		case "kind":
			kind = p.name()
		}
	}
	return address, kind
}

func (p *parser) checkInstance() (instance CheckInstance) {
	for key := range p.Fields() {
		switch string(key) {
		case "address":
			instance.Address, _ = p.checkAddress()
		case "status":
			instance.Status = p.name()
		case "problems":
			for range p.Elements() {
				p.within("message", func() { instance.Problems = append(instance.Problems, p.Text()) })
			}
		}
	}
	return instance
}
