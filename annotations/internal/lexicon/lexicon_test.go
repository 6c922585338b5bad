package lexicon

import (
	"strings"
	"testing"
)

func texts(ws Words) string {
	var all []string
	for _, w := range ws {
		all = append(all, w.Text)
	}
	return strings.Join(all, "|")
}

func TestAppendName(t *testing.T) {
	for name, want := range map[string]string{
		"":                  "",
		"listURLsByHTTPGet": "list|urls|by|http|get",
		"s3.bucket--DELETE": "s|bucket|delete",
		"getAPIKeys":        "get|api keys",
		"deletefile":        "delete|file",
		"settings_listing":  "settings|listing",
	} {
		if got := texts(AppendName(nil, name)); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}

func TestAppendProse(t *testing.T) {
	ws := AppendProse(nil, "Note: reads a.txt, then stops. See delete_file")
	if got, want := texts(ws), "note|reads|a|txt|then|stops|see|delete_file"; got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
	for i, want := range []Break{NoBreak, Label, NoBreak, NoBreak, Comma, NoBreak, Sentence, NoBreak} {
		if ws[i].Break != want {
			t.Errorf("before %q: got break %d, want %d", ws[i].Text, ws[i].Break, want)
		}
	}
}

// A verb in two rows would silently take the later meaning, and a phrase of
// three words would never match.
func TestVerbTable(t *testing.T) {
	seen := map[string]bool{}
	for _, row := range verbs {
		for word := range strings.FieldsSeq(row.always + " " + row.alsoNouns) {
			if seen[word] || strings.Count(word, "_") > 1 {
				t.Errorf("%q is repeated or too long", word)
			}
			seen[word] = true
		}
	}
}
