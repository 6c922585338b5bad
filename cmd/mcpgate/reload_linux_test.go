package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
)

func TestBrokenSaveIsAnnouncedOnTheDesktop(t *testing.T) {
	s := newServed(t)
	s.write("mcpgate/mcpgate.yaml", s.config("deny"))
	notifier := s.write("bin/notify-send", "#!/bin/sh\necho \"$*\" >>\"$HOME/notices\"\n")
	s.connect("env", "PATH="+filepath.Dir(notifier)+":"+os.Getenv("PATH"), "mcpgate", "serve")
	s.check(os.Rename(s.write("broken", "gate: {approval: {wait: 1s}}"), filepath.Join(s.home, "mcpgate/mcpgate.yaml")))
	mcptest.Eventually(t, "the notice names the fault", func() bool {
		notices, _ := os.ReadFile(filepath.Join(s.home, "notices"))
		return strings.Contains(string(notices), `unknown key "approval"; it belongs at the top level`)
	})
}
