package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/need"
)

func TestFullDiskRefusesAllButReads(t *testing.T) {
	s := newSite(t)
	smallDisk := []string{"--die-with-parent", "--dev-bind", "/", "/", "--size", "2000000", "--perms", "0700", "--tmpfs", s.state}
	need.Available(t, "a bubblewrap that can make a small disk", exec.Command("bwrap", append(smallDisk, "true")...).Run())
	self, err := os.Executable()
	check(t, err)
	s.configure(t, fmt.Sprintf(ledgerConfig, self))
	serve := s.command("serve")
	boxed := exec.Command("bwrap", append(smallDisk, serve.Args...)...)
	boxed.Env = serve.Env
	u := drivers[0].start(t, boxed, s.work)
	u.mayFail = true // its last records have nowhere to go

	big, ran := object{"label": "write", "padding": strings.Repeat("x", 50_000)}, 0
	for status(u.unasked("db__create_allowed", big)) == "ok" && ran < 100 {
		ran++
	}
	for _, tool := range []string{"db__create_allowed", "db__create_asked"} {
		refusal, _ := u.answering(func(string) object { return once }, tool, big)
		equal(t, tool, status(refusal), "denied")
		contains(t, string(refusal), "disk is full")
	}
	equal(t, "a read", status(u.unasked("db__get_note", object{"label": "read"})), "ok")
	equal(t, "what ran", content(filepath.Join(s.work, "ledger")), strings.Repeat("write\n", ran)+"read\n")
}
