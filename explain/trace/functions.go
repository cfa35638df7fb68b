package trace

import (
	"github.com/zclconf/go-cty/cty"
)

// rule says which parts of its arguments a function needs for each part of its result.
type rule struct {
	follow    func(*call)
	arguments int  // how many it needs at least
	variadic  bool // it also works when the number of arguments is unknown
}

// ruleFor gives the zero rule for a function that needs all of its arguments whole.
func ruleFor(name string) rule {
	switch name {
	case "uuid", "timestamp", "bcrypt":
		return rule{follow: (*call).impure}
	case "templatefile", "templatestring":
		return rule{(*call).template, 2, false}
	case "tolist", "tomap", "toset", "tostring", "tonumber", "tobool", "sensitive", "nonsensitive", "ephemeralasnull", "convert":
		return rule{(*call).conversion, 1, false}
	case "length":
		return rule{(*call).length, 1, false}
	case "keys":
		return rule{func(c *call) { c.need(0, Shape) }, 1, false}
	case "issensitive":
		return rule{(*call).isSensitive, 1, false}
	case "values":
		return rule{(*call).values, 1, false}
	case "lookup":
		return rule{(*call).lookup, 2, false}
	case "element":
		return rule{(*call).element, 2, false}
	case "one":
		return rule{(*call).one, 1, false}
	case "merge":
		return rule{(*call).merge, 0, true}
	case "concat":
		return rule{(*call).concat, 0, true}
	case "flatten":
		return rule{(*call).flatten, 1, false}
	case "coalesce", "coalescelist":
		return rule{(*call).coalesce, 0, true}
	case "slice":
		return rule{(*call).slice, 3, false}
	case "reverse":
		return rule{(*call).reverse, 1, false}
	case "sort":
		return rule{(*call).sort, 1, false}
	case "chunklist":
		return rule{(*call).chunklist, 2, false}
	case "zipmap":
		return rule{(*call).zipmap, 2, false}
	case "setproduct":
		return rule{(*call).setproduct, 2, false}
	case "formatlist":
		return rule{(*call).formatlist, 1, false}
	case "contains", "index":
		return rule{(*call).search, 2, false}
	case "alltrue", "anytrue":
		return rule{(*call).quantifier, 1, false}
	}
	return rule{}
}

func (c *call) conversion() {
	for _, q := range beforeConversion(c.step, c.args[0].value, c.step.Value, c.step.Question) {
		c.ask(0, q)
	}
}

func (c *call) length() {
	if c.args[0].value.Type() == cty.String {
		c.need(0, Whole)
		c.step.lose(EmptyTest, "The length of an unknown string is unknown, whatever text it starts with.").label = "the length waits"
		return
	}
	c.need(0, Length)
}

func (c *call) isSensitive() {
	if c.need(0, Shape) {
		c.step.lose(SensitivityTest, "On %s, issensitive() of an unknown value is unknown, even of one that is already marked.", c.w.Profile)
	}
}
