package checkup

import (
	"slices"
	"testing"

	"github.com/mcpgate/mcpgate/config"
)

func TestMaskedVariablesAreListed(t *testing.T) {
	cfg, err := config.Parse("c.yaml", []byte(`mcpServers: {a: {command: x, args: [--token, dummy-value-1],
      env: {API_TOKEN: dummy-value-2, DB: "postgres://me:dummy-value-3@h/d", KEY_VAULT: production}}}`))
	if err != nil {
		t.Fatal(err)
	}
	want := Finding{OK, "masked", "a", "masked in results: API_TOKEN, DB, argument 2", ""}
	if got := Check(cfg, []Server{{Server: cfg.Servers[0]}}, false); !slices.Contains(got, want) {
		t.Errorf("got %v", got)
	}
}
