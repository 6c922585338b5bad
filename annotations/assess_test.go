package annotations

import (
	"fmt"
	"strings"
	"testing"
)

// tool builds a definition with string arguments. letters holds R, D and O for
// true and r, d and o for false.
func tool(name, description, arguments, letters string) Tool {
	var properties []string
	for a := range strings.FieldsSeq(arguments) {
		properties = append(properties, fmt.Sprintf(`%q:{"type":"string"}`, a))
	}
	of := func(letter string) hint {
		switch {
		case strings.Contains(letters, strings.ToUpper(letter)):
			return hintTrue
		case strings.Contains(letters, letter):
			return hintFalse
		}
		return 0
	}
	return Tool{
		Name: name, Description: description,
		InputSchema: []byte(`{"type":"object","properties":{` + strings.Join(properties, ",") + `}}`),
		hints:       hints{readOnly: of("r"), destructive: of("d"), openWorld: of("o")},
	}
}

func TestAssess(t *testing.T) {
	for group, rows := range examples {
		for _, r := range rows {
			t.Run(group+"/"+r.name, func(t *testing.T) {
				if got := Assess(tool(r.name, r.description, r.arguments, r.hints)); got.Class != r.want {
					t.Errorf("got %q, want %q: %s", got.Class, r.want, got.Reason)
				}
			})
		}
	}
}

func TestAssessReadsChoices(t *testing.T) {
	for choices, want := range map[string]Level{
		`"list","get"`:    Low,
		`"list","update"`: Medium,
		`"list","delete"`: Medium,
		`"list","send"`:   High,
	} {
		schema := `{"properties":{"action":{"enum":[` + choices + `]}}}`
		got := Assess(Tool{Name: "notes", Description: "List notes.", InputSchema: []byte(schema)})
		if got.Level() != want {
			t.Errorf("%s: got %v, want %v: %s", choices, got.Level(), want, got.Reason)
		}
	}
}

func TestSelectBesideSQLIsNoClick(t *testing.T) {
	schema := `{"properties":{"operation":{"enum":["select","count"]},"sql":{}}}`
	got := Assess(Tool{Name: "execute_query", Description: "Execute SELECT queries.", InputSchema: []byte(schema)})
	if got.Class != ProcessExecution {
		t.Errorf("got %+v", got)
	}
}

func TestReasonNamesTheWordThatDecided(t *testing.T) {
	for want, tool := range map[string]Tool{
		`Its definition says "create" and "browser", so`:       tool("browser_tabs", "List, create or close a tab.", "", ""),
		`Its name says "update" and "vpn", so`:                 tool("update_vpn", "", "", ""),
		`Its name says "make" and "phone call", so`:            tool("make_phone_call", "", "to", ""),
		`Its definition says "write" and "smart contract", so`: tool("write_value", "Write to a smart contract.", "", ""),
	} {
		if got := Assess(tool).Reason; !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want it to start with %q", got, want)
		}
	}
}

func TestAssessReadsWrappedArguments(t *testing.T) {
	for schema, want := range map[string]Class{
		`{"properties":{"params":{"properties":{"command":{}}}}}`:                                 ProcessExecution,
		`{"properties":{"input":{"$ref":"#/$defs/In"}},"$defs":{"In":{"properties":{"url":{}}}}}`: NetworkOpenWorld,
		`{"properties":{"input":{"$ref":"#/$defs/Absent"}}}`:                                      ReadOnly,
		`{"properties":{"filter":{"properties":{"command":{}}}}}`:                                 ReadOnly,
	} {
		if got := Assess(Tool{Name: "get_thing", InputSchema: []byte(schema)}); got.Class != want {
			t.Errorf("%s: got %q, want %q: %s", schema, got.Class, want, got.Reason)
		}
	}
}

func TestReadOnlyListingMayFilterByAction(t *testing.T) {
	tool := Tool{Name: "list_activity", Description: "List what happened.", InputSchema: []byte(`{"properties":{"action":{"enum":["merge","delete"]}}}`)}
	if got := Assess(tool); got.Level() == Low {
		t.Errorf("without a hint: got %+v", got)
	}
	tool.hints.readOnly = hintTrue
	if got := Assess(tool); got.Class != ReadOnly {
		t.Errorf("with a hint: got %+v", got)
	}
}

func TestAssessMarksResults(t *testing.T) {
	for _, c := range []struct {
		tool               Tool
		openWorld, private bool
	}{
		{tool("read_file", "", "path", "Ro"), false, true},
		{tool("get_issue", "", "", "RO"), true, true},
		{tool("web_search", "", "query", ""), true, false},
		{tool("fetch", "", "url", ""), true, false},
		{tool("read_email", "", "", ""), true, true},
		{tool("echo", "", "message", ""), false, false},
	} {
		if got := Assess(c.tool); got.OpenWorld != c.openWorld || got.Private != c.private {
			t.Errorf("%s: got %+v", c.tool.Name, got)
		}
	}
}

func TestOverlongNameIsNeverLow(t *testing.T) {
	name := "get_" + strings.Repeat("x_", maxName) + "and_delete"
	if got := Assess(tool(name, "Gets a thing.", "", "R")); got.Level() == Low {
		t.Errorf("got %+v", got)
	}
}

func BenchmarkAssess(b *testing.B) {
	const about = "Lists the open tickets of a project, newest first, with their titles and owners. "
	for name, description := range map[string]string{"short": about, "1MB": strings.Repeat(about, 1<<20/len(about))} {
		b.Run(name, func(b *testing.B) {
			t := tool("tracker_list_tickets", description, "project query limit cursor", "R")
			b.ReportAllocs()
			for b.Loop() {
				Assess(t)
			}
		})
	}
}
