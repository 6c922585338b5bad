package replay

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/redact"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

func TestASessionIsReplayedAsItWas(t *testing.T) {
	s := storetest.SQLite(t).Open(t)
	cfg, err := config.Parse("gate.yaml", []byte("mcpServers: {web: {command: web}}\ngate: {auto_approve: high}"))
	if err != nil {
		t.Fatal(err)
	}
	digest := cfg.Servers[0].Digest()
	if err := s.SaveList(t.Context(), digest, "tools", []byte(`{"tools":[{"name":"fetch","description":"Fetch a URL."}]}`)); err != nil {
		t.Fatal(err)
	}
	record := func(session, tool, url, outcome string) {
		// As they are stored, which later releases must go on reading.
		facts := fmt.Appendf(nil, `{"digest":%q,"name":%q,"policy":"approval_required","stored_trust":true,"read_private":true,"saw_outside":true}`, digest, tool)
		s.Append(store.Record{Session: session, Server: "web", Arguments: []byte(`{"url":"` + url + `"}`), Outcome: outcome, Facts: facts})
	}
	record("1", "fetch", "https://a.example", string(gate.Declined))
	record("1", "fetch", "https://a.example", store.OutcomeOK)
	record("1", "fetch", "https://a.example", store.OutcomeOK)
	record("2", "fetch", "https://a.example", store.OutcomeOK)
	record("1", "gone", "", store.OutcomeOK)
	record("1", "fetch", strings.Repeat("a", store.MaxArguments), store.OutcomeOK)
	record("1", "fetch", redact.Mask, string(gate.Invalid))
	if err := s.Flush(t.Context()); err != nil {
		t.Fatal(err)
	}

	var now []gate.Decision
	summary, err := Run(t.Context(), s, cfg, store.Filter{}, func(c Change) { now = append(now, c.Now.Decision) })
	if want := []gate.Decision{gate.AskUser, gate.AskUser, gate.Allow, gate.AskUser}; err != nil || !slices.Equal(now, want) {
		t.Errorf("got %v, %v; want %v, as only a host that the session has reached is free", now, err, want)
	}
	if want := (map[Gap]int{NoDefinition: 1, Cut: 1, Masked: 1}); summary.Replayed != 4 || !maps.Equal(summary.Skipped, want) {
		t.Errorf("got %+v", summary)
	}
}
