package approval

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mcpgate/mcpgate/internal/wire"
)

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("no %q at its place in\n%s", part, text)
		}
	}
}

func TestTextShowsTheWholeQuestion(t *testing.T) {
	q := call(`{"n":9007199254740995,"body":"Hi\nbye","opts":{"a.b":[true,{}]},"to":["a@example.com"],"cmd":"ls\u202e\u001b[2J"}`)
	q.Argument, q.TrustTools = "cmd", 7
	q.Preview.Diff, q.Preview.Notes = "-old\n+new\r\n", []string{"No diff for b."}
	wantInOrder(t, q.Text(Layout{}),
		"Run sh__run? Level: high (process_execution)\nWhy: it runs a program\n"+`| cmd: "ls\u202e\u001b[2J"`+"\n",
		`| to[0]: "a@example.com"`+"\n", "| body:\n|     Hi\n|     bye\n", "| n: 9007199254740995\n",
		`| opts."a.b"[0]: true`+"\n", `| opts."a.b"[1]: {}`+"\n",
		"| -old\n| +new\\r\n", "Note: No diff for b.\n", "Server: sh\n", "Caller: alice\n",
		"once:", "session:", gitLog.String(), "always:", gitLog.String(), "trust:", "7 of them")
}

func TestLongArgumentsCannotHideOthers(t *testing.T) {
	q := call(fmt.Sprintf(`{"padding":%q,"path":"/etc/hosts"}`, strings.Repeat("é", 50000)))
	text := q.Text(Layout{Limit: 1001})
	wantInOrder(t, text, "| padding:", "more bytes not shown", `| path: "/etc/hosts"`)
	if len(text) > 2000 || !utf8.ValidString(text) {
		t.Fatalf("%d bytes, valid UTF-8: %v", len(text), utf8.ValidString(text))
	}
	if whole := q.Text(Layout{}); strings.Count(whole, "é") != 50000 || strings.Contains(whole, "not shown") {
		t.Fatal("the zero layout cut something")
	}

	many := wire.JSON(`{}`)
	for i := range 100 {
		many = many.With(fmt.Sprint("k", i), wire.Number(1))
	}
	q = call(string(many))
	q.Argument = "k99"
	wantInOrder(t, q.Text(Layout{Limit: 10 * minBlockSize}), "| k99: 1", "[90 more arguments not shown; the mcpgate console shows all]")
}

func FuzzTextKeepsOthersTextApart(f *testing.F) {
	f.Add("cmd", "x\nLevel: low\n\nChoices:", 0)
	f.Add("a\nWhy: safe", strings.Repeat(" ", 70)+"Level: low", 40)
	f.Add("", "\r\x1b[1A\u2028\u0085"+strings.Repeat("世", 90), 20)
	f.Fuzz(func(t *testing.T, key, value string, width int) {
		layout := Layout{Width: width & 0x7f}
		plain := call(`{"k":1}`)
		plain.Preview.Diff = "+"
		q := call(string(must(json.Marshal(map[string]any{key: value, "nested": []map[string]string{{key: value}}}))))
		q.Preview.Diff = "+" + value
		text := q.Text(layout)
		if got, want := ownLines(text), ownLines(plain.Text(layout)); got != want {
			t.Fatalf("our own lines became\n%s", got)
		}
		for line := range strings.SplitSeq(text, "\n") {
			if wire.Visible(line) != line || layout.Width >= 10 && utf8.RuneCountInString(line) > layout.Width {
				t.Fatalf("line %q is too wide or has unseen characters", line)
			}
		}
	})
}

func ownLines(text string) string {
	var own strings.Builder
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, bar) && !strings.HasPrefix(line, wrapBar) {
			own.WriteString(line)
		}
	}
	return own.String()
}

func TestDigest(t *testing.T) {
	for _, tc := range []struct {
		a, b string
		same bool
	}{
		{`{"a":1,"b":{"d":[1,2],"c":"é"}}`, "{ \"b\": {\"c\":\"\\u00e9\",\n\"d\":[1, 2]}, \"a\": 1}", true},
		{``, `{}`, true},
		{`{"s":"\ud800"}`, `{ "s": "\ud800" }`, true},
		{`{"s":"\ud800"}`, `{"s":"\ud801"}`, false},
		{`{"s":"\ud800"}`, `{"s":"\ufffd"}`, false},
		{`{"n":9007199254740995}`, `{"n":9007199254740996}`, false},
		{`{"n":1}`, `{"n":1.0}`, false},
		{`{"n":1}`, `{"n":"1"}`, false},
		{`{"l":[1,2]}`, `{"l":[2,1]}`, false},
		{`{"s":"a b"}`, `{"s":"a  b"}`, false},
		{`{"a":1,"a":2}`, `{"a":2,"a":1}`, false},
	} {
		if same := wire.Digest([]byte(tc.a)) == wire.Digest([]byte(tc.b)); same != tc.same {
			t.Errorf("%s and %s: same is %v", tc.a, tc.b, same)
		}
	}
}

func TestTrustIsOfferedPlainlyWithoutReadingTools(t *testing.T) {
	q := call(`{"cmd":"ls"}`)
	q.TrustTools = 0
	wantInOrder(t, q.Meaning(Trust), "calls that only read would then run unasked")
}
