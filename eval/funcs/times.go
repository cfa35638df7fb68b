package funcs

import (
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

func (l *Library) addTimes(t table) {
	t["formatdate"] = from(stdlib.FormatDateFunc).mayRefuse()
	t["timeadd"] = from(stdlib.TimeAddFunc).mayRefuse()
	t["timestamp"] = impure(nil, nil)
	t["timecmp"] = define(returning(cty.Number, params(text("timestamp_a"), text("timestamp_b")), compareTimes)).mayRefuse()
	t["plantimestamp"] = define(returning(cty.String, nil, func([]cty.Value) (cty.Value, error) {
		if l.env.PlanTime.IsZero() {
			return cty.NilVal, &Unavailable{Reason: "plantimestamp() is the time of a plan, and none is given"}
		}
		return cty.StringVal(l.env.PlanTime.UTC().Format(time.RFC3339)), nil
	}))
}

func compareTimes(args []cty.Value) (cty.Value, error) {
	var times [2]time.Time
	for i, arg := range args {
		var err error
		if times[i], err = time.Parse(time.RFC3339, arg.AsString()); err != nil {
			return cty.NilVal, function.NewArgErrorf(i, "%q is not a valid RFC3339 timestamp", arg.AsString())
		}
	}
	return cty.NumberIntVal(int64(times[0].Compare(times[1]))), nil
}
