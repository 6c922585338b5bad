package annotations

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// Tool is the part of a tool's definition that bears on its risk. Only [ParseTool] gives it hints.
type Tool struct {
	Name, Title, Description string
	// InputSchema is raw, valid JSON, or nil.
	InputSchema []byte
	hints       hints
}

// hints are the claims in a definition's "annotations" object. The protocol's
// defaults are not filled in, because a default is no evidence.
type hints struct {
	readOnly, destructive, openWorld hint
}

// hint is one claim of a server about a tool.
type hint uint8

// The states of a hint. A malformed hint is absent.
const (
	hintAbsent hint = iota
	hintFalse
	hintTrue
)

// ParseTool reads one element of a tools/list result. InputSchema points into
// definition.
//
// It fails if definition is not a JSON object with a name, or if another parser
// could find a different name, inputSchema or annotations in it: the key is
// repeated or differs only by case. Any other malformed member is left out.
func ParseTool(definition []byte) (Tool, error) {
	if err := wire.Valid(definition); err != nil {
		return Tool{}, fmt.Errorf("tool definition is not valid JSON: %w", err)
	}
	def := wire.JSON(definition)
	if def.Kind() != '{' {
		return Tool{}, errors.New("tool definition is not a JSON object")
	}
	var t Tool
	var seen [len(decisiveKeys)]bool
	for key, value := range def.Members() {
		if err := checkKey(key, &seen); err != nil {
			return Tool{}, err
		}
		t.set(key, value)
	}
	if strings.TrimSpace(t.Name) == "" {
		return Tool{}, errors.New(`tool definition needs a "name" that is a non-empty string`)
	}
	return t, nil
}

var decisiveKeys = [...]string{"name", "inputSchema", "annotations"}

func checkKey(key string, seen *[len(decisiveKeys)]bool) error {
	for i, want := range decisiveKeys {
		switch {
		case !strings.EqualFold(key, want):
		case key != want:
			return fmt.Errorf("tool definition has the key %q: the server must spell it %q", key, want)
		case seen[i]:
			return fmt.Errorf("tool definition has the key %q twice: the server must send it once", key)
		default:
			seen[i] = true
		}
	}
	return nil
}

func (t *Tool) set(key string, value wire.JSON) {
	switch key {
	case "name":
		t.Name = value.Text()
	case "title":
		if title := value.Text(); title != "" {
			t.Title = title
		}
	case "description":
		t.Description = value.Text()
	case "inputSchema":
		t.InputSchema = value
	case "annotations":
		t.hints = parseHints(value)
		if t.Title == "" {
			t.Title = value.Get("title").Text()
		}
	}
}

// parseHints keeps the riskier claim where a hint is repeated.
func parseHints(annotations wire.JSON) hints {
	var h hints
	for key, value := range annotations.Members() {
		switch key {
		case "readOnlyHint":
			h.readOnly.set(value, hintFalse)
		case "destructiveHint":
			h.destructive.set(value, hintTrue)
		case "openWorldHint":
			h.openWorld.set(value, hintTrue)
		}
	}
	return h
}

func (h *hint) set(value wire.JSON, riskier hint) {
	switch {
	case *h == riskier:
	case value.Kind() == 't':
		*h = hintTrue
	case value.Kind() == 'f':
		*h = hintFalse
	}
}
