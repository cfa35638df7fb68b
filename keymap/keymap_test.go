package keymap_test

import (
	"testing"

	"planx/keymap"
)

func TestAKeyHasOneMeaningInEachMode(t *testing.T) {
	table := keymap.Default()
	for b := range table.Bindings {
		for _, key := range b.Keys {
			if got, _ := table.Lookup(b.Mode, key); got != b.Action {
				t.Errorf("%s of %s asks for %s", key, b.Action, got)
			}
		}
	}
}

func TestAnActionWithNoKeySaysSo(t *testing.T) {
	table := keymap.Default()
	table.Find(keymap.Quit).Keys = nil
	if _, isBound := table.Lookup(keymap.Browsing, "q"); isBound || table.Key(keymap.Quit) != "(no key for quit)" {
		t.Errorf("quit has the key %q", table.Key(keymap.Quit))
	}
}
