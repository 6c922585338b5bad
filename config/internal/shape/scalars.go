package shape

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/internal/document"
	"github.com/mcpgate/mcpgate/internal/spelling"
)

// ExpandError is a value whose variables could not be expanded.
type ExpandError struct{ Err error }

func (e *ExpandError) Error() string { return e.Err.Error() }

func (e *ExpandError) Unwrap() error { return e.Err }

// Scalar reads a single value, expands it and parses it. want ends the
// sentence "write …". An error quotes the value only as the file spells it.
func Scalar[T any](want string, schema func() Schema, parse func(string) (T, bool)) Type[T] {
	return Type[T]{
		Schema: func(Schema) Schema { return schema() },
		Read: func(r *Reader, node *document.Node, into *T) error {
			text, err := expanded(r, node, want)
			if err != nil {
				return err
			}
			var ok bool
			if *into, ok = parse(text); !ok {
				return node.Errorf("cannot use %.60q; write %s", node.Text, want)
			}
			return nil
		},
	}
}

func expanded(r *Reader, node *document.Node, want string) (string, error) {
	if node.Kind != document.Scalar {
		return "", mismatch(node, want)
	}
	text, err := r.Expand(node.Text)
	if err != nil {
		return "", &document.Error{Pos: node.Pos, Err: &ExpandError{err}}
	}
	return text, nil
}

// OfType returns a schema that allows the named JSON types.
func OfType(types ...string) func() Schema {
	return func() Schema { return Schema{"type": types} }
}

func orVariable(schema Schema) Schema {
	return anyOf(schema, Schema{"type": "string", "pattern": `\$\{`})
}

// Text reads any scalar as it is spelled, numbers and booleans too.
func Text() Type[string] {
	return Scalar("text", OfType("string", "number", "boolean"), func(text string) (string, bool) { return text, true })
}

// Trimmed reads text without the space around it.
func Trimmed() Type[string] {
	return Then(Text(), func(into *string, text string) error {
		*into = strings.TrimSpace(text)
		return nil
	})
}

// Word is [Trimmed] text that is not empty.
func Word() Type[string] {
	return Check(Trimmed(), func(text string) error {
		if text == "" {
			return errors.New("the value is empty; fill it in, or remove it")
		}
		return nil
	})
}

// Path reads a path and makes it absolute.
func Path() Type[string] {
	word := Word()
	return Type[string]{Schema: word.Schema, Read: func(r *Reader, node *document.Node, into *string) error {
		err := word.Read(r, node, into)
		*into = Resolve(r.Base, *into)
		return err
	}}
}

// Resolve makes a path absolute.
func Resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// Bool reads true or false, also spelled yes, no, on and off.
func Bool() Type[bool] {
	schema := func() Schema { return orVariable(Schema{"type": "boolean"}) }
	return Scalar("true or false", schema, func(text string) (bool, bool) {
		switch strings.ToLower(text) {
		case "true", "yes", "on":
			return true, true
		case "false", "no", "off":
			return false, true
		}
		return false, false
	})
}

// Int reads a whole number within the bounds.
func Int(least, most int) Type[int] {
	schema := func() Schema { return orVariable(Schema{"type": "integer", "minimum": least, "maximum": most}) }
	return Scalar(fmt.Sprintf("a whole number from %d to %d", least, most), schema, func(text string) (int, bool) {
		number, ok := ParseNumber(text)
		return int(number), ok && number == math.Trunc(number) && number >= float64(least) && number <= float64(most)
	})
}

// ParseNumber reads a decimal number that is finite and not negative.
func ParseNumber(text string) (float64, bool) {
	number, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(text), "_", ""), 64)
	return number, err == nil && number >= 0 && number <= math.MaxInt32
}

// Size reads a number of bytes, with or without a unit.
func Size() Type[int] {
	units := map[string]float64{"": 1, "b": 1, "kb": 1e3, "kib": 1 << 10, "mb": 1e6, "mib": 1 << 20, "gb": 1e9, "gib": 1 << 30}
	return Scalar("a size under 2GiB, such as 65536, 500kB or 16MiB", OfType("integer", "string"), func(text string) (int, bool) {
		text = strings.ToLower(text)
		digits := strings.TrimRight(text, "kmgib")
		number, ok := ParseNumber(digits)
		size := number * units[text[len(digits):]]
		return int(size), ok && size >= 1 && size <= math.MaxInt32
	})
}

// WantDuration says how a duration is written.
const WantDuration = "a duration with its unit, such as 30s, 5m, 2h or 1d"

// Duration reads a duration above zero.
func Duration() Type[time.Duration] {
	return Scalar(WantDuration, OfType("string"), ParseDuration)
}

// ParseDuration reads a duration above zero, in Go's spelling or in days.
func ParseDuration(text string) (time.Duration, bool) {
	text = strings.ReplaceAll(text, " ", "")
	if days, ok := strings.CutSuffix(text, "d"); ok {
		return CountOf(24*time.Hour, days)
	}
	duration, err := time.ParseDuration(text)
	return duration, err == nil && duration > 0
}

// CountOf reads a bare number of units as a duration above zero.
func CountOf(unit time.Duration, text string) (time.Duration, bool) {
	count, ok := ParseNumber(text)
	nanoseconds := count * float64(unit)
	return time.Duration(nanoseconds), ok && nanoseconds >= 1 && nanoseconds < math.MaxInt64
}

// Enum reads one of the given words, in exactly that spelling.
func Enum[T ~string](values ...T) Type[T] {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	want := "one of " + strings.Join(names, ", ")
	return Type[T]{
		Schema: func(Schema) Schema { return orVariable(Schema{"enum": names}) },
		Read: func(r *Reader, node *document.Node, into *T) error {
			text, err := expanded(r, node, want)
			if err == nil && !slices.Contains(names, text) {
				return node.Errorf("cannot use %.60q; %s", node.Text, spelling.OneOf(text, names))
			}
			*into = T(text)
			return err
		},
	}
}

// Strings converts words to plain strings.
func Strings[T ~string](words []T) []string {
	names := make([]string, len(words))
	for i, word := range words {
		names[i] = string(word)
	}
	return names
}
