package condition

import (
	"errors"
	"fmt"
	"strings"
)

var errAmbiguous = errors.New("a server may read an argument as another type than it was sent in; send numbers, booleans, lists and objects as such, and text as text")

var errReadings = errors.New("it depends on how a server reads the arguments; send each that it looks at, by the name and in the type that the tool's schema gives")

// failures puts CEL's errors, which have no types and may quote an argument, in our words.
var failures = []struct{ phrase, cause string }{
	{"no such overload", "an argument has another type than the rule expects; send that type, or have the rule check type() first"},
	{"expected iterable", "an argument is not the list that the rule expects; send one, or have the rule check type() first"},
	{"out of bounds", "a list is shorter than the rule expects; have the rule check size() first"},
	{"out of range", "a list is shorter than the rule expects; have the rule check size() first"},
	{"by zero", "it divides by zero; have the rule check the divisor first"},
	{"overflow", "a number is too large for 64 bits; send a smaller one, or have the rule use double()"},
	{"optional.none()", "an optional argument is missing; have the rule use orValue()"},
	{"regular expression", "an argument that it uses as a pattern is not one in RE2 syntax; send one that is"},
	{"no such attribute", "the arguments are not an object; send one"},
}

func (c *Condition) explain(err error) error {
	if errors.Is(err, errAmbiguous) {
		return errAmbiguous
	}
	if key, missing := strings.CutPrefix(err.Error(), "no such key: "); missing {
		if !c.keys[key] {
			return errors.New("a key that it looks up is missing; have the rule check with `in` first")
		}
		return fmt.Errorf("the arguments have no %q; send it, or have the rule check has() first", key)
	}
	for _, failure := range failures {
		if strings.Contains(err.Error(), failure.phrase) {
			return errors.New(failure.cause)
		}
	}
	return errors.New("an argument does not convert to the type that the rule wants, such as a number or a time; send it in that form")
}
