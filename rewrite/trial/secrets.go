package trial

import (
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/internal/mark"
	"planx/rewrite/rule"
)

// keepsSecrets refuses keys that show a sensitive value.
func (t *trial) keepsSecrets(blocked []*eval.Block) error {
	if t.Excluded&rule.SecretKeys == 0 || t.Excluded&rule.SecretNames != 0 {
		return nil
	}
	for _, b := range blocked {
		for _, key := range t.after.Expansion(b).Keys {
			if text, ok := key.Text(); ok && t.holdsSecret(text) {
				return fmt.Errorf("a key of %s would show a sensitive value", b)
			}
		}
	}
	return nil
}

// holdsSecret finds a long secret anywhere in a text, and a short one only as the whole of it.
func (t *trial) holdsSecret(text string) (found bool) {
	if t.secrets == nil {
		t.secrets = append([]cty.Value{}, t.before.Secrets()...)
	}
	var visit func(under, v cty.Value, marked bool)
	visit = func(under, v cty.Value, marked bool) {
		v, marks := v.Unmark()
		switch marked = marked || len(marks) > 0; {
		case !v.IsKnown() || v.IsNull():
		case v.Type() == cty.String && marked:
			found = found || v.AsString() == text || (len(v.AsString()) >= mark.MinSecretLength && strings.Contains(text, v.AsString()))
		case v.CanIterateElements():
			for key, element := range v.Elements() {
				// A name that repeats the key which its object stands under is no more secret than that.
				if !v.Type().IsObjectType() || !rule.NamesSomething(v.Type(), key.AsString()) || !element.RawEquals(under) {
					visit(key, element, marked)
				}
			}
		}
	}
	for _, secret := range t.secrets {
		visit(cty.DynamicVal, secret, false)
	}
	return found
}
