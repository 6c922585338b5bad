package preview

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// schemas holds the properties of each tool. One that is not here lists none.
var schemas = map[string]string{
	"write_file": `{"path":{},"content":{}}`,
	"edit_file":  `{"path":{},"edits":{"items":{"properties":{"oldText":{},"newText":{}}}},"dryRun":{"default":false}}`,
	"edit_block": `{"path":{},"old_text":{},"new_text":{},"expected_replacements":{"default":1},"backup":{},"case_sensitive":{"default":true}}`,
	"Edit":       `{"path":{},"old_string":{},"new_string":{},"replace_all":{}}`,
	"modify":     `{"path":{},"find":{},"replace":{},"all_occurrences":{"default":true}}`,
	"substitute": `{"path":{},"find":{},"replace":{},"regex":{"default":true}}`,
	"multi_edit": `{"path":{},"edits":{"items":{"$ref":"#/$defs/edit"}}}`,
	"editor":     `{"path":{},"command":{},"file_text":{},"old_str":{},"new_str":{}}`,
	"save":       `{"where":{},"content":{},"append":{},"mode":{},"encoding":{},"start_line":{},"strip_emojis":{"default":false}}`,
	"write_log":  `{"path":{},"content":{},"mode":{"default":"append"}}`,
}

func put(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func meaning(text string, files ...string) gate.Write { return gate.Write{Text: text, Files: files} }

func callOf(tool, arguments, readable string, writes ...gate.Write) Call {
	schema := wire.JSON(`{"$defs":{"edit":{"properties":{"old":{},"new":{},"replace_all":{}}}}}`)
	if properties, ok := schemas[tool]; ok {
		schema = schema.With("properties", wire.JSON(properties))
	}
	return Call{
		Tool: tool, Schema: schema, Arguments: wire.JSON(arguments), Writes: writes, WantsDiff: true,
		Readable: []string{readable}, Mask: strings.Clone,
	}
}

func writeTo(path, readable string) Preview {
	return Build(callOf("write_file", `{"path":"a","content":"new\n"}`, readable, meaning("a", path)))
}

func wantNoDiff(t *testing.T, p Preview, why error) {
	t.Helper()
	want(t, p, "", why.Error())
}

// want checks for part of a diff and part of a note. Where a part is empty, there must be none.
func want(t *testing.T, p Preview, diff, note string) {
	t.Helper()
	notes := strings.Join(p.Notes, "\n")
	if !strings.Contains(p.Diff, diff) || (p.Diff == "") != (diff == "") || !strings.Contains(notes, note) || (notes == "") != (note == "") {
		t.Errorf("got the diff %q and the notes %q, want %q and %q", p.Diff, notes, diff, note)
	}
}

func TestDiffs(t *testing.T) {
	dir := t.TempDir()
	path := put(t, filepath.Join(dir, "a.txt"), "one\ntwo\none\n")
	const both, appended = "+1\n two\n-one\n+1\n", " one\n+more\n"
	opaque, several := errOpaque.Error(), errSeveral.Error()
	for _, tc := range []struct{ tool, arguments, diff, note string }{
		{"write_file", `"content":"one\n2\none\n"`, " one\n-two\n+2\n one\n", ""},
		{"write_file", `"content":"","wait_for_previous":true`, "-one\n-two\n-one\n", ""},
		{"write_file", `"content":"one\ntwo\none\n"`, "", "would stay as it is"},
		{"write_file", `"content":"more\n","mode":"append"`, "", "lacks the argument mode"},
		{"write_file", `"content":"more\n","append":true`, "", "lacks the argument append"},
		{"write_file", `"content":"x","edits":[{"oldText":"two","newText":"2"}]`, "", "lacks the argument edits"},
		{"write_file", `"content":"\ud83d"`, "", errNotUnicode.Error()},
		{"write_file", `"content":"` + strings.Repeat("x", maxSize+1) + `"`, "", errOutgrown.Error()},
		{"write_log", `"content":"more\n"`, appended, ""},
		{"append_file", `"content":"more\n"`, appended, ""},
		{"editor", `"command":"create","file_text":"two\n"`, "-one\n two\n-one\n", ""},
		{"editor", `"command":"str_replace","old_str":"two","new_str":"2"`, "-two\n+2\n", ""},
		{"editor", `"command":"str_replace","file_text":"x"`, "", opaque},
		{"editor", `"command":"create","old_str":"two","new_str":"2"`, "", opaque},
		{"editor", `"command":"str_replace","old_str":"two","new_str":"2","file_text":"x"`, "", opaque},

		{"edit_file", `"edits":[{"oldText":"two","newText":"2"},{"oldText":"2","newText":"II"}],"dryRun":false`, "-two\n+II\n", ""},
		{"edit_file", `"edits":[{"oldText":"two","newText":"$1 costs $5","replaceAll":true}]`, "+$1 costs $5\n", ""},
		{"edit_file", `"edits":[{"oldText":"two","newText":"2","path":""},{"oldText":"e\n2","newText":"3"}]`, "", "lacks the argument path"},
		{"edit_file", `"edits":[{"oldText":"one","newText":"1","replaceAll":true}]`, "", several},
		{"edit_file", `"edits":[{"oldText":"one","newText":"1"}]`, "", several},
		{"edit_file", `"edits":[{"oldText":"two","newText":"2"}],"dryRun":true`, "", "does with the argument dryRun"},
		{"edit_file", `"edits":[{"oldText":"two","newText":"2\r\n"}]`, "", errLineEnds.Error()},
		{"edit_file", `"edits":[{"oldText":"two","newText":"[$&]"}]`, "", errDollar.Error()},
		{"edit_file", `"edits":[{"oldText":"  two","newText":"2"}]`, "", errNoMatch.Error()},
		{"edit_file", `"edits":[{"oldText":"","newText":"2"}]`, "", errEmptyOld.Error()},
		{"edit_file", `"edits":[` + strings.Repeat(`{"oldText":"two","newText":"two"},`, maxEdits) + `{}]`, "", errTooMany.Error()},
		{"Edit", `"old_string":"one","new_string":"1","replace_all":true`, both, ""},
		{"Edit", `"old_string":"one","new_string":"1","replace_all":"true"`, "", "does with the argument replace_all"},
		{"Edit", `"old_string":"one","new_string":"1","replaceAll":true`, "", several},
		{"multi_edit", `"edits":[{"old":"one","new":"1","replace_all":true}]`, both, ""},
		{"modify", `"find":"one","replace":"1"`, both, ""},
		{"modify", `"find":"one","replace":"1","all_occurrences":false`, "", several},
		{"substitute", `"find":"two","replace":"2"`, "", "does with the argument regex"},
		{"substitute", `"find":"two","replace":"2","regex":false`, "-two\n+2\n", ""},
		{"edit_block", `"old_text":"one","new_text":"1","expected_replacements":2,"backup":false,"case_sensitive":true`, both, ""},
		{"edit_block", `"old_text":"one","new_text":"1"`, "", errCount.Error()},
		{"edit_block", `"old_text":"two","new_text":"2","case_sensitive":false`, "", "does with the argument case_sensitive"},

		{"insert_text", `"content":"x"`, "", opaque},
		{"add_heading", `"text":"x"`, "", opaque},
		{"write_any", `"text":"one\ntwo\none\n","content":"x"`, "", "does with the argument text"},
		{"edit_any", `"edits":[{"text":"3"}]`, "", opaque},
		{"edit_any", `"edits":[{"path":"a","old":"two","new":"2"}]`, "", opaque},
		{"write_any", `"content":"x","files":[{"path":"a","content":"y"}]`, "", opaque},
	} {
		t.Run(fmt.Sprintf("%s %.60s", tc.tool, tc.arguments), func(t *testing.T) {
			want(t, Build(callOf(tc.tool, `{"path":"a",`+tc.arguments+`}`, dir, meaning("a", path))), tc.diff, tc.note)
		})
	}
	for options, note := range map[string]string{
		`"append":true,"encoding":"UTF-8"`: "", `"mode":"append","strip_emojis":false,"start_line":null`: "",
		`"mode":"a"`: opaque, `"mode":"create","append":true`: opaque,
		`"encoding":"base64"`: "encoding", `"start_line":2`: "start_line", `"strip_emojis":true`: "strip_emojis",
	} {
		diff := map[bool]string{true: appended}[note == ""]
		want(t, Build(callOf("save", `{"where":"a","content":"more\n",`+options+`}`, dir, meaning("a", path))), diff, note)
	}
}

func TestLineEnds(t *testing.T) {
	dir := t.TempDir()
	for _, text := range []string{"debug=0\r\nother\ndebug=0\n", "a\r\ndebug=0\n", "a\rdebug=0\n"} {
		path := put(t, filepath.Join(dir, "a.txt"), text)
		edit := `{"path":"a","edits":[{"oldText":"debug=0\n","newText":"debug=1\n"}]}`
		wantNoDiff(t, Build(callOf("edit_file", edit, dir, meaning("a", path))), errLineEnds)
		want(t, writeTo(path, dir), "\r", "")
	}
}

func TestSeveralFiles(t *testing.T) {
	dir := t.TempDir()
	old, fresh := put(t, filepath.Join(dir, "a.txt"), "a\n"), filepath.Join(dir, "b.txt")
	const arguments = `{"files":[{"path":"b","content":"B\n"},{"path":"a","content":"A\n"},{"path":"./a","edits":[{"old":"A","new":"C"}]}]}`
	created := "--- /dev/null\n+++ " + fresh + "\n@@ -0,0 +1 @@\n+B\n"
	p := Build(callOf("write_files", arguments, dir, meaning("a", old), meaning("./a", old), meaning("b", fresh)))
	want(t, p, "--- "+old+"\n+++ "+old+"\n@@ -1 +1 @@\n-a\n+C\n"+created, "")

	p = Build(callOf("write_files", arguments, dir, meaning("a", old), meaning("./a", old, old+"2"), meaning("b", fresh)))
	if want(t, p, created, errShared.Error()); p.Diff != created {
		t.Errorf("a file that an uncertain path may change is shown:\n%s", p.Diff)
	}
	wantNoDiff(t, Build(callOf("write_files", arguments, dir, meaning("a", old), meaning("b", fresh))), errOpaque)
}

func TestEveryPathGetsADiffOrANote(t *testing.T) {
	dir := t.TempDir()
	here, there := put(t, filepath.Join(dir, "a.txt"), "a\n"), filepath.Join(dir, "sub", "a.txt")
	const write = `{"path":"a","content":"new\n"}`
	want(t, Build(callOf("write_file", write, dir, meaning("a", there, here))), "", here+" (already exists) or "+there+" (new)")
	wantNoDiff(t, Build(callOf("write_file", write, dir, meaning("a"))), errNotPreviewable)
	want(t, writeTo(there, dir), "+new\n", "The folder of "+there+" does not exist")

	command := callOf("run", `{"command":"cp b a; rm *.log"}`, dir, meaning("a", here), meaning("a/b", filepath.Join(here, "b")), meaning("*.log"))
	command.WantsDiff = false
	if notes := Build(command).Notes; len(notes) != 1 || !strings.HasPrefix(notes[0], here+" already exists") {
		t.Errorf("a command got the notes %q", notes)
	}
}

func TestMoveOntoAFile(t *testing.T) {
	dir := t.TempDir()
	from, taken, free := put(t, filepath.Join(dir, "a"), "a"), put(t, filepath.Join(dir, "b"), "b"), filepath.Join(dir, "c")
	for _, arguments := range []string{`{"source":"a","destination":"b"}`, `{"operations":[{"from":"a","to":"b"}]}`} {
		for to, note := range map[string]string{
			taken: taken + " already exists, and may be overwritten.",
			free:  free + " would be new.",
			dir:   "The folder " + dir + " already exists, and files in it may be overwritten.",
		} {
			if p := Build(callOf("move_file", arguments, dir, meaning("a", from), meaning("b", to))); len(p.Notes) != 1 || p.Notes[0] != note {
				t.Errorf("%s: got %q, want %q", arguments, p.Notes, note)
			}
		}
	}
	stray := `{"source":"a","destination":"b","content":""}`
	want(t, Build(callOf("move_file", stray, dir, meaning("a", from), meaning("b", taken))), "", taken+" already exists")
}

func TestOnlyReadableTextIsShown(t *testing.T) {
	dir := t.TempDir()
	wantNoDiff(t, writeTo(put(t, filepath.Join(t.TempDir(), "private.txt"), "private\n"), dir), errOutside)
	wantNoDiff(t, writeTo(dir+"-sibling", dir), errOutside)
	wantNoDiff(t, writeTo(dir, dir), errIrregular)
	wantNoDiff(t, writeTo(filepath.Join(dir, "table.XLSX"), dir), errConverted)
	wantNoDiff(t, writeTo(put(t, filepath.Join(dir, "binary"), "a\x00b"), dir), errBinary)
	wantNoDiff(t, writeTo(put(t, filepath.Join(dir, "large"), strings.Repeat("x", maxSize+1)), dir), errTooLarge)
}

func TestAChangeBehindAMaskIsNoted(t *testing.T) {
	dir := t.TempDir()
	path := put(t, filepath.Join(dir, "a"), "key=first\nport=1\n")
	for _, tc := range []struct{ content, diff, note string }{
		{`key=first\nport=2\n`, " key=***\n-port=1\n+port=2\n", ""},
		{`key=second\nport=1\n`, "", "A secret in"},
		{`key=second\nport=2\n`, " key=***\n-port=1\n+port=2\n", "A secret in"},
	} {
		call := callOf("write_file", `{"path":"a","content":"`+tc.content+`"}`, dir, meaning("a", path))
		call.Mask = strings.NewReplacer("first", "***", "second", "***").Replace
		want(t, Build(call), tc.diff, tc.note)
	}
}

func TestFingerprintFollowsContent(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.txt")
	for _, next := range []string{"", "one", "two", "\x00", "\x01\x00"} {
		p := writeTo(path, dir)
		if writeTo(path, dir).Fingerprint != p.Fingerprint {
			t.Fatal("stale before any change")
		}
		if put(t, path, next); writeTo(path, dir).Fingerprint == p.Fingerprint {
			t.Fatalf("writing %q went unnoticed", next)
		}
	}
}

func TestEveryFileThatAPathMayMeanIsBound(t *testing.T) {
	dir := t.TempDir()
	files := []string{filepath.Join(t.TempDir(), "unreadable")}
	for i := range maxFiles + 1 {
		files = append(files, filepath.Join(dir, fmt.Sprint(i)))
	}
	for _, path := range []string{files[0], files[1], files[len(files)-1]} {
		for _, next := range []string{"made", "changed"} {
			call := callOf("write_file", `{"path":"a","content":""}`, dir, meaning("a", files...))
			p := Build(call)
			if Build(call).Fingerprint != p.Fingerprint {
				t.Fatal("stale before any change")
			}
			if put(t, path, next); Build(call).Fingerprint == p.Fingerprint {
				t.Errorf("%s was %s unnoticed", path, next)
			}
		}
	}
}

func TestAGrowingFileCanBeDeleted(t *testing.T) {
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	call := callOf("delete_file", `{"path":"a"}`, dir, meaning("a", log))
	call.WantsDiff = false
	absent := Build(call)
	put(t, log, "one\n")
	present := Build(call)
	put(t, log, "one\ntwo\n")
	if now := Build(call).Fingerprint; now == absent.Fingerprint || now != present.Fingerprint {
		t.Errorf("stale once it appears: %v; once it grows: %v", now != absent.Fingerprint, now != present.Fingerprint)
	}
}
