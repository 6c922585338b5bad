package redact

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/url"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"
)

// Dummy tokens are put together here so that secret scanners pass over them.
var (
	random36    = "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYz1A2"
	githubToken = "gh" + "p_" + random36
	keyLine     = random36 + "+/" + random36[:26]
	keyHeader   = "-----BEGIN RSA " + "PRIVATE KEY-----"
	keyFooter   = "-----END RSA " + "PRIVATE KEY-----"
)

func quote(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

func escapeAll(text, format string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		fmt.Fprintf(&out, format, unit)
	}
	return out.String()
}

func randomBytes(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data)
	return data
}

func TestKnownSecretsInEverySpelling(t *testing.T) {
	inner := func(text string) string { return quote(text)[1 : len(quote(text))-1] }
	spellings := map[string]func(string) string{
		"JSON":          inner,
		"twice":         func(s string) string { return inner(inner(s)) },
		"thrice":        func(s string) string { return inner(inner(inner(s))) },
		"slashes":       func(s string) string { return strings.ReplaceAll(inner(s), "/", `\/`) },
		"slashes twice": func(s string) string { return inner(strings.ReplaceAll(inner(s), "/", `\/`)) },
		"unicode":       func(s string) string { return escapeAll(s, `\u%04x`) },
		"UNICODE twice": func(s string) string { return inner(escapeAll(s, `\u%04X`)) },
		"query":         url.QueryEscape,
		"path":          func(s string) string { return inner(url.PathEscape(s)) },
		"path twice":    func(s string) string { return url.PathEscape(url.PathEscape(s)) },
	}
	secrets := []string{"hunter2", `p@ss/w"rd\ 100%`, "clé-secrète-😀", "line one\nline <two>", `\\\\server\\share`, "%25%2541%", "秘密の鍵"}
	m := New(secrets...)
	for name, allEncodings := range spellings {
		for _, secret := range secrets {
			for pad := range 17 {
				around := `{"n":1.50,"a":"` + strings.Repeat(".", pad) + `%s!"}`
				raw := fmt.Appendf(nil, around, allEncodings(secret))
				if got, want := string(m.JSON(raw)), fmt.Sprintf(around, Mask); got != want || !m.HasSecret(raw) {
					t.Fatalf("%s: %s became %s", name, raw, got)
				}
			}
		}
	}
}

func TestEveryShapeIsMaskedWhereverItStands(t *testing.T) {
	m := New()
	for _, s := range shapes {
		body := strings.Repeat("A1B2", s.min)[:s.min]
		if s.prefixes[0] == "eyJ" {
			body = "hbGciOiJub25lIn0.eyJzdWIiOiIxIn0." + random36
		}
		for _, prefix := range s.prefixes {
			for _, before := range []string{"", "TOKEN=", `x\n`, `x\\t`, "Bearer%20", `\u003c`, `\u001b[1;32m`, "my-", "https://x:"} {
				for pad := range 9 {
					for _, token := range []string{prefix + body, escapeAll(prefix+body, `\u%04x`), strings.Replace(prefix+body, "1", `\u0031`, 1)} {
						start := `"` + strings.Repeat(" ", pad) + before
						if got := string(m.JSON([]byte(start + token + `."`))); got != start+Mask+`."` {
							t.Fatalf("%s%s became %s", start, token, got)
						}
					}
				}
			}
		}
	}
}

func TestPrivateKeys(t *testing.T) {
	lines := []string{keyHeader, keyLine, keyLine, "Zm9vYg==", keyFooter}
	whole := strings.Join(lines, "\n")
	list, _ := json.Marshal(lines)
	for name, raw := range map[string]string{
		"plain":     quote(whole),
		"CRLF":      quote(strings.Join(lines, "\r\n")),
		"nested":    quote(quote(whole)),
		"slashes":   strings.ReplaceAll(quote(whole), "/", `\/`),
		"URL":       quote(url.QueryEscape(whole)),
		"cut short": quote(strings.Join(lines[:4], "\n")),
		"numbered":  quote(strings.Join(lines, "\n   12:\t")),
		"in source": quote(strings.Join(lines, `\n" +`+"\n\t\"")),
		"encrypted": quote(strings.Replace(whole, "\n", "\nProc-Type: 4,ENCRYPTED\n\n", 1)),
		"array":     string(list),
	} {
		got := New().JSON([]byte(raw))
		if !json.Valid(got) || bytes.Contains(got, []byte(random36[:8])) || bytes.Contains(got, []byte("Zm9v")) {
			t.Errorf("%s: %s", name, got)
		}
	}
	if got := New().Text("a\n" + whole + "\nb"); got != "a\n"+Mask+"\nb" {
		t.Errorf("got %q", got)
	}
}

func TestOrdinaryTextIsUntouchedAndCostsNoAllocation(t *testing.T) {
	m := New("short", "mcpgate", "12345678", "correct horse")
	for _, raw := range []string{
		`{"n":1234567}`,
		quote(sample),
		quote("short mcpgate CORRECT HORSE correct house"),
		quote("e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855 123e4567-e89b-12d3-a456-426614174000"),
		quote("task-" + random36 + " sk-learn-is-a-library-for-machine-learning hf_" + strings.Repeat("model", 7)),
		quote(`const header = "` + keyHeader + `"; const footer = "` + keyFooter + `"`),
		quote("-----BEGIN CERTIFICATE-----\n" + keyLine + "\n-----END CERTIFICATE-----"),
		quote(base64.StdEncoding.EncodeToString([]byte(`{"offset":100,"order":"by date, newest first"}`))),
		quote(base64.StdEncoding.EncodeToString(randomBytes(1 << 20))),
		quote(base64.URLEncoding.EncodeToString(randomBytes(999)) + "-" + githubToken + "_"),
	} {
		data := []byte(raw)
		if got := m.Result(data); &got[0] != &data[0] || m.HasSecret(data) || m.HasMask(data) {
			t.Errorf("%.100s became %.100s", raw, got)
		}
		if n := testing.AllocsPerRun(1, func() { m.Result(data) }); n > 0 {
			t.Errorf("%.100s: %v allocations", raw, n)
		}
	}
}

func TestJSONStaysValid(t *testing.T) {
	m := New("12345678", "name-of-it", `ends-in\`, "first-key", "other-key", "abcdefgh", "efghijkl")
	for raw, want := range map[string]string{
		`[12345678,"12345678"]`:         `[12345678,"#"]`,
		`"\name-of-it"`:                 `"#"`,
		`"ends-in\"quoted"`:             `"#quoted"`,
		`{"first-key":1,"other-key":2}`: `{"#":1,"#(2)":2}`,
		`"abcdefghijkl \ud800"`:         `"# \ud800"`,
	} {
		if got := string(m.JSON([]byte(raw))); got != strings.ReplaceAll(want, "#", Mask) {
			t.Errorf("%s became %s", raw, got)
		}
	}
}

func TestHasMask(t *testing.T) {
	for _, raw := range []string{quote("key = " + Mask), url.QueryEscape(Mask), escapeAll(Mask, `\u%04X`)} {
		if !New().HasMask([]byte(raw)) {
			t.Errorf("no mask in %s", raw)
		}
	}
}

func TestAddWhileMasking(t *testing.T) {
	m := New()
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			secret := fmt.Sprint("secret-number-", i)
			m.Add(secret + "\n")
			if got := m.Text(secret); got != Mask {
				t.Errorf("got %q", got)
			}
		})
	}
	wg.Wait()
}

func TestHandler(t *testing.T) {
	const secret = `pass"word1`
	var out bytes.Buffer
	value := secret
	log := slog.New(New(secret).Handler(slog.NewJSONHandler(&out, nil))).With("with", secret).WithGroup("g")
	log.Info("sent "+secret, "error", errors.New(secret), "bytes", []byte(secret), "list", []string{secret},
		"pointer", struct{ P *string }{&value}, slog.Group("inner", "token", githubToken), "count", 3)
	if got := out.String(); strings.Count(got, Mask) != 7 || strings.Contains(got, "word1") || !strings.Contains(got, `"count":3`) {
		t.Errorf("logged %s", got)
	}
}

func FuzzJSON(f *testing.F) {
	f.Add("a\n", `p@ss\w"rd`, keyHeader+"\n"+keyLine)
	f.Add(`\u00`, "41414141", `\u0067`+githubToken)
	f.Fuzz(func(t *testing.T, before, secret, after string) {
		secret = strings.TrimSpace(strings.ToValidUTF8(secret, ""))
		m := New(secret)
		m.Text(before + after)
		if raw := []byte(before); json.Valid(raw) && !json.Valid(m.JSON(raw)) {
			t.Fatalf("%s became %s", raw, m.JSON(raw))
		}
		var got string
		if err := json.Unmarshal(m.JSON([]byte(quote(before+secret+after))), &got); err != nil {
			t.Fatal(err)
		}
		for part := range strings.SplitSeq(got, Mask) {
			if len(secret) >= headSize && !strings.Contains(Mask, secret) && strings.Contains(part, secret) {
				t.Fatalf("%q is still in %q", secret, got)
			}
		}
	})
}

const sample = `The handler retries once, then reports "upstream unavailable" to the caller.
func load(path string) (*Config, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read %q: %w\n", path, err)
	}
}
level=info msg="request finished" method=GET path=/v1/orders?page=2 status=200
`

func BenchmarkResult(b *testing.B) {
	inputs := []struct{ name, raw string }{
		{"150B", `{"content":[{"type":"text","text":` + quote(sample[:106]) + `}]}`},
		{"1MB", quote(strings.Repeat(sample, 1<<20/len(sample)))},
		{"names", quote(strings.Repeat(sample+"token, err := conf.Token(ctx, password)\n", 1<<20/len(sample)))},
		{"base64", quote(base64.StdEncoding.EncodeToString(randomBytes(1 << 20)))},
	}
	for _, count := range []int{0, 10, 100, 1000} {
		m, material := New(), randomBytes(24*count + 1)[1:]
		for i := range count {
			m.Add(base64.StdEncoding.EncodeToString(material[24*i:][:24]))
		}
		for _, in := range inputs {
			b.Run(fmt.Sprintf("%s/secrets=%d", in.name, count), func(b *testing.B) {
				raw := []byte(in.raw)
				b.SetBytes(int64(len(raw)))
				for b.Loop() {
					m.Result(raw)
				}
			})
		}
	}
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		New(random36)
	}
}
