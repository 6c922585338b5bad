package pages

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/running"
	"github.com/mcpgate/mcpgate/internal/store"
)

const siteURL = "https://gate.example/"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// replicas answers each request with a new site on one store, so nothing can be kept in memory.
type replicas struct {
	t testing.TB
	Options
}

func newReplicas(t testing.TB) replicas {
	s, log := must(store.Open(t.Context(), t.TempDir(), "")), slog.New(slog.DiscardHandler)
	t.Cleanup(func() { _ = s.Close() })
	return replicas{t, Options{URL: siteURL, Store: s, Approvals: approval.New(s, log), Log: log}}
}

// send posts body, or gets if there is none.
func (s replicas) send(session, path, body string, edits ...func(*http.Request)) *httptest.ResponseRecorder {
	r := httptest.NewRequest(http.MethodGet, siteURL+path, strings.NewReader(body))
	if body != "" {
		r.Method = http.MethodPost
		r.Header.Set("Origin", strings.TrimSuffix(siteURL, "/"))
	}
	r.Header.Set("Authorization", "Bearer "+session)
	for _, edit := range edits {
		edit(r)
	}
	w := httptest.NewRecorder()
	must(New(s.t.Context(), s.Options)).ServeHTTP(w, r)
	return w
}

func (s replicas) link(in SignIn) string {
	_, token, _ := strings.Cut(must(SignInLink(s.t.Context(), s.Store, in)), "~")
	return token
}

// trade returns "" for a link that is refused.
func (s replicas) trade(link string) string {
	var session tokenBody
	_ = json.Unmarshal(s.send("", "api/session", `{"token":"`+link+`"}`).Body.Bytes(), &session)
	return session.Token
}

func (s replicas) signIn(p approval.Person) string {
	return s.trade(s.link(SignIn{URL: siteURL, Person: p}))
}

func (s replicas) ask(principal string, v gate.Verdict) string {
	ticket := must(s.Approvals.Ask(s.t.Context(), approval.NewQuestion(approval.Subject{Principal: principal, Tool: "pay"}, v, nil, nil)))
	ticket.Leave() // else each answer would wait for the call to take it
	return "api/questions/" + ticket.ID()
}

func TestOnlyAFreshLinkForThisSiteSignsIn(t *testing.T) {
	s := newReplicas(t)
	s.SameUser = func(*http.Request) bool { return false }
	used := s.link(SignIn{URL: siteURL})
	session := s.trade(used)
	if got := s.send(session, "api/grants", "").Code; got != http.StatusOK {
		t.Fatalf("signed in, got %d", got)
	}
	exposed := s.link(SignIn{URL: siteURL, Exposed: true})
	for name, token := range map[string]string{
		"used": used, "empty": "", "a session": session, "another user's": exposed,
		"another site's": s.link(SignIn{URL: "https://other.example/"}),
		"expired":        must(sign(must(newSigner(t.Context(), s.Store, siteURL)), forLink, -time.Second, link{})),
		"altered":        s.link(SignIn{URL: siteURL}) + "A",
	} {
		if s.trade(token) != "" {
			t.Errorf("a link that is %s signed in", name)
		}
	}
	s.SameUser = func(*http.Request) bool { return true }
	if s.trade(exposed) == "" {
		t.Error("another user's attempt spent the link")
	}
}

func TestATicketGivesItsSessionOnceAndOnlyAtItsListener(t *testing.T) {
	s := newReplicas(t)
	s.Listener = "first"
	session := s.signIn(approval.Owner())
	ticket := func() string { return s.send(session, "api/grants", "").Header().Get(ticketHeader) }
	used, unused := ticket(), ticket()
	if s.trade(used) != session || s.trade(used) != "" || s.send(unused, "api/grants", "").Code != http.StatusUnauthorized {
		t.Error("a ticket must give its session, once, and be no session itself")
	}
	shared := s.send(session, "api/session/share", "{}").Code
	s.Listener = "second"
	if s.trade(unused) != "" || s.trade(ticket()) != session {
		t.Error("only the tickets of this listener may work")
	}
	if later := s.send(session, "api/session/share", "{}").Code; shared != http.StatusOK || later != http.StatusForbidden {
		t.Errorf("sharing got %d, and %d after the port was free", shared, later)
	}
}

func TestEverythingPrivateNeedsASession(t *testing.T) {
	s := newReplicas(t)
	link := s.link(SignIn{URL: siteURL, Person: approval.Owner()})
	for body, paths := range map[string]string{
		"":   "status questions questions/1 drafts changes grants activity activity/1 tools factors",
		"{}": "session/end session/share questions/1 drafts/1 changes/1 grants/1/revoke factors/remove totp/begin totp/finish passkey/begin passkey/finish passkey/challenge",
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := s.send(link, "api/"+path, body).Code; got != http.StatusUnauthorized {
				t.Errorf("%s: got %d", path, got)
			}
		}
	}
}

func TestBadRequestsAnswerNothing(t *testing.T) {
	s := newReplicas(t)
	session, question := s.signIn(approval.Owner()), s.ask("local", gate.Verdict{})
	const yes = `{"choice":"once"}`
	for name, edit := range map[string]func(*http.Request){
		"another host": func(r *http.Request) { r.Host = "other.example" },
		"another port": func(r *http.Request) { r.Header.Set("Origin", "https://gate.example:8443") },
		"null origin":  func(r *http.Request) { r.Header.Set("Origin", "null") },
		"no origin":    func(r *http.Request) { r.Header.Del("Origin") },
	} {
		if got := s.send(session, question, yes, edit).Code; got != http.StatusForbidden {
			t.Errorf("%s: got %d", name, got)
		}
	}
	for _, body := range []string{"{", "{}", `{"choice":"always"}`, `{"choice":"once","minutes":1e12}`, `{"confirm":"` + strings.Repeat("a", maxBody) + `"}`} {
		if got := s.send(session, question, body).Code; got != http.StatusBadRequest {
			t.Errorf("%.40s: got %d", body, got)
		}
	}
	for _, path := range []string{"api/activity?before=x", "api/activity?hours=-1", "api/activity?hours=99999999"} {
		if got := s.send(session, path, "").Code; got != http.StatusBadRequest {
			t.Errorf("%s: got %d", path, got)
		}
	}
	if first, second := s.send(session, question, yes).Code, s.send(session, question, yes).Code; first != http.StatusOK || second != http.StatusConflict {
		t.Errorf("two good answers got %d and %d", first, second)
	}
}

func TestPeopleSeeAndApproveOnlyWhatIsTheirs(t *testing.T) {
	s := newReplicas(t)
	question := s.ask("caller", gate.Verdict{Prompt: gate.Prompt{Approvers: []string{"ops"}, NoSelfApproval: true}})
	s.Store.Append(store.Record{Principal: "caller", Tool: "pay", Decision: "deny", Outcome: "denied"})
	if err := s.Store.Flush(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		person        approval.Person
		sees, answers int
		offered, past bool
	}{
		{approval.Person{}, 404, 404, false, false},
		{approval.Person{Name: "outsider"}, 404, 404, false, false},
		{approval.Person{Name: "caller", Groups: []string{"ops"}}, 200, 403, false, true},
		{approval.Person{Name: "approver", Groups: []string{"ops"}}, 200, 200, true, false},
	} {
		session := s.signIn(c.person)
		shown := s.send(session, question, "")
		if shown.Code != c.sees || strings.Contains(shown.Body.String(), "offers") != c.offered {
			t.Errorf("%q is shown %d %s", c.person.Name, shown.Code, shown.Body)
		}
		if got := s.send(session, question, `{"choice":"once"}`).Code; got != c.answers {
			t.Errorf("%q answers: got %d, want %d", c.person.Name, got, c.answers)
		}
		for _, path := range []string{"api/activity", "api/activity?hours=1"} {
			if got := s.send(session, path, "").Body.String(); strings.Contains(got, "denied") != c.past {
				t.Errorf("%q reads %s: %s", c.person.Name, path, got)
			}
		}
	}
}

func TestSigningOutEndsThatSessionOnEveryReplica(t *testing.T) {
	s := newReplicas(t)
	ended, kept := s.signIn(approval.Person{Name: "user:u1"}), s.signIn(approval.Person{Name: "user:u1"})
	got := [...]int{s.send(ended, "api/session/end", "{}").Code, s.send(ended, "api/grants", "").Code, s.send(kept, "api/grants", "").Code}
	if got != [...]int{200, 401, 200} {
		t.Errorf("got %d", got)
	}
}

func TestARepeatedActionGetsItsFirstReply(t *testing.T) {
	s := newReplicas(t)
	session, question := s.signIn(approval.Owner()), s.ask("local", gate.Verdict{})
	answer := func(session, key string) string {
		w := s.send(session, question, `{"choice":"once"}`, func(r *http.Request) { r.Header.Set("Idempotency-Key", key) })
		return fmt.Sprint(w.Code, " ", w.Body)
	}
	replies := make(chan string)
	for range 4 {
		go func() { replies <- answer(session, "a") }()
	}
	for first, i := <-replies, 1; i < 4; i++ {
		if got := <-replies; got != first || !strings.HasPrefix(got, "200") {
			t.Errorf("got %s and %s", first, got)
		}
	}
	for _, got := range []string{answer(session, "b"), answer(s.signIn(approval.Owner()), "a")} {
		if !strings.HasPrefix(got, "409") {
			t.Errorf("another action got %s", got)
		}
	}
}

func TestThePageIsLockedDown(t *testing.T) {
	s := newReplicas(t)
	w := s.send("", "", "")
	if h := w.Header(); w.Code != http.StatusOK || h.Get("Cache-Control") != "no-store" ||
		!strings.Contains(h.Get("Content-Security-Policy"), "frame-ancestors 'none'") || strings.Contains(h.Get("Content-Security-Policy"), "unsafe") {
		t.Errorf("got %d %v", w.Code, h)
	}
	if got := s.send("", "..%2fpages.go", "").Code; got != http.StatusNotFound {
		t.Errorf("a file outside the assets: got %d", got)
	}
}

func TestATeamsPeopleAreToldOnlyWhatTheyCanDo(t *testing.T) {
	s := newReplicas(t)
	s.Login = "login"
	var failure error
	s.Processes = func(context.Context, approval.Person, bool) ([]running.Process, error) { return nil, failure }
	session, guarded := s.signIn(approval.Person{Name: "user:u1"}), s.ask("user:u1", gate.Verdict{Decision: gate.RequireStrongerAuth})
	for _, c := range []struct {
		path, body string
		failure    error
		want       string
	}{
		{guarded, `{"choice":"once"}`, nil, "needs a passkey"},
		{guarded, `{"choice":"once","proof":{"code":"123456"}}`, nil, "Security page"},
		{"api/passkey/challenge", "{}", nil, "Security page"},
		{"api/changes/1", `{"choice":"once"}`, nil, "changed again"},
		{"api/tools", "", store.ErrFull, "whoever runs mcpgate"},
		{"api/tools", "", fmt.Errorf("%w: db.internal", store.ErrUnavailable), "whoever runs mcpgate"},
		{"", "", nil, "needs JavaScript.<"},
	} {
		failure = c.failure
		got := s.send(session, c.path, c.body).Body.String()
		if !strings.Contains(got, c.want) || strings.Contains(got, "`mcpgate") || strings.Contains(got, "db.internal") {
			t.Errorf("%s %s: got %s, want %q", c.path, c.body, got, c.want)
		}
	}
}
