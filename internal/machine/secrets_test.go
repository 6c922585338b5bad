package machine

import (
	"testing"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/redact"
)

func TestStoresPasswordIsMasked(t *testing.T) {
	t.Setenv("PGPASSWORD", "from-the-environment")
	for store, want := range map[string]string{
		"postgres://gate:long-enough@db/gate": "postgres://" + redact.Mask + "@db/gate, " + redact.Mask + ", " + redact.Mask,
		"postgres://gate:postgres@db/gate":    "postgres://" + redact.Mask + "@db/gate, long-enough, " + redact.Mask,
	} {
		if got := redact.New(Secrets(&config.Config{Store: store})...).Text(store + ", long-enough, from-the-environment"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
