package machine

import (
	"net/url"
	"os"
	"slices"

	"github.com/mcpgate/mcpgate/config"
)

// Secrets lists the config's values that must be masked.
func Secrets(cfg *config.Config) []string {
	secrets := append(storeSecrets(cfg.Store), cfg.Token, cfg.MetricsToken, cfg.Webhook.URL, cfg.Webhook.Secret)
	if cfg.OIDC != nil {
		secrets = append(secrets, cfg.OIDC.ClientSecret)
	}
	for _, server := range cfg.Servers {
		secrets = append(secrets, server.Secrets...)
	}
	return secrets
}

// storeSecrets spares a password that is an everyday word of such URLs, which
// would be masked wherever it stood.
func storeSecrets(store string) (secrets []string) {
	u, err := url.Parse(store)
	if err != nil || store == "" {
		return nil
	}
	inURL, _ := u.User.Password()
	if inURL != "" {
		secrets = append(secrets, u.User.String())
	}
	for _, password := range []string{inURL, u.Query().Get("password"), os.Getenv("PGPASSWORD")} {
		if !slices.Contains([]string{u.User.Username(), "postgres", "password"}, password) {
			secrets = append(secrets, password)
		}
	}
	return secrets
}
