package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
)

// scriptPrograms are on the PATH of every script. A test file adds its own
// from an init function.
var scriptPrograms = map[string]func(){"mcpgate": main}

func TestMain(m *testing.M) {
	testscript.Main(m, scriptPrograms)
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:   filepath.Join("testdata", "script"),
		Setup: isolate,
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// isolate keeps a script away from the user's own files and desktop: its home is
// $WORK/home, and its state is in $WORK/state.
func isolate(env *testscript.Env) error {
	home, programs := filepath.Join(env.WorkDir, "home"), filepath.Join(env.WorkDir, ".desktop")
	if err := errors.Join(os.MkdirAll(home, 0o700), os.MkdirAll(programs, 0o700)); err != nil {
		return err
	}
	for _, entry := range mcptest.Isolate(programs) {
		name, value, _ := strings.Cut(entry, "=")
		env.Setenv(name, value)
	}
	env.Setenv("HOME", home)
	env.Setenv("USERPROFILE", home)
	env.Setenv("APPDATA", filepath.Join(home, "AppData", "Roaming"))
	env.Setenv("LOCALAPPDATA", filepath.Join(home, "AppData", "Local"))
	env.Setenv("XDG_CONFIG_HOME", filepath.Join(home, ".config"))
	env.Setenv("MCPGATE_STATE_DIR", filepath.Join(env.WorkDir, "state"))
	return nil
}

// exits is the script command "exits CODE PROGRAM [ARG...]".
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG...]")
	}
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
