package console

import (
	"context"
	"net/http"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/console/pages"
	"github.com/mcpgate/mcpgate/internal/identity"
)

// Team is the console of people who sign in at an OIDC provider. None of them has the owner's rights.
type Team struct {
	// URL is where browsers reach the console, with a final slash.
	URL      string
	Provider *identity.Provider
	// Tools lists, by server, the tools that a person sees.
	Tools func(context.Context, approval.Person) ([][]ToolRow, error)
}

type teamSite struct {
	Team
	options Options
}

// Handler serves a team's console, for paths from which that of its URL has been stripped. It listens nowhere, and
// any process on the same store can take any request.
func (c *Console) Handler(ctx context.Context, team Team) (http.Handler, error) {
	o := c.options
	site, err := pages.New(ctx, pages.Options{URL: team.URL, Store: o.Store, Approvals: o.Approvals, Log: o.Log, Release: o.Release, Tools: team.Tools, Login: "login"})
	if err != nil {
		return nil, err
	}
	s, mux := teamSite{team, o}, http.NewServeMux()
	mux.Handle("/", site)
	mux.Handle("GET /login", s.step(s.login))
	mux.Handle("GET /callback", s.step(s.callback))
	return mux, nil
}

// step keeps the cause of a failure to the log, as it may quote the provider's answer.
func (s teamSite) step(do func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Referrer-Policy", "no-referrer")
		if err := do(w, r); err != nil {
			s.options.Log.Warn("a sign-in to the console failed", "error", err)
			http.Error(w, "The sign-in failed; mcpgate's log says why. Start again at "+s.URL, http.StatusForbidden)
		}
	}
}

func (s teamSite) login(w http.ResponseWriter, r *http.Request) error {
	return s.Provider.BeginSignIn(w, r, s.URL+"callback")
}

func (s teamSite) callback(w http.ResponseWriter, r *http.Request) error {
	who, err := s.Provider.FinishSignIn(w, r, s.URL+"callback")
	if err != nil {
		return err
	}
	link, err := pages.SignInLink(r.Context(), s.options.Store, pages.SignIn{URL: s.URL, Person: approval.Person{Name: who.Name, Groups: who.Groups}})
	if err == nil {
		http.Redirect(w, r, link, http.StatusSeeOther)
	}
	return err
}
