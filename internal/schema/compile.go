package schema

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/internal/work"
)

const (
	location = "mcpgate:///schema"
	// The library takes quadratic time in the number of subschemas, and in their depth.
	maxSubschemas = 10_000
	maxDepth      = 128
)

// QuickSize is the size in bytes up to which a schema compiles in milliseconds.
const QuickSize = 16 << 10

// Compile compiles an input schema, whose formats are left to the server. For
// none it returns nil.
func Compile(raw []byte) (*Schema, error) {
	return new(Schema).compile(raw)
}

// CompileOutput compiles an output schema, to be applied as strictly as the
// TypeScript client does.
func CompileOutput(raw []byte) (*Schema, error) {
	return (&Schema{output: true}).compile(raw)
}

func (s *Schema) compile(raw wire.JSON) (*Schema, error) {
	if kind := raw.Kind(); kind == 0 || kind == 'n' {
		return nil, nil
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(raw))
	if err != nil {
		return nil, err
	}
	if err := checkSize(document, 0, new(int)); err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020) // the protocol's default
	compiler.UseLoader(noLoader{})
	compiler.UseRegexpEngine((&patterns{bySource: map[string]*pattern{}}).compile)
	if s.output {
		assertFormats(compiler)
	}
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	if s.root, err = compiler.Compile(location); err != nil {
		return nil, err
	}
	s.prepare(compiler)
	r := validation{meter: work.For(len(raw), nil)}
	s.top = r.inPlace(nil, s.root)
	if r.meter.Expired() {
		return nil, errors.New("it takes too long to compile")
	}
	return s, nil
}

// checkSize counts every object and boolean, since any may be referred to as a schema.
func checkSize(value any, depth int, subschemas *int) error {
	var inner []any
	switch v := value.(type) {
	case map[string]any:
		*subschemas++
		inner = slices.Collect(maps.Values(v))
	case bool:
		*subschemas++
	case []any:
		inner = v
	case fmt.Stringer: // a number
		return checkNumber(v.String())
	}
	if *subschemas > maxSubschemas || depth > maxDepth {
		return errors.New("it has over 10,000 subschemas, or is nested over 128 deep")
	}
	for _, element := range inner {
		if err := checkSize(element, depth+1, subschemas); err != nil {
			return err
		}
	}
	return nil
}

// prepare visits each subschema once, to do what no call should have to.
func (s *Schema) prepare(compiler *jsonschema.Compiler) {
	s.choices = map[any]map[string]bool{}
	seen := map[*jsonschema.Schema]bool{nil: true}
	for pending := []*jsonschema.Schema{s.root}; len(pending) > 0; {
		sub := pending[0]
		if pending = pending[1:]; seen[sub] {
			continue
		}
		seen[sub] = true
		s.bindDynamic(compiler, sub)
		if sub.Enum != nil {
			s.choices[sub.Enum] = canonicalSet(sub.Enum.Values...)
		}
		if sub.Const != nil {
			s.choices[sub.Const] = canonicalSet(*sub.Const)
		}
		pending = append(pending, slices.Concat(branches(sub), items(sub), otherMembers(sub))...)
		pending = slices.AppendSeq(append(pending, sub.Not, sub.PropertyNames), maps.Values(sub.Properties))
	}
}

// bindDynamic points a dynamic reference at the root's anchor, which is always the
// outermost. If the root has none, the reference stays a plain one.
func (s *Schema) bindDynamic(compiler *jsonschema.Compiler, sub *jsonschema.Schema) {
	if sub.RecursiveRef != nil && sub.RecursiveRef.RecursiveAnchor && s.root.RecursiveAnchor {
		sub.RecursiveRef = s.root
	}
	if ref := sub.DynamicRef; ref != nil && ref.Anchor != "" && ref.Ref.DynamicAnchor == ref.Anchor {
		if outer, err := compiler.Compile(location + "#" + ref.Anchor); err == nil && outer.DynamicAnchor == ref.Anchor {
			ref.Ref = outer
		}
	}
}

type noLoader struct{}

func (noLoader) Load(url string) (any, error) {
	return nil, fmt.Errorf("%q is outside the schema, and is never loaded", url)
}

// spacelessFormats are those in which clients refuse a space, as our notices have,
// and the library does not.
var spacelessFormats = []string{"uri", "uri-reference", "uri-template", "url", "byte"}

func assertFormats(compiler *jsonschema.Compiler) {
	compiler.AssertFormat()
	for _, name := range spacelessFormats {
		compiler.RegisterFormat(&jsonschema.Format{Name: name, Validate: func(value any) error {
			if text, _ := value.(string); strings.Contains(text, " ") {
				return errors.New("it has a space")
			}
			return nil
		}})
	}
}

// patterns holds those of one schema. Together they are no larger than one may be.
type patterns struct {
	bySource map[string]*pattern
	size     int
}

type pattern struct {
	source string
	// re is nil if Go cannot compile it. Look-ahead and back-references are the server's to check.
	re *work.Regexp
	// asciiOnly means that it has a class whose reach beyond ASCII varies.
	asciiOnly bool
}

func (ps *patterns) compile(source string) (jsonschema.Regexp, error) {
	if p := ps.bySource[source]; p != nil {
		return p, nil
	}
	p := &pattern{source: source}
	if ps.size <= work.MaxRegexpSize {
		if p.re, _ = work.CompileRegexp(source); p.re != nil {
			ps.size += p.re.Size
		}
	}
	if ps.size > work.MaxRegexpSize {
		return nil, errors.New("the schema's patterns are too large")
	}
	for _, class := range []string{`\w`, `\s`, `\d`, `\b`} {
		p.asciiOnly = p.asciiOnly || strings.Contains(source, class)
	}
	ps.bySource[source] = p
	return p, nil
}

func (p *pattern) String() string { return p.source }

// MatchString completes the library's interface. Only the tests let the library validate a value.
func (p *pattern) MatchString(text string) bool {
	return p.re == nil || p.re.Match(new(work.For(len(text), nil)), text)
}
