package secrets

import (
	"slices"
	"strings"
	"testing"
)

const random = "q7Vx2Lm9ZpK4wB8nR3tY"

// In these, § is the only secret.
var secretFiles = [][2]string{
	{".env", "\ufeffPORT=3000\r\nNODE_ENV=production\r\nexport DB_PASSWORD=§ # ours\r\nURL=https://app.test:8443/a\r\nAPI_KEY=your-key-here\r\nTOKEN=${OTHER}"},
	{".env", "A_SECRET=\"§\"\nDB_PASSWORD=postgres\nKEY_VAULT=kv-prod-westeu-01\nGIT_COMMIT=9f3c1a7be04d52c8a6f1\nNEXT_PUBLIC_KEY=Zk8qP2vN5xC7mJ4hT9wL"},
	{".env", "DATABASE_URL='postgres://app:§@db/app'\nDB_USER=myshop_2026\nDB_PASS=myshop_2026"},
	{".env", "STRIPE_SK=§"},
	{".env", "DB_PASSWORD_USER=§"}, {".env", "MAPS_API_KEY_SERVER=§"}, {".env", "PUB_SUB_SECRET=§"}, {".env", "COSMOS_PRIMARY_KEY=§"},
	{".env", "PUBLIC_BUCKET_SECRET=§"}, {".env", "EXAMPLE_COM_TOKEN=§"}, {"secrets.json", `{"tokenStore":"§"}`}, {"secrets.yaml", "password_user: §"},
	{".env", "# OLD_PASSWORD=§"},
	{"credentials", "[default]\naws_access_key_id = Q7VX2LM5ZPK4WB3N\naws_secret_access_key = §\nregion = eu-central-1"},
	{".npmrc", "//registry.test/:_authToken=§\nalways-auth=true"},
	{".netrc", "machine git.test login somebody password §"},
	{".pgpass", "db.test:5432:*:somebody:§"},
	{".git-credentials", "https://somebody:§@git.test"},
	{".vault-token", "§\n"},
	{"hosts.yml", "git.test:\n  oauth_token: §\n  git_protocol: https"},
	{"settings.xml", "<server><id>releases</id><password>§</password></server>"},
	{"wp-config.php", "<?php\ndefine( 'DB_NAME', 'wordpress' );\ndefine( 'DB_PASSWORD', '§' );"},
	{"accessKeys.csv", "Access key ID,Secret access key\nQ7VX2LM5ZPK4WB3N,§"},
	{".claude.json", `{"userID":"9f3c1a7be04d52c8a6f1","mcpServers":{"a":{"env":{"ACME_KEY":"§","TOKEN_STORAGE":"filesystem"}}}}`},
	{"mcp.json", `{"servers":{"a":{"args":["--api-key","§"]}}}`},
	{"mcp.json", "// ours\n{\"servers\": {\"a\": {\"args\": [\"--token\", \"§\"],}}}"},
	{"config.toml", "[mcp_servers.a]\nenv = { MODE = \"production\", API_TOKEN = \"§\" }"},
}

func TestInFile(t *testing.T) {
	for _, file := range secretFiles {
		if got := InFile(file[0], []byte(strings.ReplaceAll(file[1], "§", random))); len(got) != 1 || got[0].Label+got[0].Value != random {
			t.Errorf("%s: got %q", file, shown(got))
		}
	}
}

// shown lists secrets, each after its label and a §.
func shown(found []Secret) (list []string) {
	for _, s := range found {
		list = append(list, s.Label+"§"+s.Value)
	}
	return list
}

// Each text is one secret, which starts at the §.
func TestWordOrIDIsSecretOnlyAfterItsName(t *testing.T) {
	for name, texts := range map[string][]string{
		".env": {
			"DB_PASSWORD=§sunshine", "DB_PASSWORD=§correct horse battery staple", "DB_PASSWORD=§Wrong password said the dragon", "JWT_SECRET=§my-super-secret-key",
			"SESSION_COOKIE=§next-auth.session-token", "SESSION_COOKIE=§oauth2-proxy-session", "PUB_SUB_SECRET=§sunshine", "PIN_SECRET=§4711",
			"SHEET=§" + random, "mailer=§" + random, "DB_USER=§" + random, "MAPS_APP=§" + random[:16], "VAULT_SECRET_ID=§" + random, "API_KEY_NAME=§" + random,
		},
		"secrets.yaml": {"password: §Correct horse battery staple", "password: §super-secret", "secret_key: §my-secret-key", "mailer: §" + random},
	} {
		for _, text := range texts {
			if got := shown(InFile(name, []byte(strings.Replace(text, "§", "", 1)))); !slices.Equal(got, []string{text}) {
				t.Errorf("%s: got %q", text, got)
			}
		}
	}
	got := shown(InFile("secrets.json", []byte(`{"password": "correct-horse-battery"}`)))
	if !slices.Equal(got, []string{`password": "§correct-horse-battery`, `password":"§correct-horse-battery`}) {
		t.Errorf("got %q", got)
	}
}

func TestChosenPasswordsAreSecretEverywhere(t *testing.T) {
	for _, c := range [][3]string{
		{".env", "SMTP_PASS=", "Summer2024!"}, {".env", "API_TOKEN=", "a b#c d9 e7"}, {".env", "SMTP_PASS=", "qzvk xjwp fmgt bdhq"},
		{".env", "API_KEY=", "31415926-5358-4979-8238-46264338327a"}, {"db_password", "", "correct-horse-battery"}, {".pgpass", "db:5432:*:me:", "correct-horse-battery"},
	} {
		if got := shown(InFile(c[0], []byte(c[1]+c[2]))); !slices.Equal(got, []string{"§" + c[2]}) {
			t.Errorf("%s: got %q", c, got)
		}
	}
}

func TestReferencesTypesMessagesAndIDsAreNoSecrets(t *testing.T) {
	for _, text := range []string{
		"- secretKey: AWS_SECRET_ACCESS_KEY", "- secretKey: database-password", "password: S3_DB_PASSWORD", "existingSecret: postgres-credentials",
		"password: string;", "token: string | null", "apiKey = process.env.OPENAI_API_KEY", `TOKEN = os.environ["GH_TOKEN"]`, "password: !Ref DbPassword",
		`{"invalidPassword": "Invalid email or password", "resetPassword": "Reset password!", "wrongToken": "Der Link ist abgelaufen"}`,
		`{"password": "Password must have 8 characters and one of !@#", "invalidPassword": "パスワードは8文字以上です"}`,
		`{"hint": "Password: Enter at least twelve letters"}`, `{"jsonwebtoken": "^9.0.2", "cookie": "10.17.1"}`,
		"CLIENT_ID=" + random, "NEXT_PUBLIC_API_KEY=" + random, "SSH_PUB_KEY=" + random, "SUPABASE_ANON_KEY=" + random, "S3_BUCKET=" + random,
		"certificate-authority-data: " + random,
	} {
		if got := InFile("secrets.yaml", []byte(text)); got != nil {
			t.Errorf("%s: got %q", text, shown(got))
		}
	}
	if got := InConfig("package-lock.json", []byte(`{"integrity": "`+random+`"}`)); got != nil {
		t.Errorf("got %q", shown(got))
	}
}

func TestLinesOfPrivateKeysButNotOfCertificates(t *testing.T) {
	block := func(kind, line string) string {
		return "-----BEGIN " + kind + "-----\n" + line + "\n-----END " + kind + "-----\n"
	}
	line := random + "+/" + random + "Ab"
	if got := InFile("a.pem", []byte(block("CERTIFICATE", strings.Repeat(random, 3))+block("PRIVATE KEY", line))); !slices.Equal(got, []Secret{{Value: line, Source: PrivateKey}}) {
		t.Errorf("got %q", shown(got))
	}
}

func TestSettingsAboutSecretsAreNone(t *testing.T) {
	for _, setting := range []string{
		"KEY_VAULT=production", "TOKEN_HEADER=Authorization", "TOKEN_STORAGE=filesystem", "AUTH_STRATEGY=client_credentials", "SECRET_BACKEND=aws-secrets-manager",
		"AUTH=anonymous", "USE_AUTH_WITH=kerberos", "REDIS_KEY=sessions", "S3_KEY=reports/2024.csv", "PASS_THROUGH=everything", "COOKIE_SAMESITE=strictly",
		"API_KEY=<your key>", "API_TOKEN=changeme", "TOKEN_ENCODING=cl100k_base", "SECRET_ROTATION=quarterly", "WEBHOOK_URL=http://localhost:3000/webhook",
	} {
		var s Set
		name, value, _ := strings.Cut(setting, "=")
		if s.Named(name, value); s.Values() != nil {
			t.Errorf("%s is a secret", setting)
		}
	}
}

func FuzzInFile(f *testing.F) {
	for _, file := range secretFiles {
		f.Add(file[0], strings.ReplaceAll(file[1], "§", random))
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		for _, s := range InFile(name, []byte(text)) {
			if s.Value == "" || s.Label != "" && !strings.Contains(text, "{") && !strings.Contains(text, s.Value) {
				t.Errorf("found %v", s)
			}
		}
	})
}
