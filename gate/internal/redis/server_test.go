//go:build unix

package redis

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/testing/need"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// startServer runs a scratch server, and returns a way to send it a command.
func startServer(t *testing.T) (send func(words ...string) wire.JSON) {
	need.Programs(t, "redis-server", "redis-cli")
	dir := t.TempDir() // the socket's path is relative, as a whole one may be too long
	server := exec.Command("redis-server", "--port", "0", "--unixsocket", "s", "--save", "")
	server.Dir, server.Stderr = dir, os.Stderr
	log, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	for lines := bufio.NewScanner(log); !strings.Contains(strings.ToLower(lines.Text()), "ready to accept connections"); {
		if !lines.Scan() {
			t.Fatal("redis-server ended")
		}
	}
	return func(words ...string) wire.JSON {
		client := exec.Command("redis-cli", append([]string{"-s", "s", "--json"}, words...)...)
		client.Dir = dir
		reply, err := client.Output()
		if err != nil || !json.Valid(reply) {
			t.Fatalf("%s: %v: %s", words, err, reply)
		}
		return reply
	}
}

func TestTableAgreesWithServer(t *testing.T) {
	// Redis keeps these for administrators, but they show no secret and change nothing.
	adminReads := strings.Fields(`config|get client|list slowlog|get slowlog|len module|list acl|users acl|dryrun hotkeys|get role lastsave
		latency|doctor latency|graph latency|histogram latency|history latency|latest cluster|replicas cluster|slaves cluster|count-failure-reports`)
	// These are marked read-only, but run Lua or change which key is evicted next.
	notReads := strings.Fields(`eval_ro evalsha_ro fcall_ro touch`)
	send, checked, unknown := startServer(t), 0, 0
	var check func(commands wire.JSON)
	check = func(commands wire.JSON) {
		for command := range commands.Elements() {
			fields := slices.Collect(command.Elements())
			if subcommands := fields[9]; len(subcommands) > len("[]") {
				check(subcommands)
				continue
			}
			name := strings.ToLower(fields[0].Text())
			is := func(flag string) bool {
				return slices.ContainsFunc(slices.Collect(fields[2].Elements()), func(f wire.JSON) bool { return f.Is(flag) })
			}
			_, found, _, known := find(strings.Split(name, "|"))
			switch checked++; {
			case !known: // so it asks
				unknown++
				t.Logf("%s is not in the table", name)
			case found.class != annotations.ReadOnly && is("readonly") && !slices.Contains(notReads, name):
				t.Errorf("%s only reads, but asks", name)
			case found.class != annotations.ReadOnly:
			case is("write") && found.storesWith == "", is("admin") && !slices.Contains(adminReads, name):
				t.Errorf("%s is low, but has the flags %s", name, fields[2])
			}
		}
	}
	check(send("COMMAND"))
	if t.Logf("%d commands, %d unknown", checked, unknown); checked < 300 || unknown*10 > checked {
		t.Error("too few were checked")
	}
	for setting := range send("CONFIG", "GET", "*").Members() {
		if (strings.HasSuffix(setting, "pass") || strings.HasSuffix(setting, "auth")) && subject.IsLow("CONFIG GET "+setting) {
			t.Errorf("CONFIG GET %s is low", setting)
		}
	}
}
