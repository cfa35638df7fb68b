package funcs

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

func (l *Library) addNumbers(t table) {
	t["abs"] = from(stdlib.AbsoluteFunc)
	t["ceil"] = from(stdlib.CeilFunc)
	t["floor"] = from(stdlib.FloorFunc)
	t["log"] = from(stdlib.LogFunc)
	t["max"] = from(stdlib.MaxFunc)
	t["min"] = from(stdlib.MinFunc)
	t["parseint"] = from(stdlib.ParseIntFunc).mayRefuse()
	t["pow"] = from(stdlib.PowFunc)
	t["signum"] = from(stdlib.SignumFunc).with(func(args []cty.Value) (cty.Value, error) {
		if _, whole := wholeNumber(args[0]); settled(args[0]) && !whole {
			return cty.NilVal, function.NewArgErrorf(0, "must be a whole number that fits 64 bits")
		}
		return cty.NilVal, nil
	})
}
