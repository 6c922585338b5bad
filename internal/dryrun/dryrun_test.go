package dryrun

import (
	"testing"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
)

func TestTheConfigsOwnSecretsCountAsInTheProxy(t *testing.T) {
	policy, err := New(&config.Config{
		Token: "front-value", MetricsToken: "metrics-value",
		Webhook: config.Webhook{Secret: "webhook-value"}, OIDC: &config.OIDC{ClientSecret: "console-value"},
	})
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{"front-value": true, "metrics-value": true, "webhook-value": true, "console-value": true, "plain-value": false} {
		if got := policy.Facts([]byte(`{"text":"`+text+`"}`), gate.Principal{}).CarriesSecret; got != want {
			t.Errorf("%s counts as a secret: %t, want %t", text, got, want)
		}
	}
}
