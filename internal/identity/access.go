package identity

import (
	"slices"

	"github.com/mcpgate/mcpgate/gate"
)

// Admits reports whether a server's access list lets who see it. No list admits all.
func Admits(access []string, who gate.Principal) bool {
	return access == nil || slices.ContainsFunc(access, func(name string) bool {
		return name == who.Name || slices.Contains(who.Groups, name)
	})
}
