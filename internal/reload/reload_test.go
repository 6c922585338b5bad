package reload

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgate/mcpgate/config"
)

const (
	servers = "mcpServers: {a: {command: a, env: {A_TOKEN: dummy-value-1, B_TOKEN: dummy-value-2}}}\n"
	whole   = servers + "gate:\n  budgets: [{calls: 5}]\n  matrix: {write_local: deny}\n  rules:\n  - {tool: x, decision: allow}\n  - {tool: y, decision: deny}\n"
)

// watched gives each config that is put in force, with the time since the start.
func watched(t *testing.T) (path string, applied chan string) {
	path, applied = filepath.Join(t.TempDir(), "gate.yaml"), make(chan string, 9)
	write(t, path, whole)
	load := func() (*config.Config, error) { return config.Load(path) }
	w, start := NewWatcher(path), time.Now()
	first, err := load()
	if err != nil {
		t.Fatal(err)
	}
	go w.Watch(t.Context(), first, load, func(cfg *config.Config, err error) bool {
		if err != nil {
			applied <- "broken"
		} else {
			applied <- fmt.Sprint(len(cfg.Gate.Rules), " rules at ", time.Since(start))
		}
		return err == nil
	})
	return path, applied
}

func write(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestOnlyASaveThatTightensAppliesAtOnce(t *testing.T) {
	for text, want := range map[string]string{
		whole + "  - {tool: z, decision: deny}\n":                                  "400ms",
		whole + "  mode: plan\n  auto_approve: none\n":                             "400ms",
		strings.Replace(whole, "x, decision: allow", "x,decision: deny", 1):        "400ms",
		strings.Replace(whole, "5}]", "5}, {calls: 1}]", 1):                        "400ms",
		strings.Replace(whole, "{write_local", "{read_only: deny, write_local", 1): "400ms",
		whole + "  - {tool: z, decision: ask_user}\n":                              "2.3s",
		whole + "  mode: observe\n":                                                "2.3s",
		whole + "  auto_approve: medium\n":                                         "2.3s",
		strings.Replace(whole, "tool: y,", "tool: y, group: g,", 1):                "2.3s",
		strings.Replace(whole, "calls: 5", "calls: 50", 1):                         "2.3s",
		strings.Replace(whole, "write_local", "read_only", 1):                      "2.3s",
		strings.Replace(whole, "command: a", "command: a, trust: true", 1):         "2.3s",
	} {
		synctest.Test(t, func(t *testing.T) {
			path, applied := watched(t)
			write(t, path, text)
			if got := <-applied; !strings.HasSuffix(got, " at "+want) {
				t.Errorf("%s, want %s, for\n%s", got, want, text)
			}
		})
	}
}

func TestNoPartOfASlowSaveIsApplied(t *testing.T) {
	for end := range len(whole) - 1 {
		synctest.Test(t, func(t *testing.T) {
			path, applied := watched(t)
			for range 2 { // the rest starts anew after the file was gone
				write(t, path, whole[:end])
				time.Sleep(1950 * time.Millisecond)
				if err := os.Rename(path, path+"~"); err != nil {
					t.Fatal(err)
				}
				time.Sleep(3 * time.Second)
			}
			write(t, path, whole)
			if got := <-applied; !strings.HasPrefix(got, "2 rules at 10") {
				t.Errorf("%s, after\n%s", got, whole[:end])
			}
		})
	}
}
