package schema

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const (
	maxProblems = 5
	maxListed   = 40
	maxText     = 120
)

// describe lists what is wrong and where. It repeats no string value, which
// may be a secret.
func describe(root *jsonschema.ValidationError) error {
	problems := leaves(root, message.NewPrinter(language.English))
	if extra := len(problems) - maxProblems; extra > 0 {
		problems = append(problems[:maxProblems], fmt.Sprintf("and %d more", extra))
	}
	return errors.New(strings.Join(problems, "; "))
}

func leaves(e *jsonschema.ValidationError, printer *message.Printer) []string {
	if len(e.Causes) == 0 {
		if len(e.InstanceLocation) == 0 {
			return []string{problem(e.ErrorKind, printer)}
		}
		return []string{short(strings.Join(e.InstanceLocation, ".")) + ": " + problem(e.ErrorKind, printer)}
	}
	var problems []string
	for _, cause := range e.Causes {
		problems = append(problems, leaves(cause, printer)...)
	}
	slices.Sort(problems)
	problems = slices.Compact(problems)
	switch e.ErrorKind.(type) {
	case *kind.AnyOf, *kind.OneOf:
		return []string{strings.Join(problems[:min(len(problems), maxProblems)], ", or ")}
	}
	return problems
}

func problem(k jsonschema.ErrorKind, printer *message.Printer) string {
	switch k := k.(type) {
	case *kind.Pattern:
		return "must match the pattern " + cut(k.Want, maxText)
	case *kind.Required:
		return "missing " + shortList(k.Missing)
	case *kind.AdditionalProperties:
		return "remove " + shortList(slices.Sorted(slices.Values(k.Properties)))
	}
	return cut(k.LocalizedString(printer), 8*maxText)
}

func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

func short(text string) string { return strconv.Quote(cut(text, maxText)) }

func shortList(names []string) string {
	var quoted []string
	for _, name := range names[:min(len(names), maxListed)] {
		quoted = append(quoted, short(name))
	}
	if extra := len(names) - maxListed; extra > 0 {
		quoted = append(quoted, fmt.Sprintf("and %d more", extra))
	}
	return strings.Join(quoted, ", ")
}
