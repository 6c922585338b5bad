package proxy

import (
	"context"
	"net/http"
	"strings"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/console"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

const consolePath = "/console"

// consoleURL is where a team's people sign in, or "".
func (s *settings) consoleURL() string {
	if s.OIDC == nil || s.OIDC.ClientID == "" {
		return ""
	}
	return s.PublicURL + consolePath + "/"
}

func (p *Proxy) serveConsole(w http.ResponseWriter, r *http.Request, s *settings) {
	if !strings.HasPrefix(r.URL.Path, consolePath+"/") {
		http.Redirect(w, r, s.consoleURL(), http.StatusSeeOther)
		return
	}
	site := s.site.Load()
	if site == nil {
		made, err := p.console.Handler(r.Context(), console.Team{URL: s.consoleURL(), Provider: s.checker.Provider, Tools: p.toolsOf})
		if err != nil {
			writeStatus(w, http.StatusServiceUnavailable, "the store is unavailable; try again later")
			return
		}
		site = &made
		s.site.Store(site)
	}
	if r.Method == http.MethodGet { // a page that watches moves on to another replica
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(p.draining, cancel)()
		r = r.WithContext(ctx)
	}
	http.StripPrefix(consolePath, *site).ServeHTTP(w, r)
}

// toolsOf lists, by server, the tools that a person's own client would get.
func (p *Proxy) toolsOf(ctx context.Context, person approval.Person) (servers [][]console.ToolRow, err error) {
	who := gate.Principal{Name: person.Name, Groups: person.Groups}
	_, err = p.directAs(ctx, who, "tools/list", nil, func(s *session, r *front.Request) {
		c := s.settled(true, listWait, r.Context)
		for _, src := range c.sources {
			servers = append(servers, p.consoleRows(c, src, who))
		}
		r.Reply(wire.Empty)
	})
	return servers, err
}
