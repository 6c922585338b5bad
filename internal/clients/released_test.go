package clients

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/config"
)

// Commit 4ad7b74's install wrote testdata/released. GATE stands for its folder.
func TestReleasedInstallLoadsAndIsUndone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the records hold Unix paths")
	}
	for id, ext := range map[string]string{"cursor": ".json", "codex": ".toml"} {
		d := newDesk(t, id, " ")
		released := func(name string) string {
			text, err := os.ReadFile(filepath.Join("testdata", "released", name))
			d.check(err)
			return strings.ReplaceAll(string(text), "GATE", d.setup.Dir)
		}
		for _, name := range []string{id + ".json", id + ".backup" + ext, id + ".installed" + ext} {
			d.check(configFile{path: filepath.Join(d.setup.Dir, name), text: released(name)}.write())
		}
		d.check(configFile{path: d.client.Path, text: released(id + ".installed" + ext)}.write())

		cfg, err := config.Parse(d.gate, []byte(d.read(d.gate).text))
		if d.check(err); len(cfg.Servers) != 1 || cfg.Servers[0].Command != "notes-server" {
			t.Errorf("%s: the gate's servers are %+v", id, cfg.Servers)
		}
		d.apply(Setup.Uninstall)
		if got := d.read(d.client.Path).text; got != released(id+".backup"+ext) {
			t.Errorf("%s: uninstall left\n%s", id, got)
		}
	}
}
