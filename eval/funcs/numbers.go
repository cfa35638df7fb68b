package funcs

import "github.com/zclconf/go-cty/cty/function/stdlib"

func (l *Library) addNumbers(t table) {
	t["abs"] = from(stdlib.AbsoluteFunc)
	t["ceil"] = from(stdlib.CeilFunc)
	t["floor"] = from(stdlib.FloorFunc)
	t["log"] = from(stdlib.LogFunc)
	t["max"] = from(stdlib.MaxFunc)
	t["min"] = from(stdlib.MinFunc)
	t["parseint"] = from(stdlib.ParseIntFunc)
	t["pow"] = from(stdlib.PowFunc)
	t["signum"] = from(stdlib.SignumFunc)
}
