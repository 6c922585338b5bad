package annotations

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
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
type hints struct{ readOnly, destructive, openWorld hint }

// hint is the kind of a claim's JSON value. It is zero if the claim is absent or malformed.
type hint byte

const hintFalse, hintTrue hint = 'f', 't'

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
		switch i := slices.IndexFunc(decisiveKeys[:], func(want string) bool { return strings.EqualFold(key, want) }); {
		case i < 0:
		case key != decisiveKeys[i]:
			return Tool{}, fmt.Errorf("tool definition has the key %q: the server must spell it %q", key, decisiveKeys[i])
		case seen[i]:
			return Tool{}, fmt.Errorf("tool definition has the key %q twice: the server must send it once", key)
		default:
			seen[i] = true
		}
		t.set(key, value)
	}
	if strings.TrimSpace(t.Name) == "" {
		return Tool{}, errors.New(`tool definition needs a "name" that is a non-empty string`)
	}
	return t, nil
}

var decisiveKeys = [...]string{"name", "inputSchema", "annotations"}

func (t *Tool) set(key string, value wire.JSON) {
	switch key {
	case "name":
		t.Name = value.Text()
	case "title":
		t.Title = cmp.Or(value.Text(), t.Title)
	case "description":
		t.Description = value.Text()
	case "inputSchema":
		t.InputSchema = value
	case "annotations":
		t.Title = cmp.Or(t.Title, value.Get("title").Text())
		t.hints = hints{hintOf(value, "readOnlyHint", hintFalse), hintOf(value, "destructiveHint", hintTrue), hintOf(value, "openWorldHint", hintTrue)}
	}
}

// hintOf keeps the riskier claim where a hint is repeated.
func hintOf(claims wire.JSON, name string, riskier hint) (h hint) {
	for key, value := range claims.Members() {
		if claim := hint(value.Kind()); key == name && h != riskier && (claim == hintTrue || claim == hintFalse) {
			h = claim
		}
	}
	return h
}
