package lexicon

import (
	"fmt"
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
		"getOAuthApp":       "get|oauth|app",
		"deletefile":        "delete|file",
		"settings_listing":  "settings|listing",
	} {
		if got := texts(AppendName(nil, name)); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}

func TestAppendText(t *testing.T) {
	ws := AppendText(nil, "Note: reads a.txt, then stops. See delete_file", Prose)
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
		for word := range strings.FieldsSeq(row.onlyVerbs + " " + row.alsoNouns) {
			if seen[word] || strings.Count(word, "_") > 1 {
				t.Errorf("%q is repeated or too long", word)
			}
			seen[word] = true
		}
	}
}

func TestEveryTraitHasABit(t *testing.T) {
	if len(traitWords) > 64 {
		t.Errorf("there are %d traits: make one a Set", len(traitWords))
	}
}

func TestCut(t *testing.T) {
	const text = "_ec2Id APIkey don't get_all envío—x"
	for style, want := range map[Style]string{
		Letters:      "ec|Id|APIkey|don|t|get|all|env|o|x",
		Alphanumeric: "ec2Id|APIkey|don|t|get|all|envío|x",
		Prose:        "ec|Id|APIkey|don't|get_all|env|o|x",
	} {
		var words []string
		for word, rest := Cut(text, style); word != ""; word, rest = Cut(rest, style) {
			words = append(words, word)
		}
		if got := strings.Join(words, "|"); got != want {
			t.Errorf("style %d: got %q, want %q", style, got, want)
		}
	}
}

// Masking does this for each name in a result.
func TestLookingUpBytesDoesNotAllocate(t *testing.T) {
	name, found := []byte("dbPWD_"+strings.Repeat("p", 35)), 0
	allocations := testing.AllocsPerRun(1, func() {
		found = 0
		for word, rest := Cut(name, Letters); len(word) > 0; word, rest = Cut(rest, Letters) {
			if SecretAbbreviations.HasFold(word) {
				found++
			}
		}
	})
	if allocations != 0 || found != 1 {
		t.Errorf("got %v allocations and %d secrets", allocations, found)
	}
}

func FuzzCut(f *testing.F) {
	f.Add("getURLs, e.g. don't_ ec2 é\xff")
	f.Fuzz(func(t *testing.T, text string) {
		for _, style := range []Style{Letters, Alphanumeric, Prose} {
			word, rest := Cut(text, style)
			same, _ := Cut([]byte(text), style)
			if !strings.HasSuffix(text, word+rest) || word == "" && rest != "" || word != string(same) {
				t.Errorf("style %d: got %q and %q, and %q from bytes", style, word, rest, same)
			}
			AppendText(nil, text, style)
		}
	})
}

func TestPhrases(t *testing.T) {
	got := Phrases(`git|hg stash drop|clear,
		rm`)
	if want := "[[git stash drop] [git stash clear] [hg stash drop] [hg stash clear] [rm]]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
