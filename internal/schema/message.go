package schema

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	maxProblems = 5
	maxListed   = 40
	maxText     = 120
)

// report lists what is wrong and where. It repeats no value, which may be a secret.
type report struct {
	// explaining is set while a value that is known not to fit is read again.
	explaining bool
	path       []step
	problems   []string
	found      int
}

// step leads to a member or an element.
type step struct {
	key     string
	index   int
	element bool
}

func (s step) String() string {
	if s.element {
		return strconv.Itoa(s.index)
	}
	return cut(s.key, maxText)
}

func (r *validation) wantsMore() bool { return r.explaining && r.found < maxProblems && r.spend(0) }

// applyAt is [validation.apply] for a member or an element.
func (r *validation) applyAt(at step, s *jsonschema.Schema, v wire.JSON) bool {
	if !r.explaining {
		return r.try(s, v, nil)
	}
	r.path = append(r.path, at)
	fits := r.apply(s, v, nil)
	r.path = r.path[:len(r.path)-1]
	return fits
}

// fail notes a problem with the value at hand, and returns false.
func (r *validation) fail(format string, args ...any) bool {
	if !r.wantsMore() {
		return false
	}
	problem := fmt.Sprintf(format, args...)
	if len(r.path) > 0 {
		problem = quoted(r.place()).String() + ": " + problem
	}
	r.problems = append(r.problems, problem)
	r.found++
	return false
}

// place is the path to the value at hand, and more keys.
func (r *validation) place(more ...string) string {
	var keys []string
	for _, at := range r.path {
		keys = append(keys, at.String())
	}
	return strings.Join(append(keys, more...), ".")
}

func (r *validation) failAlternatives(alternatives []*jsonschema.Schema, v wire.JSON) bool {
	if !r.wantsMore() {
		return false
	}
	start := len(r.problems)
	for _, sub := range alternatives {
		r.apply(sub, v, nil)
	}
	r.problems = append(r.problems[:start], strings.Join(distinct(r.problems[start:]), ", or "))
	return false
}

func distinct(problems []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(problems)))
}

func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// These are formatted only if the problem is reported.
type (
	quoted     string
	quotedList []string
	decimal    struct{ *big.Rat }
)

func (q quoted) String() string { return strconv.Quote(cut(string(q), maxText)) }

func (names quotedList) String() string {
	var list []string
	for _, name := range names[:min(len(names), maxListed)] {
		list = append(list, quoted(name).String())
	}
	if len(names) > maxListed {
		list = append(list, "and more")
	}
	return strings.Join(list, ", ")
}

func (d decimal) String() string {
	digits, _ := d.FloatPrec()
	return cut(d.FloatString(digits), maxText)
}

// shown lists values of the schema.
func shown(values ...any) string {
	var list []string
	for _, value := range values[:min(len(values), 8*maxText)] {
		if text, ok := value.(string); ok {
			list = append(list, "'"+wire.Visible(text)+"'")
		} else {
			encoded, _ := json.Marshal(value) // it was decoded from JSON
			list = append(list, string(encoded))
		}
	}
	return cut(strings.Join(list, ", "), 8*maxText)
}
