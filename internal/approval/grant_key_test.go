package approval

import (
	"slices"
	"testing"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/files"
)

func TestAGrantThatCoversIsFoundByItsKey(t *testing.T) {
	var grants []gate.Grant
	for _, folder := range []string{"", ".", "..", "../a", "a", "a/b", "/", "/a", "/ab", "/a/b", "/a/b/c d", "c:/", "c:/a", "//host/share", "//host/share/a"} {
		grants = append(grants, gate.Grant{Tool: "t", Class: "write_local", Folder: folder}, gate.Grant{Tool: "t", Class: "write_external", Folder: folder, Always: true},
			gate.Grant{Tool: "t", Folder: folder, Host: "a.test"}, gate.Grant{Tool: "t", Folder: folder, Command: "git add"})
	}
	for _, g := range grants {
		for _, need := range grants {
			found := slices.Contains(coveringKeys(need), grantKey(g))
			alike := g.Host == need.Host && g.Command == need.Command
			covers := alike && (g.Folder == need.Folder || g.Folder != "" && need.Folder != "" && files.Within(g.Folder, need.Folder))
			if covers && !found || found && !alike {
				t.Errorf("%+v for %+v: covers %v, found %v", g, need, covers, found)
			}
		}
	}
}
