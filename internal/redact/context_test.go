package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/secrets"
)

const random20 = "q7Vx2Lm9ZpK4wB8nR3tY"

// In these, § is the secret.
var settingsAndData = []string{
	"DB_PASSWORD=§", "export API_TOKEN=\"§\"\nPORT=1", "STRIPE_KEY='§' ./run", "./.env:12:DB_PASSWORD=§\n", ".env-3-STRIPE_KEY=§", "SECRET_KEY_BASE=§",
	"     4\tpassword: §", "  4→  password: \"§\"\n", "production:\n  password: § # ours\n  pool: 5", "+  client_secret: '§'", "- POSTGRES_PASSWORD=§",
	"config/database.yml:7:  password: §\r\n", "[db]\npassword = \"§\"\n", "aws_secret_access_key = §", "spring.datasource.password=§",
	`{"apiKey": "§", "a": 1}`, "{\n  \"env\": {\n    \"ACME_KEY\": \"§\"\n  }\n}", `[{'id': 1, 'token': '§'}]`, `{"auths":{"r":{"auth":"§"}}}`,
	`{"Authorization":"Bearer §"}`, "> Authorization: Bearer §\r\n", "X-Api-Key: §", `"Env": ["DB_PASS=§", "A=b"]`, "//registry.test/:_authToken=§",
	"<password>§</password>", `<db user="a" password="§"/>`, `<add key="ApiKey" value="§" />`, "Server=a;Pwd=§;Database=b", "jdbc:mysql://h/d?user=a&password=§&ssl=1",
	"- name: DB_PASSWORD\n  value: §\n", `{"name":"API_TOKEN","value":"§"}`, `"args": ["--api-key", "§"]`, "app --password=§ -v", "app --api-key § -v", "app --token '§'",
	`{"db_password":{"value":"§"}}`, "password: >-\n  §\nuser: a", "-DB_PASSWORD=§\n+DB_PASSWORD=§", "curl -H 'Authorization: Bearer §' h", "level=info token=§ user=7",
	"origin\thttps://me:§@git.test/a.git (fetch)", "redis://:§@cache:6379", `dsn := "mongodb+srv://me:§@h/d"`,
	" id | token | n\n----+-------+---\n  1 | § | 2\n  2 |  | 3\n  3 | § | 4\n(3 rows)", " token \n-------\n §\n §\n(2 rows)", "token\n§\n§",
	"| user | api_key |\n|---|---|\n| a | § |", "id,name,password\n1,\"Doe, J\",§\n2,b,§", "\"id\",\"token\"\n\"1\",\"§\"", "id\ttoken\n1\t§",
	"┌──┬──┐\n│ id │ token │\n├──┼──┤\n│ 1  │ § │\n└──┴──┘", "NAME   TOKEN   AGE\nweb    §   2d", "-[ RECORD 1 ]--\ntoken | §", "[(1, 'api_key', '§')]",
	`{"columns":["id","token","n"],"rows":[[1,"§",2],[2,null,3],[3,"§",4]]}`, "[\n [\n  \"id\",\n  \"password\"\n ],\n [\n  1,\n  \"§\"\n ]\n]",
}

func TestSecretsAreMaskedByContext(t *testing.T) {
	m := New()
	for _, text := range settingsAndData {
		for pad := range gramSize {
			text := strings.Repeat("\n", pad) + text
			got, want := strings.ReplaceAll(text, "§", random20), strings.ReplaceAll(text, "§", Mask)
			for depth := 1; depth <= 2; depth++ {
				got, want = quote(got), quote(want)
				if masked := string(m.Result([]byte(got))); masked != want {
					t.Errorf("got  %s\nwant %s", masked, want)
				}
			}
			if json.Valid([]byte(text)) {
				if masked := string(m.Result([]byte(strings.ReplaceAll(text, "§", random20)))); masked != strings.ReplaceAll(text, "§", Mask) {
					t.Errorf("as structured content: %s", masked)
				}
			}
			if raw := []byte(got); m.HasSecret(raw) || len(m.JSON(raw)) != len(raw) || len(m.ProtectedOnly(raw)) != len(raw) {
				t.Errorf("%s counts outside a result", got)
			}
		}
	}
}

// The scan stops only at nameHeads, so a word that is added to the lexicon needs one.
func TestEverySecretWordHasAHead(t *testing.T) {
	names := slices.Concat(lexicon.SecretEndings.Words(), lexicon.SecretAbbreviations.Words(), lexicon.LikelySecrets.Words())
	for _, kind := range lexicon.SecretKeyKinds.Words() {
		names = append(names, kind+"_key")
	}
	m := New()
	for _, name := range names {
		for pad := range gramSize {
			text := strings.Repeat("\n", pad) + "db_" + name + "=" + random20
			if m.Content(text) == text {
				t.Errorf("%q is not masked; add to nameHeads", text)
			}
		}
	}
}

func TestPasswordsInURLs(t *testing.T) {
	for _, password := range []string{"hunter22", "swordfish", "Summer2024!", "p%40ss%2Fw0rd9", "x9@Lq2#vB7zK", "aB3/dE5+fG7hJ9kL=="} {
		for _, text := range []string{"url = https://me:§@git.test/a@b", `{"url": "postgres:\/\/me:§@db\/app"}`, "DATABASE_URL=\"mysql://me:§@db\"\n"} {
			if got := string(New().Result([]byte(quote(strings.ReplaceAll(text, "§", password))))); got != quote(strings.ReplaceAll(text, "§", Mask)) {
				t.Errorf("%s: %s", password, got)
			}
		}
	}
}

func TestCodePlaceholdersAndSettingsStay(t *testing.T) {
	m := New()
	for _, text := range []string{
		`const token = "§";`, `token := "§"`, "\tPassword: \"§\",", `connect(user="a", password="§")`, `    self.token = "§"`, `if token == "§" {`,
		"const c = {\n  apiKey: '§'\n}", `req.Header.Set("Authorization", "Bearer §")`, "w.Write([]byte(`{\n\"token\": \"§\"\n}`))", `write("token=§&a=b")`,
		"\txAuth = (*Tdb3)(unsafe.Pointer(db)).FxAuth", "f(\n\ttoken,\n\tTPMAlgRSA2k,\n)", "password = os.environ[\"DB_PASSWORD\"]", "token: req.body.x509v3Token,",
		"token = base64.b64encode(h2).decode()", "apiKey: process.env.S3_V2_KEY", "password: ${DB_PASSWORD}", "password: <%= ENV['PW_V2'] %>", "TOKEN=$(gh auth token)",
		"API_KEY=your-api-key-here", "password: changeme", "SECRET=xxxxxxxxxxxxxxxx", "token_type: refresh_token_v2", "KEY_VAULT=kv-prod-westeu-01",
		"secretName: web-tls-7f9c8d6b5x", "TOKEN_FILE=/run/x9/§", "password_min_length = 12", "public_key: §", "cache_key: §", `{"key":"§","client_id":"§"}`,
		`{"nextPageToken":"§","next_token":"§","continuationToken":"§","max_tokens":100}`, `{"token":"0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48"}`,
		"postgres://user:password@localhost/db", "https://${USER}:${PASS}@h", "https://h:8443/users/a@b", "ssh://git@h:22/a", `parse("http://joe:hunter22@h")`, "amqp://guest:guest@h",
		"sk-ant-your-api-key-goes-here", "ASIAPACIFICREGION001", "gh" + "p_" + strings.Repeat("x", 36), "AKIAIOSFODNN7" + "EXAMPLE", "xoxb-1234-your-bot-token-here",
		"https://b.s3.test/o?X-Amz-Credential=ASIA" + "Q7VX2LM5ZPK4WB3N%2F20260101%2Fs3&X-Amz-Security-Token=§&X-Amz-Signature=§",
		"https://b.s3.test/o?AWSAccessKeyId=AKIA" + "Q7VX2LM5ZPK4WB3N&Signature=§", "https://raw.test/a?token=§", " id | token_id\n  1 | §",
	} {
		raw := []byte(quote(strings.ReplaceAll(text, "§", random20)))
		if got := m.Result(raw); &got[0] != &raw[0] {
			t.Errorf("%s became %s", raw, got)
		} else if n := testing.AllocsPerRun(1, func() { m.Result(raw) }); n > 0 {
			t.Errorf("%s: %v allocations", raw, n)
		}
	}
}

func TestGeneratorsOutputIsMasked(t *testing.T) {
	const alphanumerics = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	m, source := New(), rand.New(rand.NewPCG(1, 2))
	from := func(alphabet string, size int) []byte {
		value := make([]byte, size)
		for i := range value {
			value[i] = alphabet[source.IntN(len(alphabet))]
		}
		return value
	}
	for _, kind := range []struct {
		name     string
		generate func() string
		misses   int
	}{
		{"20 letters and digits", func() string { return string(from(alphanumerics, 20)) }, 3},
		{"12 letters and digits", func() string { return string(from(alphanumerics, 12)) }, 30},
		{"20 small letters and digits", func() string { return string(from(alphanumerics[:36], 20)) }, 15},
		{"20 with signs", func() string { return string(from(alphanumerics+"!@#$%^&*()-_+=", 20)) }, 20},
		{"32 hexadecimal", func() string { return hex.EncodeToString(from(string(randomBytes(4096)), 16)) }, 3},
		{"40 base64", func() string { return string(from(alphanumerics+"+/", 40)) }, 0},
	} {
		misses := 0
		for range 1000 {
			if m.Content("password: "+kind.generate()) != "password: "+Mask {
				misses++
			}
		}
		if t.Logf("%s: %d of 1000 missed", kind.name, misses); misses > kind.misses {
			t.Fail()
		}
	}
}

func TestLearnedSecrets(t *testing.T) {
	m := New()
	m.AddFromFile([]secrets.Secret{{Value: random20 + `/"`}, {Value: "sword", Label: "DB_PASSWORD="}})
	got := m.Result([]byte(quote(random20 + `/" sword DB_PASSWORD=sword DB_PASSWORD=swords`)))
	if want := quote(Mask + " sword DB_PASSWORD=" + Mask + " DB_PASSWORD=swords"); string(got) != want {
		t.Errorf("got %s", got)
	}
	for _, before := range []string{"", "a", "ab"} {
		if encoded := base64.StdEncoding.EncodeToString([]byte(before + random20 + `/"` + "\n")); !strings.Contains(m.Text(encoded), Mask) {
			t.Errorf("%s is not masked", encoded)
		}
	}
}

func sharingAPrefix(n int) (m *Masker, values []string) {
	m = New("shared-prefix-1\u00e9", "shared-prefix-2")
	for i := range n {
		values = append(values, fmt.Sprintf("shared-prefix-%x.", i*7919%10007))
		m.AddFromFile([]secrets.Secret{{Value: values[i]}})
	}
	return m, values
}

func TestSecretsThatShareAPrefix(t *testing.T) {
	m, values := sharingAPrefix(500)
	for _, value := range append(values, `shared-pre\u0066ix-2`, "shared-prefix-1%c3%a9") {
		if got := m.Text(value + " shared-prefix-1"); got != Mask+" shared-prefix-1" {
			t.Errorf("%s gives %s", value, got)
		}
	}
}

func BenchmarkSharedPrefix(b *testing.B) {
	for _, n := range []int{500, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				m, values := sharingAPrefix(n)
				m.Text(strings.Join(values, " "))
			}
		})
	}
}

func TestEachSourceHasRoomOfItsOwn(t *testing.T) {
	m := New()
	for _, source := range []secrets.Source{secrets.PrivateKey, secrets.OtherFile, secrets.EnvFile} {
		many := make([]secrets.Secret, maxLearned+1)
		for i := range many {
			many[i] = secrets.Secret{Value: fmt.Sprintf("one-of-many-%d-%04d", source, i), Source: source}
		}
		if !m.AddFromFile(many[:maxLearned]) || !m.AddFromFile(many[:1]) || m.Text(many[maxLearned-1].Value) != Mask {
			t.Errorf("source %d has too little room", source)
		}
		if m.AddFromFile(many) != (source == secrets.PrivateKey) || m.Text(many[maxLearned].Value) == Mask {
			t.Errorf("source %d has no bound, or does not tell of it", source)
		}
	}
}

func TestRevealedMasksOnlyWhatIsKept(t *testing.T) {
	m := New("a-servers-key", "our-own-key")
	m.AddProtected("our-own-key")
	m.Add("our-own-key")
	if got := string(m.ProtectedOnly([]byte(quote("a-servers-key our-own-key " + githubToken)))); got != quote("a-servers-key "+Mask+" "+githubToken) {
		t.Errorf("got %s", got)
	}
}

func TestRewordedSecrets(t *testing.T) {
	const secret = "Zq7Vx2Lm/9ZpK4wB8-nR3tY"
	m := New(secret)
	for _, reworded := range []string{strings.ToLower(secret), strings.ToUpper(secret[9:]), secret[:11], secret[14:], "zq7 vx2 lm"} {
		if got := m.Derived("It runs `"+reworded+"`.", []byte(quote("x "+secret))); got != "It runs `"+Mask+"`." {
			t.Errorf("got %s", got)
		}
	}
}

func FuzzResult(f *testing.F) {
	for _, text := range settingsAndData {
		f.Add(strings.ReplaceAll(text, "§", random20))
	}
	m := New()
	f.Fuzz(func(t *testing.T, text string) {
		m.Content(text)
		for _, raw := range []string{text, quote(text), quote(quote(text))} {
			if json.Valid([]byte(raw)) && !json.Valid(m.Result([]byte(raw))) {
				t.Fatalf("%s became %s", raw, m.Result([]byte(raw)))
			}
		}
	})
}

// TestCorpus prints the lines that masking changes in the text files below the folders in MCPGATE_CORPUS.
func TestCorpus(t *testing.T) {
	folders := filepath.SplitList(os.Getenv("MCPGATE_CORPUS"))
	if len(folders) == 0 {
		t.Skip("MCPGATE_CORPUS names no folders")
	}
	m, files, size, changed, inContext := New(), 0, 0, 0, 0
	for _, folder := range folders {
		err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			data, err := os.ReadFile(path)
			if !utf8.Valid(data) || strings.Contains(string(data), "\x00") {
				return err
			}
			raw := []byte(quote(string(data)))
			files, size = files+1, size+len(data)
			found := m.find(raw, byContext)
			if len(found) == 0 {
				return err
			}
			if changed++; len(m.find(raw, byValue)) == 0 {
				inContext++
			}
			for _, s := range found[:min(len(found), 3)] {
				fmt.Printf("%s (%d): %s«%.40s»%.12s\n", path, len(found), raw[max(s.start-50, 0):s.start], raw[s.start:s.end], raw[s.end:])
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Logf("%d files, %d MiB: %d changed, %d of them by context alone", files, size>>20, changed, inContext)
	if changed*200 > files {
		t.Error("more than one file in 200 is changed")
	}
}

// BenchmarkNames shows that text full of names costs the same per byte at any size.
func BenchmarkNames(b *testing.B) {
	m := New()
	for _, piece := range []string{"token:", "token=", " A_KEY=", "token,", "token|", "token\n", `"token",`, `["token"]`, "token:'", "<token>", "a://b:c@", "token  ", "token: " + random20 + "\n"} {
		for _, size := range []int{1 << 16, 1 << 20} {
			b.Run(fmt.Sprintf("%q/%d", piece[:min(len(piece), 9)], size), func(b *testing.B) {
				raw := []byte(quote(strings.Repeat(piece, size/len(piece))))
				b.SetBytes(int64(len(raw)))
				for b.Loop() {
					m.Result(raw)
				}
			})
		}
	}
}
