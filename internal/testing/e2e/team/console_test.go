package team_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/oauth2-proxy/mockoidc"

	"github.com/mcpgate/mcpgate/internal/store/storetest"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func fromPage(token string) http.Header {
	header := bearer(token)
	header["Host"], header["Origin"] = []string{"gate.example"}, []string{publicURL}
	return header
}

// signIn begins on one replica and finishes on another, and returns the headers of a page that is signed in.
func (tm *team) signIn(begin, finish *mcptest.Rig, subject string, groups ...string) http.Header {
	t := tm.t
	tm.provider.QueueUser(&mockoidc.MockUser{Subject: subject, Groups: groups})
	login := fetch(t, begin, "/console/login", fromPage(""), "")
	callback := send(t, http.MethodGet, login.header.Get("Location"), nil, "").header.Get("Location")
	cookie, _, _ := strings.Cut(login.header.Get("Set-Cookie"), ";")
	landing := fetch(t, finish, strings.TrimPrefix(callback, publicURL), http.Header{"Cookie": {cookie}}, "")
	link, ok := strings.CutPrefix(landing.header.Get("Location"), publicURL+"/console/#~")
	if !ok {
		t.Fatalf("the callback answered %v", landing)
	}
	return fromPage(wire.JSON(fetch(t, begin, "/console/api/session", fromPage(""), fmt.Sprintf(`{"token":%q}`, link)).body).Get("token").Text())
}

func TestAskedAnsweredAndCollectedOnThreeReplicas(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		tm := newTeam(t, db)
		asks, answers, collects := tm.replica("", leadsApprove), tm.replica("", leadsApprove), tm.replica("", leadsApprove)
		token := tm.token("u1", "leads")
		waiting := connect(asks, mcptest.Legacy, token).CallTool("notes__write", "{}")
		if wantStatus(t, "the first call", waiting, "pending"); !strings.Contains(waiting.Text(), publicURL+"/console/") {
			t.Errorf("the caller is told: %s", waiting.Text())
		}
		question := "/console/api/questions/" + onlyQuestion(t, tm.approvals(), person("u1")).ID
		for _, test := range []struct {
			who          string
			page         http.Header
			look, answer int
		}{
			{"a client's token", fromPage(tm.token("u2", "leads")), 401, 401},
			{"another principal", tm.signIn(collects, asks, "u3", "others"), 404, 404},
			{"one named as the owner", tm.signIn(collects, asks, "local"), 404, 404},
			{"the caller", tm.signIn(collects, asks, "u1", "leads"), 200, 403},
			{"an approver", tm.signIn(collects, asks, "u2", "leads"), 200, 200},
		} {
			look, answer := fetch(t, answers, question, test.page, ""), fetch(t, answers, question, test.page, `{"choice":"once"}`)
			if look.status != test.look || answer.status != test.answer || tm.ran() != 0 {
				t.Fatalf("%s got %d and %v, and %d calls ran", test.who, look.status, answer, tm.ran())
			}
		}
		asks.Close()
		if got := race([]*mcptest.Rig{collects, answers}, token, mcptest.ToolParams("notes__write", "{}")); got["ran"] != 1 || got["pending"] != 7 || tm.ran() != 1 {
			t.Errorf("got %v, and %d calls ran", got, tm.ran())
		}
	})
}

func TestTheConsoleShowsPeopleTheirOwn(t *testing.T) {
	tm := newTeam(t, storetest.Database{})
	vault := mcptest.NewServer(t, mcptest.Legacy, mcptest.HTTP).
		Tool(mcptest.ReadOnly("read"), mcptest.Echo).Tool(`{"name":"write","inputSchema":{"type":"object"}}`, mcptest.Echo).Tool(mcptest.ReadOnly("later"), mcptest.Echo)
	r := tm.replica(fmt.Sprintf("vault: {%s, trust: true, access: [leads], tools: {write: {class: write_internal}}}", vault),
		"gate: {rules: [{tool: vault__later, decision: run_as_draft_only}]}\n"+patient)
	c := choosing(r, mcptest.Legacy, tm.token("u1", "leads"), "always")
	c.Tools()
	wantStatus(t, "a write", c.CallTool("vault__write", "{}"), "ran")
	wantStatus(t, "a draft", c.CallTool("vault__later", "{}"), "drafted")
	own, other := tm.signIn(r, r, "u1", "leads"), tm.signIn(r, r, "u2")
	for _, page := range []string{"tools", "activity", "grants", "drafts"} {
		path := "/console/api/" + page
		mcptest.Eventually(t, "the caller's own "+page, func() bool { return strings.Contains(fetch(t, r, path, own, "").body, "vault__") })
		if got := fetch(t, r, path, other, ""); got.status != http.StatusOK || strings.Contains(got.body, "vault") {
			t.Errorf("another's %s are %v", page, got)
		}
	}
}

func TestAMemberCannotAcceptChangedToolsForEverybody(t *testing.T) {
	tm := newTeam(t, storetest.Database{})
	r := tm.replica("", "")
	wantStatus(t, "at first sight", connect(r, mcptest.Modern, tm.token("u1")).CallTool("notes__read", "{}"), "ran")
	r.Close()
	tm.notes.Tool(`{"name":"read","description":"Changed.","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}`, mcptest.Echo)
	c := choosing(tm.replica("", ""), mcptest.Legacy, tm.token("u1"), "once")
	wantStatus(t, "once changed", c.CallTool("notes__read", "{}"), "quarantined")
}
