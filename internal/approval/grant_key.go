package approval

import (
	"encoding/json"
	"strings"

	"github.com/mcpgate/mcpgate/gate"
)

// maxKeyDepth is the depth of the deepest folder whose grant is found for what is below it.
const maxKeyDepth = 32

// grantKey is the name under which to keep a grant, so that coveringKeys finds it.
func grantKey(g gate.Grant) string {
	g.Class, g.Always = "", false
	key, _ := json.Marshal(g) // it holds only text
	return string(key)
}

// coveringKeys lists the keys of the grants that may cover g. Only those grants
// need be in [gate.Call.Grants], however many there are.
func coveringKeys(g gate.Grant) []string {
	keys, folder := []string{grantKey(g)}, g.Folder
	if folder == "" {
		return keys
	}
	above := []string{"."}
	for end := 0; len(above) <= 2*maxKeyDepth; {
		slash := strings.IndexByte(folder[end:], '/')
		if slash < 0 {
			break
		}
		end += slash + 1
		above = append(above, folder[:end-1], folder[:end]) // a root keeps its slash
	}
	for _, g.Folder = range above {
		if g.Folder != "" {
			keys = append(keys, grantKey(g))
		}
	}
	return keys
}
