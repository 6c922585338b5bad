package gate

import (
	"slices"
	"testing"
)

func TestAGrantThatCoversIsFoundByItsKey(t *testing.T) {
	var grants []Grant
	for _, folder := range []string{"", ".", "..", "../a", "a", "a/b", "/", "/a", "/ab", "/a/b", "/a/b/c d", "c:/", "c:/a", "//host/share", "//host/share/a"} {
		grants = append(grants, Grant{Tool: "t", Class: "write_local", Folder: folder}, Grant{Tool: "t", Class: "write_external", Folder: folder, Always: true},
			Grant{Tool: "t", Folder: folder, Host: "a.test"}, Grant{Tool: "t", Folder: folder, Command: "git add"})
	}
	for _, g := range grants {
		for _, need := range grants {
			found := slices.Contains(need.CoveringKeys(), g.Key())
			if g.covers(need) && !found || found && (g.Host != need.Host || g.Command != need.Command) {
				t.Errorf("%+v for %+v: covers %v, found %v", g, need, g.covers(need), found)
			}
		}
	}
}
