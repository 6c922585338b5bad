//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// consolePage plays a browser that has followed a sign-in link.
type consolePage struct {
	deskRig
	site, session string
}

func (r deskRig) openConsole(flags ...string) consolePage {
	screen := r.start(append([]string{"console", "--print"}, flags...)...)
	screen.expect("two minutes:\r\n\r\n")
	site, token, _ := strings.Cut(screen.expect("\r\n"), "#~")
	page := consolePage{deskRig: r, site: site}
	page.session = page.post("api/session", `{"token": %q}`, token).Get("token").Text()
	return page
}

func (p consolePage) post(path, format string, args ...any) wire.JSON {
	p.Helper()
	request, err := http.NewRequestWithContext(p.Context(), http.MethodPost, p.site+path, strings.NewReader(fmt.Sprintf(format, args...)))
	p.check(err)
	request.Header = http.Header{
		"Authorization": {"Bearer " + p.session}, "Content-Type": {"application/json"}, "Origin": {strings.TrimSuffix(p.site, "/")},
	}
	response, err := http.DefaultClient.Do(request)
	p.check(err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	p.check(err)
	return body
}

// enrollTOTP returns a one-time code that has not been used.
func (r deskRig) enrollTOTP() string {
	screen := r.start("enroll")
	screen.expect("secret: ")
	secret := screen.expect("\r\n")
	code := func(ahead time.Duration) string {
		code, err := totp.GenerateCode(secret, time.Now().Add(ahead))
		r.check(err)
		return code
	}
	screen.reply("shows:", code(0)+"\n")
	screen.expect("Enrolled.")
	return code(30 * time.Second)
}

func TestTheConsoleReleasesADraftWithItsSecondFactor(t *testing.T) {
	r := newDeskRig(t)
	config, calls := r.withListServer("run_as_draft_only")
	r.piped(1, "saved as draft", "call", "-c", config, "s__delete_note", `{}`)
	drafts, err := r.approvals.Drafts(t.Context(), approval.Owner())
	r.check(err)
	r.check(r.approvals.DiscardDraft(t.Context(), approval.Owner(), drafts[0].ID))
	drafts[0].StrongerAuth = true
	draft, err := r.approvals.SaveDraft(t.Context(), drafts[0].Question, []byte(`{"name":"s__delete_note","arguments":{}}`))
	r.check(err)

	code, page := r.enrollTOTP(), r.openConsole("-c", config)
	if reply := page.post("api/drafts/"+draft.ID, `{"choice": "once", "confirm": "s__delete_note"}`); calls() != 0 || !strings.Contains(string(reply), "one-time code") {
		t.Fatalf("without a code: %s", reply)
	}
	if reply := page.post("api/drafts/"+draft.ID, `{"choice": "once", "confirm": "s__delete_note", "proof": {"code": %q}}`, code); calls() != 1 || !reply.Get("outcome").Is("ok") {
		t.Fatalf("with a code: %s", reply)
	}
	r.piped(0, "(console, draft "+draft.ID+")", "audit", "--json")
}

func TestALostAuthenticatorIsResetAtATerminal(t *testing.T) {
	r := newDeskRig(t)
	r.enrollTOTP()
	r.piped(2, "needs a real terminal", "enroll", "--reset")
	r.start("enroll", "--reset", "user:nobody").expect("has no second factor")
	for _, step := range [][2]string{{"yes", "nothing was removed"}, {"reset", "Removed."}} {
		screen := r.start("enroll", "--reset")
		screen.reply("go on:", step[0]+"\n")
		screen.expect(step[1])
	}
	r.enrollTOTP()
	r.piped(0, "reset_second_factors", "audit", "--json")
}
