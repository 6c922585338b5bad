// Package schema checks a call's arguments against its tool's input schema.
// It never loads a reference, and asserts no format.
package schema

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const location = "mcpgate:///input"

// Schema is a compiled input schema. Nil accepts any object.
type Schema struct {
	compiled *jsonschema.Schema
	flat     *flat
}

// Compile compiles a schema. For none it returns nil.
func Compile(raw []byte) (*Schema, error) {
	if kind := wire.JSON(raw).Kind(); kind == 0 || kind == 'n' {
		return nil, nil
	}
	document, err := decode(raw)
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020) // the protocol's default
	compiler.UseLoader(noLoader{})
	compiler.UseRegexpEngine(compilePattern)
	for _, name := range formats {
		compiler.RegisterFormat(&jsonschema.Format{Name: name, Validate: func(any) error { return nil }})
	}
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(location)
	if err != nil {
		return nil, err
	}
	if err := checkBranching(compiled); err != nil {
		return nil, err
	}
	return &Schema{compiled: compiled, flat: newFlat(document)}, nil
}

// Validate returns an error that tells a model how to fix its arguments.
// Absent arguments count as an empty object.
func (s *Schema) Validate(arguments []byte) error {
	args := wire.JSON(arguments)
	switch args.Kind() {
	case 0, 'n':
		args = wire.JSON("{}")
	case '{':
	default:
		return errors.New("the arguments must be a JSON object")
	}
	if s == nil || s.flat.accepts(args) {
		return nil
	}
	return s.validateFully(args)
}

func (s *Schema) validateFully(args []byte) error {
	value, err := decode(args)
	if err != nil {
		return err
	}
	applicable := inPlace(nil, s.compiled)
	if err := checkCase(applicable, value, ""); err != nil {
		return err
	}
	if err := checkListed(applicable, value); err != nil {
		return err
	}
	var invalid *jsonschema.ValidationError
	if err := s.compiled.Validate(value); errors.As(err, &invalid) {
		return describe(invalid)
	} else if err != nil {
		return err
	}
	return nil
}

func decode(data []byte) (any, error) {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return value, checkNumbers(value)
}

// formats are those that the library asserts under drafts before 2019. Servers
// differ on what each accepts, so they are left to judge.
var formats = []string{
	"json-pointer", "relative-json-pointer", "uuid", "duration", "period", "ipv4", "ipv6", "hostname", "email",
	"date", "time", "date-time", "uri", "iri", "uri-reference", "iri-reference", "uri-template", "semver",
}

type noLoader struct{}

func (noLoader) Load(url string) (any, error) {
	return nil, fmt.Errorf("%q is outside the schema, and is never loaded", url)
}

// pattern lets through whatever the server's dialect might accept.
type pattern struct {
	source string
	re     *regexp.Regexp // nil if Go cannot compile it
	// asciiOnly means that it has a class whose reach beyond ASCII varies.
	asciiOnly bool
}

func compilePattern(source string) (jsonschema.Regexp, error) {
	p := &pattern{source: source}
	p.re, _ = regexp.Compile(source) // look-ahead and back-references are the server's to check
	for _, class := range []string{`\w`, `\s`, `\d`, `\b`} {
		p.asciiOnly = p.asciiOnly || strings.Contains(source, class)
	}
	return p, nil
}

func (p *pattern) String() string { return p.source }

func (p *pattern) MatchString(s string) bool {
	return p.re == nil || p.re.MatchString(s) || p.asciiOnly && utf8.RuneCountInString(s) != len(s)
}
