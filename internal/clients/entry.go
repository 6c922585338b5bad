package clients

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// approvalTime covers the usual wait for an approval, which a client counts as part of the call.
const approvalTime = time.Minute

// putEntry replaces the moved servers with mcpgate's entry, or brings the entry
// that is there up to date.
func (s Setup) putEntry(c Client, at section, client, gate configFile, moved []string) (configFile, error) {
	content, _ := client.decode()
	behind, err := gate.decode()
	if err != nil {
		return client, err
	}
	servers := at.table.in(content)
	name := at.findEntry(servers)
	if name == "" {
		name = at.entry
		for n := 2; servers.Without(moved...).Get(name) != nil; n++ {
			name = fmt.Sprint(at.entry, "-", n)
		}
		entry := wire.JSON(cmp.Or(c.entry, "{}")).With("command", wire.Quote(s.Executable)).
			With("args", wire.Array(wire.Quote("serve"), wire.Quote("-c"), wire.Quote(gate.path)))
		return client.replace(at.table, moved, member{name: name, value: s.configureEntry(c, entry, behind)})
	}
	old := servers.Get(name)
	if entry := s.configureEntry(c, old.With("command", wire.Quote(s.Executable)), behind); !equal(entry, old) {
		return client.replace(at.table, append([]string{name}, moved...), member{name: name, value: entry})
	}
	if len(moved) == 0 {
		return client, nil
	}
	return client.replace(at.table, moved)
}

// configureEntry makes the client give mcpgate what it used to give the servers: their
// environment variables and their time.
func (s Setup) configureEntry(c Client, entry, gate wire.JSON) wire.JSON {
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		entry = withEnv(entry, name, s.Env[name])
	}
	for name, server := range gateServers.in(gate).Members() {
		names, _ := variables(server)
		for _, variable := range names {
			entry = c.pass(entry, variable)
		}
		if loaded, err := generic.load(name, server); err == nil {
			entry = c.callLimit.allow(entry, loaded.Timeout+approvalTime)
		}
	}
	return entry
}

// pass has the client hand a variable of its own on to mcpgate.
func (d dialect) pass(entry wire.JSON, name string) wire.JSON {
	if d.passVariable != "" {
		return withEnv(entry, name, fmt.Sprintf(d.passVariable, name))
	}
	passed := slices.Collect(entry.Get(d.passList).Elements())
	if d.passList == "" || slices.ContainsFunc(passed, func(v wire.JSON) bool { return v.Is(name) }) {
		return entry
	}
	return entry.With(d.passList, wire.Array(append(passed, wire.Quote(name))...))
}

// withEnv sets a variable, unless the entry has it.
func withEnv(entry wire.JSON, name, value string) wire.JSON {
	if env := entry.Get("env"); env.Get(name) == nil {
		return entry.With("env", env.With(name, wire.Quote(value)))
	}
	return entry
}

// allow raises the entry's time-out to need, if it is lower.
func (l callLimit) allow(entry wire.JSON, need time.Duration) wire.JSON {
	have, _ := strconv.ParseFloat(string(entry.Get(l.key)), 64) // Codex writes 60.0
	if l.key == "" || need <= l.usual || float64(need/l.unit) <= have {
		return entry
	}
	return entry.With(l.key, wire.Number(int64(need/l.unit)))
}
