package e2e

import (
	"os/exec"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/need"
)

func TestStartOnAFullDiskNamesTheCause(t *testing.T) {
	s := newSite(t)
	smallDisk := []string{"--die-with-parent", "--dev-bind", "/", "/", "--size", "2000000", "--perms", "0700", "--tmpfs", s.state}
	need.Available(t, "a bubblewrap that can make a small disk", exec.Command("bwrap", append(smallDisk, "true")...).Run())
	s.configure(t, "mcpServers: {}")
	verify := s.command("audit", "verify")
	const fillAndStart = `head -c 3000000 /dev/zero > "$0/filler"; "$@"`
	for store, script := range map[string]string{"a new store": fillAndStart, "one from before": `"$@" && ` + fillAndStart} {
		boxed := exec.Command("bwrap", append(append(smallDisk, "sh", "-c", script, s.state), verify.Args...)...)
		boxed.Env = verify.Env
		said, err := boxed.CombinedOutput()
		if err == nil {
			t.Errorf("%s opened", store)
		}
		contains(t, string(said), "disk is full: free some space")
	}
}
