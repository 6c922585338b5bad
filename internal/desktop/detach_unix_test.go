//go:build unix

package desktop

import (
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

func TestProgramsLeaveOurProcessGroup(t *testing.T) {
	file := filepath.Join(t.TempDir(), "pid")
	if err := start([]string{"sh", "-c", `printf $$ >"$0"; exec sleep 60`, file}, nil); err != nil {
		t.Fatal(err)
	}
	pid, err := strconv.Atoi(awaitContent(file))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Kill(pid, syscall.SIGKILL) }()
	if group, err := syscall.Getpgid(pid); group != pid {
		t.Errorf("process %d, started by %d, is in group %d: %v", pid, os.Getpid(), group, err)
	}
}
