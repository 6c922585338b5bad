package files

import (
	"slices"
	"testing"
)

func TestASandboxHidesEachSecretPlaceOnce(t *testing.T) {
	hidden := HiddenInHome()
	for _, name := range slices.Concat(homeSecrets, homeMasked, homeHidden) {
		if outer := slices.DeleteFunc(slices.Clone(hidden), func(folder string) bool { return !Within(folder, name) }); len(outer) != 1 {
			t.Errorf("%s is hidden by %q", name, outer)
		}
	}
	for _, name := range homeSecrets {
		if !IsSecret("/home/u/" + name) {
			t.Errorf("the gate lets %s be read", name)
		}
	}
}
