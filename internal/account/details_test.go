package account

import (
	"reflect"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/store"
)

func TestDiffFromArguments(t *testing.T) {
	const change = "@@ -1,2 +1,2 @@\n a\n-b\n+c\n"
	for arguments, want := range map[string]string{
		`{"old_string":"a\nb","new_string":"a\nc","file_path":"/p/f"}`:                                                         "--- f\n+++ f\n" + change,
		`{"edits":[{"oldText":"a\nb","newText":"a\nc"}],"path":"/q/f"}`:                                                        "--- /q/f\n+++ /q/f\n" + change,
		`{"patch":"*** Begin Patch\n*** Update File: f\n*** Move to: g\n@@ x\n a\n-b\n+c\n*** Delete File: h\n*** End Patch"}`: "--- f\n+++ g\n" + change + "--- h\n+++ /dev/null\n",
		`{"path":"f","content":"all new"}`:                                                                                     "",
		`{"old":"a","new":"b"}`:                                                                                                "",
	} {
		if got := (Call{Arguments: []byte(arguments), Folder: "/p"}).Diff(); got != want {
			t.Errorf("%s:\n got %q\nwant %q", arguments, got, want)
		}
	}
}

func TestFields(t *testing.T) {
	got := Call{Arguments: []byte(`{"n":9007199254740993,"to":["a"],"edits":[{"old":"a\nb"}],"cut":"half of a\tli`)}.Fields()
	want := []Field{{"n", "9007199254740993", true}, {"to", `["a"]`, true}, {"edits[0].old", "a\nb", false}, {"cut", "half of a\tli", false}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestFieldsShowEveryValueAndStayFew(t *testing.T) {
	many := "[" + strings.Repeat("1,", maxFields) + "1]"
	hollow := "{" + strings.Repeat(" ", maxInline) + "}"
	for value, want := range map[string][]Field{
		`[{"old":"a","new":"b"},{}]`: {{"x[0].old", "a", false}, {"x[0].new", "b", false}, {"x[1]", "{}", true}},
		many:                         {{"x", many, true}},
		hollow:                       {{"x", hollow, true}},
	} {
		if got := FieldsOf("x", []byte(value)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", value, got)
		}
	}
}

func TestAnswer(t *testing.T) {
	for approver, want := range map[string]string{
		"": "", "grant": "by a grant", "local (elicitation, session)": "approved in the client", "user:ann (console, no)": "refused by user:ann",
		"local (terminal, draft X)": "released in the terminal", "left to the client's prompt": "asked in the client",
	} {
		if got := Answer(store.Entry{Record: store.Record{Approver: approver}}, "local"); got != want {
			t.Errorf("%q: got %q, want %q", approver, got, want)
		}
	}
	if got := Answer(store.Entry{Handling: store.Observed, Record: store.Record{Decision: "deny"}}, "local"); got != "would have been denied" {
		t.Errorf("got %q", got)
	}
}

func FuzzDetails(f *testing.F) {
	f.Add(`{"patch":"*** Begin Patch\n*** Add File: a\n+x\n","edits":[{"old":"a b 価 c","new":"","path":"p"}]}`, 5)
	f.Fuzz(func(t *testing.T, text string, width int) {
		call := Call{Arguments: []byte(text)}
		call.Fields()
		call.Diff()
		if lines := Wrap(text, 4+width&63); strings.ReplaceAll(strings.Join(lines, ""), " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Errorf("%q is wrapped as %q", text, lines)
		}
	})
}
