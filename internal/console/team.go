package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/console/pages"
	"github.com/mcpgate/mcpgate/internal/identity"
	"github.com/mcpgate/mcpgate/internal/running"
	"github.com/mcpgate/mcpgate/internal/store"
)

// Team is the console of people who sign in at an OIDC provider. None of them has the owner's rights.
type Team struct {
	// URL is where browsers reach the console, with a final slash.
	URL      string
	Provider *identity.Provider
	Config   *config.Config
	// Tools lists the servers that a person sees.
	Tools func(context.Context, approval.Person) ([]running.Server, error)
}

type teamSite struct {
	Team
	options Options
}

// Handler serves a team's console, for paths from which that of its URL has been stripped. It listens nowhere, and
// any process on the same store can take any request.
func (c *Console) Handler(ctx context.Context, team Team) (http.Handler, error) {
	o := c.options
	site, err := pages.New(ctx, pages.Options{
		URL: team.URL, Store: o.Store, Approvals: o.Approvals, Log: o.Log, Release: o.Release, Processes: team.processes, Login: "login",
		Configs: func(context.Context) ([]*config.Config, error) { return []*config.Config{team.Config}, nil },
	})
	if err != nil {
		return nil, err
	}
	s, mux := teamSite{team, o}, http.NewServeMux()
	mux.Handle("/", site)
	mux.Handle("GET /login", s.step(s.login))
	mux.Handle("GET /callback", s.step(s.callback))
	return mux, nil
}

// processes has only this replica, and nothing of where it runs.
func (t Team) processes(ctx context.Context, viewer approval.Person, withTools bool) (_ []running.Process, err error) {
	replica := running.Process{Mode: cmp.Or(t.Config.Gate.Mode, gate.Enforce)}
	if withTools {
		replica.Servers, err = t.Tools(ctx, viewer)
	}
	return []running.Process{replica}, err
}

// SignInFailed ends a sign-in on a page with the way back. It keeps the cause to itself, as that may quote the provider.
func SignInFailed(w http.ResponseWriter, cause error) {
	switch {
	case errors.Is(cause, identity.ErrOtherSignIn):
		pages.SignInFailed(w, http.StatusForbidden, "This sign-in took too long, has been used, or was not started in this browser.")
	case errors.Is(cause, identity.ErrSignInRefused):
		pages.SignInFailed(w, http.StatusForbidden, "The sign-in was cancelled, or your identity provider refused it.")
	case errors.Is(cause, store.ErrUnavailable), errors.Is(cause, identity.ErrUnavailable):
		pages.SignInFailed(w, http.StatusServiceUnavailable, "The identity provider or the store cannot be reached. Try again in a moment.")
	default:
		pages.SignInFailed(w, http.StatusForbidden, "The sign-in failed. If it fails again, tell whoever runs mcpgate: its log says why.")
	}
}

func (s teamSite) step(do func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Referrer-Policy", "no-referrer")
		if err := do(w, r); err != nil {
			s.options.Log.Warn("a sign-in to the console failed", "error", err)
			SignInFailed(w, err)
		}
	}
}

func (s teamSite) login(w http.ResponseWriter, r *http.Request) error {
	return s.Provider.BeginSignIn(w, r, s.URL+"callback", r.URL.Query().Has("again"))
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
