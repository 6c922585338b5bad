// Package schema checks a call's arguments against its tool's input schema, and a
// result against its output schema. It never loads a reference.
//
// The jsonschema library compiles a schema, and this package applies it. The
// library's own validation cannot be stopped, takes exponential time on a recursive
// anyOf, and keeps an error for every wrong item.
package schema

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/internal/work"
)

// ErrTooCostly means that a value is not known to fit, nor known not to.
var ErrTooCostly = errors.New("checking them takes too long")

// Schema is a compiled schema, safe for concurrent use. Nil accepts any object.
type Schema struct {
	root *jsonschema.Schema
	// top is root with all that it applies to the same value.
	top []*jsonschema.Schema
	// choices holds the canonical forms of each enum's and const's values, by its address.
	choices map[any]map[string]bool
	output  bool
}

// Validate returns an error that tells a model how to fix its arguments, if they do not
// fit even as a lenient server reads them. Absent arguments count as an empty object.
func (s *Schema) Validate(arguments []byte, meter work.Meter) (Readings, error) {
	args := wire.JSON(arguments)
	switch args.Kind() {
	case 0, 'n':
		args = wire.JSON("{}")
	case '{':
	default:
		return Readings{}, errors.New("the arguments must be a JSON object")
	}
	if s == nil {
		return Readings{}, nil
	}
	r := validation{Schema: s, meter: meter}
	fits := r.try(s.root, args, nil)
	// In the usual call there is one object, and the root has listed each of its keys.
	if fits && !r.metUnlisted && len(s.top) == 1 && bytes.Count(args, []byte("{")) == 1 {
		return Readings{}, r.halted()
	}
	lenient := r // a copy, so that the usual call's stays on the stack
	return lenient.validateLeniently(args, fits)
}

func (r *validation) validateLeniently(args wire.JSON, fits bool) (found Readings, err error) {
	spelled := r.checkKeys(r.top, args, true)
	if spelled && (!fits || r.hasUnlisted) {
		found = r.readings(args)
		// An object that was sent as text has keys too.
		spelled = !slices.ContainsFunc(found.All, func(form wire.JSON) bool { return !r.checkKeys(r.top, form, true) })
		r.explaining = true
		fits = spelled && (fits || r.apply(r.root, found.All[0], nil))
	}
	if err = r.halted(); err == nil && (!spelled || !fits) {
		err = errors.New(strings.Join(distinct(r.problems), "; "))
	}
	if len(found.All) == 1 {
		found.All = nil
	}
	return found, err
}

// Fits reports whether a value fits. After an error that is not known.
func (s *Schema) Fits(value wire.JSON, meter work.Meter) (bool, error) {
	r := validation{Schema: s, meter: meter}
	fits := s == nil || r.try(s.root, value, nil)
	return fits, r.halted()
}

// halted says why the validation was cut short, if it was.
func (r *validation) halted() error {
	if r.meter.Expired() {
		return fmt.Errorf("%w (over %s)", ErrTooCostly, r.meter.Limit)
	}
	return r.err
}
