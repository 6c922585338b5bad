package clients

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Uninstall plans to give a client its servers back.
func (s Setup) Uninstall(c Client) (*Plan, error) {
	f, err := s.read(c)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Backup: f.original.path}
	restored, err := f.restore(plan, c)
	if err != nil || restored.text == f.current.text {
		return plan, err
	}
	plan.Changes = append([]Change{{c.Path, f.current.text, restored.text, f.current.mark}}, plan.Changes...)
	if f.installed.text != f.current.text {
		plan.record(f.original, f.current)
	}
	plan.record(f.installed, configFile{})
	return plan, nil
}

// restore returns the client's config without mcpgate, and adds to the plan
// what becomes of the gate configs.
func (f files) restore(plan *Plan, c Client) (restored configFile, err error) {
	restored = f.current
	for _, at := range f.sections {
		if restored, err = f.restoreAt(plan, c, at, restored); err != nil {
			return restored, err
		}
	}
	if restored.text == f.current.text {
		return restored, nil
	}
	// The original with the later edits laid over it has every comment and
	// server in its old place. It serves if it says the same.
	edits, _ := udiff.Merge(udiff.Lines(f.installed.text, f.original.text), udiff.Lines(f.installed.text, f.current.text))
	text, applyErr := udiff.Apply(f.installed.text, edits)
	merged := f.current.with(text)
	got, decodeErr := merged.decode()
	if want, _ := restored.decode(); applyErr == nil && decodeErr == nil && text != "" && equal(got, want) {
		return merged, nil
	}
	return restored, nil
}

func (f files) restoreAt(plan *Plan, c Client, at section, client configFile) (configFile, error) {
	content, _ := client.decode() // it was checked when read, and after each edit
	servers := at.table.in(content)
	entry := at.findEntry(servers)
	if entry == "" {
		return client, nil
	}
	gate := at.config
	if gate.text == "" {
		return f.restoreFromBackup(plan, at, client, entry)
	}
	behind, err := gate.decode()
	if err != nil {
		return client, err
	}
	var returning []member
	for name, server := range gateServers.in(behind).Members() {
		m := f.original.member(at.table, name)
		shared, own := splitSettings(server)
		if loaded, err := generic.load(name, server); err == nil {
			plan.Secrets = append(plan.Secrets, loaded.Secrets...)
		}
		if isOff(server) {
			plan.notef("Left %q in %s: it is turned off.", name, gate.path)
			continue
		}
		if m.value == nil || !equal(c.translate(m.value), shared) {
			_, clientOwn := splitSettings(m.value)
			m = member{name: name, value: overlay(c.translateBack(server), clientOwn)}
		}
		if taken := servers.Get(name); name == entry || taken == nil {
			returning, plan.Moved = append(returning, m), append(plan.Moved, Move{name, gate.path})
		} else if !equal(c.translate(taken), shared) {
			plan.notef("Left %q in %s: the client has another server of that name.", name, gate.path)
			continue
		}
		// Settings that only mcpgate has wait for the next install.
		if hasMembers(own) {
			gate, err = gate.set(name, "disabled")
		} else {
			gate, err = gate.replace(gateServers, []string{name})
		}
		if err != nil {
			return client, err
		}
	}
	if strings.Join(strings.Fields(gate.text), "") == strings.Join(strings.Fields(at.emptyConfig()), "") {
		gate = gate.with("")
	} else {
		plan.notef("Your settings stay in %s for the next install.", gate.path)
	}
	plan.change(at.config, gate)
	return client.replace(at.table, []string{entry}, returning...)
}

// restoreFromBackup gives back the servers of a gate config that was deleted.
func (f files) restoreFromBackup(plan *Plan, at section, client configFile, entry string) (configFile, error) {
	original, err := f.original.decode()
	if err != nil || f.installed.text == "" {
		return client, fmt.Errorf("%s and its backup are missing; remove %q from %s yourself", at.config.path, entry, client.path)
	}
	plan.notef("%s is missing, so the servers come from the backup.", at.config.path)
	var returning []member
	for name := range at.table.in(original).Members() {
		if f.installed.member(at.table, name).value == nil && client.member(at.table, name).value == nil {
			returning = append(returning, f.original.member(at.table, name))
			plan.Moved = append(plan.Moved, Move{name, at.config.path})
		}
	}
	return client.replace(at.table, []string{entry}, returning...)
}
