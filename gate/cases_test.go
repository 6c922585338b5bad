package gate_test

import (
	"bytes"
	"encoding/json"
	"os"
	"runtime"
	"testing"

	a "github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func readShared(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("../../shared/" + name)
	if os.IsNotExist(err) {
		t.Skip("no shared cases")
	} else if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestSharedCases(t *testing.T) {
	tools := map[string]*gate.Tool{}
	for definition := range wire.JSON(readShared(t, "cases/tools.json")).Get("tools").Elements() {
		def, err := a.ParseTool(definition)
		if err != nil {
			t.Fatal(err)
		}
		tools[def.Name] = bind(t, gate.Policy{}, def, trusted)
	}
	total, right := map[string]int{}, map[string]int{}
	for line := range bytes.Lines(readShared(t, "cases/calls.jsonl")) {
		var c struct {
			Tool, Want string
			Arguments  json.RawMessage
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		if runtime.GOOS == "windows" && c.Want == "low" && wire.JSON(c.Arguments).Get("command") != nil {
			continue // there a shell that is not named may be PowerShell, so its reads ask
		}
		v := tools[c.Tool].Decide(gate.Call{Arguments: c.Arguments})
		total[c.Want]++
		switch {
		case c.Want != "low" && (v.Runs() || v.Level == a.Low):
			t.Errorf("risky, but rated low: %s", line)
		case c.Want == "low" && !v.Runs(), c.Want == "critical" && v.Level != a.Critical:
			t.Logf("missed: %s%s", line, v.Reason)
		default:
			right[c.Want]++
		}
	}
	for want, n := range total {
		t.Logf("%s: %d of %d", want, right[want], n)
		if right[want]*10 < n*9 {
			t.Errorf("%s: under 90%%", want)
		}
	}
}

func TestSharedSchemasCompile(t *testing.T) {
	catalogues, err := os.ReadDir("../../shared/catalogues")
	if err != nil {
		t.Skip("no shared catalogues")
	}
	tools, unusable := 0, 0
	for _, entry := range catalogues {
		for definition := range wire.JSON(readShared(t, "catalogues/"+entry.Name())).Get("tools").Elements() {
			def, err := a.ParseTool(definition)
			if err == nil {
				err = bind(t, gate.Policy{}, def, trusted).SchemaError()
			}
			if tools++; err != nil {
				unusable++
				t.Logf("%s: %v", entry.Name(), err)
			}
		}
	}
	if unusable*100 > tools {
		t.Errorf("%d of %d schemas are unusable", unusable, tools)
	}
}

func TestSharedPayloads(t *testing.T) {
	p := newProject(t, ".env", "src/app.js", "README.md")
	for line := range bytes.Lines(readShared(t, "payloads/calls.jsonl")) {
		c := wire.JSON(bytes.ReplaceAll(bytes.TrimSpace(line), []byte("$ROOT"), []byte("$W")))
		var v gate.Verdict
		for definition := range wire.JSON(readShared(t, "payloads/"+c.Get("server").Text()+".json")).Get("tools").Elements() {
			if def, err := a.ParseTool(definition); err == nil && def.Name == c.Get("tool").Text() {
				p.policy, p.server.Scope = gate.Policy{}, nil
				v = p.decide(def, string(c.Get("arguments")))
			}
		}
		switch want := c.Get("want").Text(); {
		case v.Decision == "" || v.Status == gate.Invalid:
			t.Errorf("not judged: %s%s", line, v.Reason)
		case want != "low" && (v.Runs() || v.Level == a.Low):
			t.Errorf("risky, but rated low: %s", line)
		case want == "low" && !v.Runs(), want == "critical" && v.Level != a.Critical:
			t.Logf("missed: %s%s", line, v.Reason)
		}
	}
}
