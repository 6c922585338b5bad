package work

import (
	"errors"
	"io"
	"regexp"
	"regexp/syntax"
	"strings"
)

// MaxRegexpSize is the most instructions that an expression may compile to.
const MaxRegexpSize = 200_000

// Regexp is a regular expression whose matching is metered. Matching takes up to
// the text's length times the expression's size, and each may be large.
type Regexp struct {
	re *regexp.Regexp
	// Size is about the number of its instructions.
	Size int
}

// CompileRegexp compiles an expression in Go's syntax.
func CompileRegexp(source string) (*Regexp, error) {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	r := &Regexp{Size: size(tree)}
	if r.Size > MaxRegexpSize {
		return nil, errors.New("the regular expression is too large")
	}
	if r.re, err = regexp.Compile(source); err != nil {
		return nil, err
	}
	return r, nil
}

func size(tree *syntax.Regexp) int {
	total := 1
	if tree.Op == syntax.OpLiteral {
		total = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		total += size(sub)
	}
	return total * max(1, tree.Min, tree.Max)
}

// Match reports whether the text holds a match.
func (r *Regexp) Match(m *Meter, text string) bool {
	if len(text) < slice/r.Size {
		return m.Spend(len(text)*r.Size) && r.re.MatchString(text)
	}
	reader := &meteredText{strings.NewReader(text), *m, r.Size} // a copy, so that m need not be on the heap
	found := r.re.MatchReader(reader)
	*m = reader.meter
	return found
}

// meteredText ends early when the time is up.
type meteredText struct {
	text  *strings.Reader
	meter Meter
	cost  int
}

func (t *meteredText) ReadRune() (rune, int, error) {
	if !t.meter.Spend(t.cost) {
		return 0, 0, io.EOF
	}
	return t.text.ReadRune()
}
