package files

import "testing"

func TestSecretsByName(t *testing.T) {
	for name, want := range map[string]bool{
		"deploy/secrets.staging.yaml":     true,
		"billing_credentials.json":        true,
		"shop-service-account-eu.json":    true,
		"secrets/db_password.txt":         true,
		"pkg/secrets/token.go":            false,
		"~/.kube/staging":                 true,
		"terraform.tfstate.17.backup":     true,
		"..env.swp":                       true,
		".notes.txt.swp":                  false,
		".swp":                            false,
		"deploy/secrets.example.yaml":     false,
		"deploy/service-account.yaml":     false,
		"src/credentials.go":              false,
		"workflows/secret-scanning.yml":   false,
		"translations/lost-password.json": false,
		"~/.ssh/work.pub":                 false,
	} {
		place := Locator{Home: "/home/u", Dirs: []string{"/home/u/work"}}.Locate(name)
		if got := place.Secret(); got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}
