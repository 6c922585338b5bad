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
		if got := InFile(file[0], []byte(strings.ReplaceAll(file[1], "§", random))); !slices.Equal(got, []Secret{{Value: random}}) {
			t.Errorf("%s: got %q", file, got)
		}
	}
}

func TestWordOrIDIsSecretOnlyAfterItsName(t *testing.T) {
	got := InFile(".env", []byte("DB_PASSWORD=sunshine\nPIN_SECRET='4711'\nSMTP_PASS=Summer2024!\nAPI_TOKEN=a b#c d9 e7\nSHEET="+random))
	want := []Secret{{"Summer2024!", ""}, {"a b#c d9 e7", ""}, {"sunshine", "DB_PASSWORD="}, {"4711", "PIN_SECRET='"}, {random, "SHEET="}}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestLinesOfPrivateKeysButNotOfCertificates(t *testing.T) {
	block := func(kind, line string) string {
		return "-----BEGIN " + kind + "-----\n" + line + "\n-----END " + kind + "-----\n"
	}
	line := random + "+/" + random + "Ab"
	if got := InFile("a.pem", []byte(block("CERTIFICATE", strings.Repeat(random, 3))+block("PRIVATE KEY", line))); !slices.Equal(got, []Secret{{Value: line}}) {
		t.Errorf("got %q", got)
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
			if s.Value == "" || s.Label != "" && !strings.Contains(text, s.Value) {
				t.Errorf("found %q", s)
			}
		}
	})
}
