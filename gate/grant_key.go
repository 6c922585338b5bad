package gate

import (
	"encoding/json"
	"strings"
)

// maxKeyDepth is the depth of the deepest folder whose grant is found for what is below it.
const maxKeyDepth = 32

// Key is the name under which to keep a grant, so that [Grant.CoveringKeys] finds it.
func (g Grant) Key() string {
	g.Class, g.Always = "", false
	key, _ := json.Marshal(g) // it holds only text
	return string(key)
}

// CoveringKeys lists the keys of the grants that may cover g. Only those grants
// need be in [Call.Grants], however many there are.
func (g Grant) CoveringKeys() []string {
	keys, folder := []string{g.Key()}, g.Folder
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
			keys = append(keys, g.Key())
		}
	}
	return keys
}
