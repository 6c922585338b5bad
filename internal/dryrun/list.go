package dryrun

import (
	"errors"
	"fmt"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// ParseList reads the result of tools/list, the reply that carries it, or a bare
// array of definitions.
func ParseList(list wire.JSON) ([]annotations.Tool, error) {
	for _, key := range []string{"result", "tools"} {
		if inner := list.Get(key); inner != nil {
			list = inner
		}
	}
	if list.Kind() != '[' {
		return nil, errors.New(`this is not a list of tools; give an array of definitions, or an object with one under "tools"`)
	}
	var tools []annotations.Tool
	seen := map[string]bool{}
	for raw := range list.Elements() {
		tool, err := annotations.ParseTool(raw)
		if err != nil {
			return nil, fmt.Errorf("tool %d of the list: %w", len(tools)+1, err)
		}
		if seen[tool.Name] {
			return nil, fmt.Errorf("%q is listed twice; remove one", tool.Name)
		}
		tools, seen[tool.Name] = append(tools, tool), true
	}
	return tools, nil
}
