package preview

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/wire"
)

func put(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func overwrite(path string, readable ...string) Preview {
	return Build("write_file", wire.JSON(`{"content":"new\n"}`), []string{path}, readable, strings.Clone)
}

func wantNoDiff(t *testing.T, p Preview, why error) {
	t.Helper()
	if p.Diff != "" || len(p.Notes) != 1 || !strings.Contains(p.Notes[0], why.Error()) {
		t.Errorf("got %+v, want only the note %q", p, why)
	}
}

func TestDiffs(t *testing.T) {
	dir := t.TempDir()
	path := put(t, filepath.Join(dir, "a.txt"), "one\ntwo\none\n")
	for _, tc := range []struct{ tool, arguments, diff, note string }{
		{"write_file", `{"path":"a.txt","content":"one\n2\none\n"}`, " one\n-two\n+2\n one\n", ""},
		{"write_file", `{"content":""}`, "-one\n-two\n-one\n", ""},
		{"write_file", `{"content":"one\ntwo\none\n"}`, "", "would stay as it is"},
		{"editor", `{"command":"create","file_text":"two\n"}`, "-one\n two\n-one\n", ""},
		{"edit_file", `{"edits":[{"oldText":"two","newText":"2"},{"oldText":"2","newText":"II"}]}`, "-two\n+II\n", ""},
		{"Edit", `{"old_string":"one","new_string":"1"}`, "-one\n+1\n two\n one\n", "more than once"},
		{"Edit", `{"old_string":"one","new_string":"1","replace_all":true}`, "+1\n two\n-one\n+1\n", ""},
		{"edit_block", `{"old_string":"one","new_string":"1","expected_replacements":2}`, "+1\n two\n-one\n+1\n", ""},
		{"append_file", `{"content":"more\n"}`, " one\n+more\n", ""},
		{"write_file", `{"content":"more\n","mode":"append"}`, " one\n+more\n", ""},
		{"edit_file", `{"edits":[{"oldText":"three","newText":"3"}]}`, "", errNoMatch.Error()},
		{"edit_file", `{"edits":[{"line":1,"text":"3"}]}`, "", errOpaque.Error()},
		{"insert_text", `{"content":"x"}`, "", errOpaque.Error()},
		{"write_file", `{"content":"x","start_line":2}`, "", errOpaque.Error()},
		{"write_file", `{"content":"eA==","encoding":"base64"}`, "", errOpaque.Error()},
		{"write_file", `{"text":"one\ntwo\none\n","content":"something else"}`, "", errOpaque.Error()},
		{"write_file", `{"old_string":"two","new_string":"2","content":"something else"}`, "", errOpaque.Error()},
		{"write_file", `{"content":"x","more":[{"path":"a.txt","content":"one\ntwo\none\n"}]}`, "", errOpaque.Error()},
		{"write_file", `{"content":"` + strings.Repeat("x", maxSize+1) + `"}`, "", errOutgrown.Error()},
		{"move_file", `{"source":"b","destination":"a.txt"}`, "", ""},
	} {
		p := Build(tc.tool, wire.JSON(tc.arguments), []string{path}, []string{dir}, strings.Clone)
		notes := strings.Join(p.Notes, "\n")
		if !strings.Contains(p.Diff, tc.diff) || (p.Diff == "") != (tc.diff == "") ||
			!strings.Contains(notes, tc.note) || (notes == "") != (tc.note == "") {
			t.Errorf("%s %.80s: got diff\n%s\nand notes %q", tc.tool, tc.arguments, p.Diff, notes)
		}
	}
}

func TestSeveralFiles(t *testing.T) {
	dir := t.TempDir()
	old, fresh := put(t, filepath.Join(dir, "a.txt"), "a\n"), filepath.Join(dir, "new", "b.txt")
	arguments := wire.JSON(`{"files":[{"path":"new/b.txt","content":"B\n"},{"path":"./a.txt","content":"A\n"}]}`)
	want := "--- " + old + "\n+++ " + old + "\n@@ -1 +1 @@\n-a\n+A\n--- /dev/null\n+++ " + fresh + "\n@@ -0,0 +1 @@\n+B\n"
	if got := Build("write_files", arguments, []string{old, fresh}, []string{dir}, strings.Clone).Diff; got != want {
		t.Fatalf("got\n%s\nwant\n%s", got, want)
	}
}

func TestOnlyReadableTextIsShown(t *testing.T) {
	dir := t.TempDir()
	outside := put(t, filepath.Join(t.TempDir(), "private.txt"), "private\n")
	wantNoDiff(t, overwrite(outside, dir), errOutside)
	wantNoDiff(t, overwrite(outside), errOutside)
	wantNoDiff(t, overwrite(dir+"-sibling", dir), errOutside)
	wantNoDiff(t, overwrite(dir, dir), errIrregular)
	wantNoDiff(t, overwrite(put(t, filepath.Join(dir, "binary"), "a\x00b"), dir), errBinary)
	wantNoDiff(t, overwrite(put(t, filepath.Join(dir, "large"), strings.Repeat("x", maxSize+1)), dir), errTooLarge)
}

func TestStale(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.txt")
	for _, next := range []string{"", "one", "two", "\x00", "\x01\x00"} {
		p := overwrite(path, dir)
		if p.Stale() {
			t.Fatal("stale before any change")
		}
		if put(t, path, next); !p.Stale() || overwrite(path, dir).Fingerprint == p.Fingerprint {
			t.Fatalf("writing %q went unnoticed", next)
		}
	}
}
