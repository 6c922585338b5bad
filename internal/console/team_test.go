package console

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/identity"
	"github.com/mcpgate/mcpgate/internal/identity/identitytest"
	"github.com/mcpgate/mcpgate/internal/store"
)

func TestAnApproverSignsInThroughReplicasInTheBrowser(t *testing.T) {
	provider, dir := identitytest.Start(t), t.TempDir()
	provider.Server.Addr = strings.Replace(provider.Server.Addr, "127.0.0.1", "localhost", 1) // the one name that the browser resolves
	cfg := &config.Config{OIDC: &config.OIDC{
		Issuer: provider.Issuer(), NameClaim: "sub", GroupsClaim: "groups", Scopes: []string{"groups"},
		ClientID: provider.ClientID, ClientSecret: provider.ClientSecret,
	}}
	var replicas [2]http.Handler
	var turn atomic.Int64
	balancer := httptest.NewUnstartedServer(http.StripPrefix("/console", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		replicas[turn.Add(1)%2].ServeHTTP(w, r)
	})))
	address := fmt.Sprintf("http://%s/console/", strings.Replace(balancer.Listener.Addr().String(), "127.0.0.1", "localhost", 1))
	for i := range replicas {
		replicas[i] = must(newProcess(t, dir).Handler(t.Context(), Team{URL: address, Config: &config.Config{Gate: gate.Policy{Mode: gate.Plan}}, Provider: identity.New(cfg, true, nil).Provider}))
	}
	asker := newProcess(t, dir)
	balancer.Start()
	t.Cleanup(balancer.Close)

	forLeads, private := mail(`"for the leads"`), fileWrite()
	forLeads.Principal, forLeads.Approvers, private.Principal = "user:u1", []string{"leads"}, "user:u1"
	other, ticket := asker.ask(t, private), asker.ask(t, forLeads)
	provider.QueueUser(&mockoidc.MockUser{Subject: "u2", Groups: []string{"leads"}})
	b := openTab(t, address)
	b.click(".empty button.primary")
	b.awaitArrival("#waiting")
	b.await("main", "for the leads")
	if text := b.text("body"); strings.Contains(text, "write_file") || !strings.Contains(text, "user:u1") {
		t.Errorf("the page says: %s", text)
	}
	if b.count("#nav [href='#sessions'][hidden]") != 1 {
		t.Error("a member is offered the Sessions page")
	}
	b.choose("once")
	expect(t, ticket, approval.Approved)
	expect(t, other, approval.Pending)
	b.await(".who b", "user:u2")
	b.await("#bar .mode", "Plan")

	// A lock-out is told in the browser's zone, and the dialog ends with the session.
	must(chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Tokyo"}))
	until := time.Date(2100, 1, 1, 1, 23, 0, 0, time.UTC)
	check(t, asker.Store.EditFactors(t.Context(), "user:u2", func([]store.Factor) ([]store.Factor, error) {
		return []store.Factor{{ID: "totp", Credential: []byte("AAAA"), LockedUntil: until}}, nil
	}))
	pay := payment(5)
	pay.Principal = "user:u2"
	asker.ask(t, pay)
	b.await(".card", "bank__pay")
	b.look("team")
	b.choose("once")
	b.enter("dialog [name=code]", "123456")
	b.await("dialog .problem", "10:23:00")
	second := b.another(address)
	second.click("[name=sign-out]")
	second.await(".empty", "You have signed out")
	b.await(".empty", "You have signed out")
	if b.count("dialog") > 0 || strings.Contains(b.text("body"), "bank__pay") {
		t.Errorf("signed out, the page says: %s", b.text("body"))
	}

	second.do(chromedp.Navigate(address + "callback?state=old&code=old"))
	second.await(".empty", "took too long")
	second.look("failed")
	provider.QueueUser(&mockoidc.MockUser{Subject: "u3"})
	second.click("a[href^=login]")
	second.awaitArrival("#waiting")
	second.await(".who b", "user:u3")
}

// awaitArrival waits out the redirects, during which no script can run.
func (b tab) awaitArrival(fragment string) {
	b.t.Helper()
	eventually(b.t, "the page at "+fragment, func() bool {
		hash, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("location.hash"))
		return err == nil && hash == fragment
	})
}
