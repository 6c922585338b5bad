package examples_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// build compiles a program of this module.
func build(t *testing.T, pkg string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program.exe")
	if out, err := exec.Command("go", "build", "-o", program, pkg).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return program
}

// run gives a program one new folder as its home and for temporary files, which it
// must leave empty, and no PATH on which to find a server.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	home := t.TempDir()
	cmd := exec.Command(program, args...)
	cmd.Env = []string{"MCPGATE_STATE_DIR=" + filepath.Join(home, "state")}
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TMP"} {
		cmd.Env = append(cmd.Env, name+"="+home)
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if left, err := os.ReadDir(home); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
	return string(out)
}

func TestEachConfigPassesItsPolicyTests(t *testing.T) {
	mcpgate := build(t, "../cmd/mcpgate")
	configs, err := filepath.Glob(filepath.Join("*", "mcpgate.yaml"))
	if err != nil || len(configs) == 0 {
		t.Fatalf("no configs: %v", err)
	}
	for _, config := range configs {
		dir := filepath.Dir(config)
		t.Run(dir, func(t *testing.T) {
			if out := run(t, mcpgate, "test", "-c", config, filepath.Join(dir, "tests.yaml")); !strings.HasSuffix(out, " passed, 0 failed\n") {
				t.Error(out)
			}
		})
	}
}

func TestTour(t *testing.T) {
	out := run(t, build(t, "./tour"))
	story := []string{
		`todo.txt:2: \[ \] tag the release`,
		`\+\[x\] tag the release`,
		`On disk while it waits: \[ \] tag`,
		`On disk now: \[x\] tag`,
		`files__read_file +read_only +allow +ok`,
		`files__write_file +write_local +ask_user +ok +local`,
		`files__read_file +security_sensitive +deny +denied`,
	}
	if !regexp.MustCompile("(?s)"+strings.Join(story, ".*")).MatchString(out) || strings.Contains(out, "DB_PASSWORD") {
		t.Error(out)
	}
}
