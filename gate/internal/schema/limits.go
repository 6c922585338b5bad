package schema

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// The library computes with exact fractions and follows every branch, so both
// are bounded before it starts.
const (
	maxNumberLength   = 400
	maxExponentDigits = 3
	maxBranches       = 10_000
)

func checkNumbers(value any) error {
	switch v := value.(type) {
	case map[string]any:
		for _, member := range v {
			if err := checkNumbers(member); err != nil {
				return err
			}
		}
	case []any:
		for _, element := range v {
			if err := checkNumbers(element); err != nil {
				return err
			}
		}
	case json.Number:
		_, exponent, _ := strings.Cut(strings.ToLower(string(v)), "e")
		if len(v) > maxNumberLength || len(strings.TrimLeft(exponent, "+-0")) > maxExponentDigits {
			return errors.New("a number has over 400 digits or an exponent over 999")
		}
	}
	return nil
}

// checkBranching refuses a schema whose references multiply, so that one value
// would be checked an exponential number of times.
func checkBranching(root *jsonschema.Schema) error {
	counts := map[*jsonschema.Schema]int{}
	pending := []*jsonschema.Schema{root}
	var count func(*jsonschema.Schema) int
	count = func(s *jsonschema.Schema) int {
		if n, seen := counts[s]; seen || s == nil {
			return n
		}
		counts[s] = 1
		total := 1
		for _, branch := range append(branches(s), s.Not) {
			total = min(total+count(branch), maxBranches+1)
		}
		counts[s] = total
		for _, property := range s.Properties {
			pending = append(pending, property)
		}
		pending = append(append(pending, items(s)...), otherMembers(s)...)
		return total
	}
	for i := 0; i < len(pending); i++ {
		if count(pending[i]) > maxBranches {
			return errors.New("its references expand to over 10,000 branches")
		}
	}
	return nil
}
