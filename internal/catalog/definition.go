package catalog

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Definition is one tool as its server describes it.
type Definition struct {
	annotations.Tool
	// Raw is the JSON that clients are shown.
	Raw wire.JSON
	// Changed means that this is the pinned definition and the server's differs.
	// Unaccepted means that no pin vouches for the tool.
	Changed, Unaccepted bool
}

// ParseDefinitions reads a server's tools, and says why it left out each malformed one.
func ParseDefinitions(list []wire.JSON) (definitions []Definition, skipped []error) {
	definitions = make([]Definition, 0, len(list))
	seen := make(map[string]bool, len(list))
	for i, raw := range list {
		tool, err := annotations.ParseTool(raw)
		switch {
		case err != nil:
			skipped = append(skipped, fmt.Errorf("tool %d of the list: %w", i+1, err))
		case wire.JSON(tool.InputSchema).Kind() != '{' && raw.Get("inputSchema") != nil:
			skipped = append(skipped, fmt.Errorf("the inputSchema of %q is not an object", tool.Name))
		case seen[tool.Name]:
			skipped = append(skipped, fmt.Errorf("%q is listed twice", tool.Name))
		default:
			seen[tool.Name], definitions = true, append(definitions, Definition{Tool: tool, Raw: raw})
		}
	}
	return definitions, skipped
}

// SavedTools is the kind under which the store keeps a server's last list.
const SavedTools = "tools"

// ParseList reads the result of tools/list, the reply that carries it, or a bare
// array of definitions. A malformed tool is an error.
func ParseList(list wire.JSON) ([]Definition, error) {
	for _, key := range []string{"result", "tools"} {
		if inner := list.Get(key); inner != nil {
			list = inner
		}
	}
	if list.Kind() != '[' {
		return nil, errors.New(`this is not a list of tools; give an array of definitions, or an object with one under "tools"`)
	}
	definitions, skipped := ParseDefinitions(slices.Collect(list.Elements()))
	if len(skipped) > 0 {
		return nil, fmt.Errorf("%w; correct or remove it", skipped[0])
	}
	return definitions, nil
}
