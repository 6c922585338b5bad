package console

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/webauthn"
	"github.com/chromedp/chromedp"
	"github.com/pquerna/otp/totp"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/console/pages"
)

func payment(cents int) approval.Question {
	return call("bank__pay", annotations.Financial, fmt.Sprintf(`{"cents":%d}`, cents), gate.Verdict{Decision: gate.RequireStrongerAuth, Reason: "it moves money"})
}

// mounted serves the pages under a path, and returns a link to them.
func mounted(t *testing.T, p *process) string {
	t.Helper()
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	address := strings.Replace(server.URL, "127.0.0.1", "localhost", 1) + "/console/"
	mux.Handle("/console/", http.StripPrefix("/console", must(pages.New(t.Context(), pages.Options{URL: address, Store: p.Store, Approvals: p.Approvals, Log: p.Log, Processes: Team{Config: &config.Config{}}.processes}))))
	return must(pages.SignInLink(t.Context(), p.Store, pages.SignIn{URL: address, Person: approval.Owner()}))
}

// assertAndSend gets one assertion for the first question, and sends it with a yes to each in turn.
const assertAndSend = `import("./api.js").then(async ({post}) => {
	const ids = [%q, %q], results = [];
	const {token, options} = await post("passkey/challenge", {purpose: ids[0] + " once"});
	const response = await navigator.credentials.get({publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(options)});
	for (const id of [ids[1], ids[0], ids[0]]) {
		results.push(await post("questions/" + id, {choice: "once", proof: {passkey: {token, response}}}).then(() => "yes", e => e.message.split(" has")[0]));
	}
	return results.join("|");
})`

func TestSecondFactors(t *testing.T) {
	t.Parallel()
	p := newProcess(t, t.TempDir())
	first := p.ask(t, payment(1))
	b := openTab(t, mounted(t, p))
	must(chromedp.Call(b.ctx, webauthn.Enable, webauthn.EnableParams{}))
	must(chromedp.Call(b.ctx, webauthn.AddVirtualAuthenticator, webauthn.AddVirtualAuthenticatorParams{Options: &webauthn.VirtualAuthenticatorOptions{
		Protocol: webauthn.AuthenticatorProtocolCtap2, Transport: webauthn.AuthenticatorTransportInternal,
		HasResidentKey: true, HasUserVerification: true, IsUserVerified: true, AutomaticPresenceSimulation: true,
	}}))
	b.choose("once")
	b.await(".problem", "Security page")

	b.visit("security")
	b.click("[name=add-passkey]")
	b.await(".factor", "Passkey")
	b.visit("waiting")
	b.choose("once")
	expect(t, first, approval.Approved)

	meant, other := p.ask(t, payment(2)), p.ask(t, payment(3))
	if got := evaluate[string](b, assertAndSend, meant.ID(), other.ID()); got != "the passkey's challenge|yes|the passkey's challenge" {
		t.Errorf("an assertion for another question, for its own, and again: %s", got)
	}
	expect(t, meant, approval.Approved)
	expect(t, other, approval.Pending)

	b.visit("security")
	b.click("[name=add-codes]")
	b.await(".secret", "")
	b.look("security")
	secret := b.text(".secret")
	code := must(totp.GenerateCode(secret, time.Now()))
	if got := evaluate[string](b, `import("./api.js").then(api => api.post("totp/finish", {secret: %q, code: %q})).catch(e => e.message)`, secret, code); !strings.Contains(got, "already enrolled") {
		t.Errorf("enrolling without the passkey: %s", got)
	}
	b.enter(".setup [name=code]", code)
	b.await(".factor", "Authenticator")

	b.visit("waiting")
	b.choose("once")
	b.enter("dialog [name=code]", code)
	b.await("dialog .problem", "has been used")
	b.look("proof")
	b.await("dialog", "mcpgate enroll --reset")
	evaluate[bool](b, `{const form = document.querySelector("dialog form"); form.code.value = %q; form.requestSubmit(); form.requestSubmit(); true}`,
		must(totp.GenerateCode(secret, time.Now().Add(30*time.Second))))
	expect(t, other, approval.Approved)
	b.awaitGone("dialog")
	if said := b.text("#notice, .problem"); strings.Contains(said, "has been used") {
		t.Errorf("after a double Confirm the page says: %s", said)
	}

	b.await(".empty", "Nothing is waiting")
	b.visit("security")
	b.click("[data-kind=totp] [name=remove]")
	b.click("dialog [name=passkey]")
	b.said("Authenticator removed")
}
