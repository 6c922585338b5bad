//go:build unix

package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
)

func TestUnreadLogStopsNothing(t *testing.T) {
	s := newServed(t)
	unread := filepath.Join(s.home, "stderr")
	s.check(syscall.Mkfifo(unread, 0o600))
	noisy := s.write("noisy", fmt.Sprintf("#!/bin/sh\nyes %s | head -n 3000 | tee /dev/stderr\nexec \"$@\"\n", strings.Repeat("x", 1000)))
	client := s.connect(append([]string{"sh", "-c", `exec "$@" 2<>"$0"`, unread, "mcpgate", "--log-level", "debug", "serve", "--trust", "--", noisy}, s.mock.Command()...)...)
	s.wantRuns(client, "get_note", true)
	s.check(syscall.Kill(s.mock.Processes()[0].PID, syscall.SIGKILL))
	s.mock.Await("initialize", 2)
	s.wantRuns(client, "get_note", true)
	s.check(s.cmd.Process.Signal(syscall.SIGTERM))
	mcptest.Receive(t, s.exited)
	if code := s.cmd.ProcessState.ExitCode(); code != 0 {
		t.Errorf("exit code %d", code)
	}
}
