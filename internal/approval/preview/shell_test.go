package preview_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval/preview"
	"github.com/mcpgate/mcpgate/internal/machine"
	"github.com/mcpgate/mcpgate/internal/testing/need"
)

const beforeScript = "one one\ntwo\n"

func put(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// previewScript previews a script in a new folder with the files a and b.
func previewScript(t *testing.T, script string) (dir string, build func() preview.Preview) {
	if runtime.GOOS != "linux" {
		t.Skip("needs GNU's sed")
	}
	dir = machine.Resolve(t.TempDir())
	put(t, filepath.Join(dir, "a"), beforeScript)
	put(t, filepath.Join(dir, "b"), "other\n")
	g, err := gate.New(gate.Policy{}, gate.Host{})
	if err != nil {
		t.Fatal(err)
	}
	def := annotations.Tool{Name: "run_command", Description: "Run a bash command.", InputSchema: []byte(`{"type":"object","properties":{"command":{}}}`)}
	arguments, _ := json.Marshal(map[string]string{"command": script}) // it is only text
	v := g.Bind(def.Name, def, gate.Server{Trusted: true, Local: true, Dirs: []string{dir}}, gate.Override{}).Decide(gate.Call{Arguments: arguments, Disk: &machine.Disk{}})
	return dir, func() preview.Preview {
		return preview.Build(preview.Call{Tool: def.Name, Arguments: arguments, Writes: v.Writes, WantsDiff: v.Diff, Readable: []string{dir}, Mask: strings.Clone})
	}
}

func TestAScriptsDiffIsWhatTheShellDoes(t *testing.T) {
	need.Programs(t, "sh", "sed")
	for _, script := range []string{
		"cat > a <<'E'\n$x \\n\nE", "cat <<E >> a\nx \\$y\nE", "echo x  'y  z' > a; echo more >> a", `printf '%s\t%s\n' 1 2 3 > a`, "echo x | tee -a a", "> a",
		"cat <<-E > a\n\t\tx\ty\n\tE", "rm a", "cp b a", "mv b a", "sed -i s/one/1/ a", "sed -i 's|one|1|g' a && true",
	} {
		dir, build := previewScript(t, script)
		p := build()
		run := exec.Command("sh", "-c", script)
		run.Dir = dir
		if err := run.Run(); err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(dir, "a")
		after, _ := os.ReadFile(path) // it may be gone
		if diff := udiff.Unified(path, path, beforeScript, string(after)); diff == "" || !strings.Contains(p.Diff, diff) {
			t.Errorf("%q: got %+v, want %q", script, p, diff)
		}
	}
}

func TestAScriptGetsNoDiffThatCouldBeWrong(t *testing.T) {
	for _, script := range []string{
		"echo bad > a || echo good > a", "echo bad > a; echo good > ./a", "echo -e x > a", `echo 'x\n' > a`, "echo $x > a", "echo * > a", "echo ~ > a", "ls > a", "printf %d 1 > a",
		"cat <<E > a\n$x\nE", "{ cat; cat > a; } <<E\nx\nE", "echo x 2> a", "echo x > a > /dev/null", "./echo x > a", "echo x >&2 | tee a",
		"sed -i s/o.e/1/ a", "sed -i 's/one/&&/' a", "sed -i 1s/one/1/ a", "ls > b; cp b a", "cd x; echo x > a",
	} {
		if _, build := previewScript(t, script); build().Diff != "" || len(build().Notes) == 0 {
			t.Errorf("%q: %+v", script, build())
		}
	}
}

func TestAYesToAScriptIsForTheFilesInItsDiff(t *testing.T) {
	for script, binds := range map[string]bool{"cp b a": true, "echo x > b": true, "rm b": false, "echo x >> b": false} {
		dir, build := previewScript(t, script)
		before := build().Fingerprint
		put(t, filepath.Join(dir, "b"), "changed\n")
		if changed := build().Fingerprint != before; changed != binds {
			t.Errorf("%q: the fingerprint changed: %v", script, changed)
		}
	}
}
