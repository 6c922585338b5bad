package proxy

import (
	"context"
	"net/http"
	"strings"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/console"
	"github.com/mcpgate/mcpgate/internal/front"
	"github.com/mcpgate/mcpgate/internal/wire"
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
func (p *Proxy) toolsOf(ctx context.Context, person approval.Person) (servers [][]console.Tool, err error) {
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

// forTeam rewords advice that names commands, which a team's people cannot run.
func (s *settings) forTeam(no *refusal) *refusal {
	if !s.team {
		return no
	}
	where := "by whoever runs mcpgate"
	if s.consoleURL() != "" {
		where = "by a person at " + s.consoleURL()
	}
	reworded := *no
	switch {
	case no.stillOpen:
		reworded.next = "Do not work around it. It can still be approved " + where + "; exactly the same call will then run."
	case no.byClient:
		reworded.next = "Do not work around it; ask the user how to go on. If no prompt was shown, whoever runs mcpgate can set approval.via to [console]."
	case no.status == gate.Pending:
		reworded.next = "Unless the client shows a prompt, it is answered " + where + "; tell the user. Then make exactly the same call again to collect the answer."
	case no.status == gate.Drafted:
		reworded.next = "Do not make the call again. It is released or discarded " + where + "."
	case no.status == gate.Quarantined:
		reworded.next = "Tell the user that whoever runs mcpgate has to review the change."
	}
	return &reworded
}

func (s *settings) howToEnrol() string {
	switch {
	case s.consoleURL() != "":
		return "Ask the user to add one under Security at " + s.consoleURL() + ", then make the call again."
	case s.team:
		return "Tell the user that this needs the console, for which the config must have oidc.client_id."
	}
	return "Ask the user to run `mcpgate enroll`, then make the call again."
}
