package shape

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/internal/document"
	"github.com/mcpgate/mcpgate/internal/spelling"
)

// ExpandError is a value whose variables could not be expanded.
type ExpandError struct{ error }

// Scalar reads a single value, expands it and parses it. want ends the
// sentence "write …". An error quotes the value only as the file spells it.
func Scalar[T any](want string, parse func(string) (T, bool)) Type[T] {
	return func(r *Reader, node *document.Node, into *T) error {
		text, err := r.expanded(node, want)
		if err != nil {
			return err
		}
		var ok bool
		if *into, ok = parse(text); !ok {
			return node.Errorf("cannot use %.60q; write %s", node.Text, want)
		}
		return nil
	}
}

// Enum reads one of the given words, in exactly that spelling.
func Enum[T ~string](words ...T) Type[T] {
	return func(r *Reader, node *document.Node, into *T) error {
		text, err := r.expanded(node, "one word, such as "+string(words[0]))
		if *into = T(text); err == nil && !slices.Contains(words, *into) {
			return node.Errorf("cannot use %.60q; %s", node.Text, spelling.OneOf(*into, words))
		}
		return err
	}
}

func (r *Reader) expanded(node *document.Node, want string) (string, error) {
	if node.Kind != document.Scalar {
		return "", mismatch(node, want)
	}
	if r.Expand == nil {
		return node.Text, nil
	}
	text, err := r.Expand(node.Text)
	if err != nil {
		return "", &document.Error{Pos: node.Pos, Err: ExpandError{err}}
	}
	return text, nil
}

// WantDuration says how a duration is written.
const WantDuration = "a duration with its unit, above zero, such as 30s, 5m, 1h30m or 1d"

var (
	// Text reads any scalar as it is spelled, numbers and booleans too.
	Text = Scalar("text", func(text string) (string, bool) { return text, true })
	// Trimmed reads text without the space around it.
	Trimmed = Scalar("text", func(text string) (string, bool) { return strings.TrimSpace(text), true })
	// Word is [Trimmed] text that is not empty.
	Word = Check(Trimmed, func(text string) bool { return text != "" }, "the value is empty; fill it in, or remove it")
	// Bool reads true or false, in any case, as YAML does.
	Bool = Scalar("true or false", func(text string) (bool, bool) {
		return strings.EqualFold(text, "true"), strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
	})
	// Size reads a number of bytes, with or without a unit.
	Size = Scalar("a size under 2GiB, such as 65536, 500kB, 64KiB, 10MB or 16MiB", parseSize)
	// Duration reads a duration above zero.
	Duration = Scalar(WantDuration, ParseDuration)
)

// Int reads a whole number within the bounds.
func Int(least, most int) Type[int] {
	return Scalar(fmt.Sprintf("a whole number from %d to %d", least, most), func(text string) (int, bool) {
		number, err := strconv.ParseFloat(text, 64) // programs write 5000.0 in JSON
		return int(number), err == nil && number == math.Trunc(number) && number >= float64(least) && number <= float64(most)
	})
}

func parseSize(text string) (int, bool) {
	units := map[string]float64{"": 1, "kB": 1e3, "KiB": 1 << 10, "MB": 1e6, "MiB": 1 << 20, "GB": 1e9, "GiB": 1 << 30}
	digits := strings.TrimRight(text, "kKMGiB")
	number, err := strconv.ParseFloat(digits, 64)
	size := number * units[text[len(digits):]]
	return int(size), err == nil && size >= 1 && size <= math.MaxInt32
}

// ParseDuration reads a duration above zero, in Go's spelling or in days.
func ParseDuration(text string) (time.Duration, bool) {
	if days, ok := strings.CutSuffix(text, "d"); ok {
		return CountOf(24*time.Hour, days)
	}
	duration, err := time.ParseDuration(text)
	return duration, err == nil && duration > 0
}

// CountOf reads a bare number of units as a duration above zero.
func CountOf(unit time.Duration, text string) (time.Duration, bool) {
	count, err := strconv.ParseFloat(text, 64)
	nanoseconds := count * float64(unit)
	return time.Duration(nanoseconds), err == nil && nanoseconds >= 1 && nanoseconds < math.MaxInt64
}
