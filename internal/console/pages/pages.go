// Package pages is the console's web site: embedded files and the JSON API behind them. It keeps nothing in memory,
// so any process on the same store can answer any request, and its URLs are relative, so it can be mounted under any
// path with [http.StripPrefix]. Who a visitor is gets decided outside, by whoever gives them a [SignInLink].
package pages

import (
	"cmp"
	"context"
	"embed"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"
	"path"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/factor"
	"github.com/mcpgate/mcpgate/internal/running"
	"github.com/mcpgate/mcpgate/internal/sessions"
	"github.com/mcpgate/mcpgate/internal/store"
)

//go:embed assets
var assets embed.FS

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Options are what the site needs. Listener, Watching, SameUser and Sessions are for the owner's site, Login for a team's.
type Options struct {
	// URL is where browsers reach the site, with a final slash. No other host or origin is served.
	URL       string
	Store     *store.Store
	Approvals *approval.Service
	Log       *slog.Logger
	Release   Release
	// Listener is new each time that the port is taken, where any program could have had it before.
	Listener string
	// Watching is called every second or so while a page is open.
	Watching func()
	// SameUser checks the sender of a link that was [SignIn.Exposed]. Without it such links are refused.
	SameUser func(*http.Request) bool
	// Sessions is behind the Sessions page, which only the owner gets.
	Sessions *sessions.Service
	// Login, if set, is the relative URL at which a visitor who is not signed in gets a [SignInLink].
	Login string
	// Configs loads those for which rules are suggested.
	Configs func(context.Context) ([]*config.Config, error)
	// Processes lists those that decide a visitor's calls, with their Servers if withTools is set.
	Processes func(ctx context.Context, viewer approval.Person, withTools bool) ([]running.Process, error)
}

type site struct {
	Options
	address *url.URL
	tokens  signer
	factors *factor.Service
	mux     *http.ServeMux
}

// New returns the site.
func New(ctx context.Context, o Options) (http.Handler, error) {
	address, err := url.Parse(o.URL)
	if err != nil {
		return nil, err
	}
	tokens, err := newSigner(ctx, o.Store, o.URL)
	if err != nil {
		return nil, err
	}
	s := &site{Options: o, address: address, tokens: tokens, factors: factor.New(o.Store), mux: http.NewServeMux()}
	s.route()
	return s, nil
}

func (s *site) route() {
	s.mux.HandleFunc("GET /{$}", serveAsset)
	s.mux.HandleFunc("GET /{file}", serveAsset)
	s.mux.Handle("POST /api/hello", public(s, s.hello))
	s.mux.Handle("GET /api/login", public(s, func(*http.Request, none) (string, error) { return s.Login, nil }))
	s.mux.Handle("POST /api/session", public(s, s.signIn))
	s.mux.Handle("POST /api/session/share", private(s, s.share))
	s.mux.Handle("POST /api/session/end", private(s, s.signOut))
	s.mux.Handle("GET /api/status", private(s, s.status))
	s.mux.Handle("GET /api/questions", private(s, s.questions))
	s.mux.Handle("GET /api/questions/{id}", private(s, s.question))
	s.mux.Handle("POST /api/questions/{id}", private(s, s.answer))
	s.mux.Handle("POST /api/away", private(s, s.setAway))
	s.mux.Handle("GET /api/drafts", private(s, s.drafts))
	s.mux.Handle("POST /api/drafts/{id}", private(s, s.settleDraft))
	s.mux.Handle("GET /api/changes", private(s, s.changes))
	s.mux.Handle("POST /api/changes/{id}", private(s, s.acceptChange))
	s.mux.Handle("GET /api/grants", private(s, s.grants))
	s.mux.Handle("POST /api/grants/{id}/revoke", private(s, s.revoke))
	s.mux.Handle("GET /api/sessions", ownersOnly(s, s.listSessions))
	s.mux.Handle("GET /api/sessions/{id}", ownersOnly(s, s.sessionChanges))
	s.mux.Handle("POST /api/sessions/{id}/diff", ownersOnly(s, s.diff))
	s.mux.Handle("POST /api/sessions/{id}/plan", ownersOnly(s, s.planUndo))
	s.mux.Handle("POST /api/sessions/{id}/undo", ownersOnly(s, s.undo))
	s.mux.Handle("GET /api/activity", private(s, s.activity))
	s.mux.Handle("GET /api/activity/{id}", private(s, s.record))
	s.mux.Handle("GET /api/suggestions", private(s, s.suggestions))
	s.mux.Handle("GET /api/tools", private(s, s.tools))
	s.mux.Handle("GET /api/factors", private(s, s.listFactors))
	s.mux.Handle("POST /api/factors/remove", private(s, s.removeFactor))
	s.mux.Handle("POST /api/totp/begin", private(s, s.beginTOTP))
	s.mux.Handle("POST /api/totp/finish", private(s, s.finishTOTP))
	s.mux.Handle("POST /api/passkey/begin", private(s, s.beginPasskey))
	s.mux.Handle("POST /api/passkey/finish", private(s, s.finishPasskey))
	s.mux.Handle("POST /api/passkey/challenge", private(s, s.challenge))
}

func lockDown(h http.Header) {
	h.Set("Content-Security-Policy", contentPolicy)
	h.Set("Cache-Control", "no-store")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	lockDown(w.Header())
	switch origin := r.Header.Get("Origin"); {
	case r.Host != s.address.Host:
		http.Error(w, "The console answers only at "+s.URL, http.StatusForbidden)
	case origin != s.origin() && (origin != "" || r.Method != http.MethodGet && r.Method != http.MethodHead):
		http.Error(w, "The console takes requests from its own pages only.", http.StatusForbidden)
	default:
		s.mux.ServeHTTP(w, r)
	}
}

func (s *site) origin() string {
	return s.address.Scheme + "://" + s.address.Host
}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(r.PathValue("file"), "index.html")
	content, err := fs.ReadFile(assets, "assets/"+name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	// Not mime.TypeByExtension: Windows's registry can call a script plain text.
	w.Header().Set("Content-Type", map[string]string{
		".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8",
		".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml",
	}[path.Ext(name)])
	_, _ = w.Write(content)
}
