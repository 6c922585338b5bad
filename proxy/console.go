package proxy

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/admit"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/clients"
	"github.com/mcpgate/mcpgate/internal/console"
	"github.com/mcpgate/mcpgate/internal/machine"
	"github.com/mcpgate/mcpgate/internal/running"
	"github.com/mcpgate/mcpgate/proxy/internal/views"
)

func (p *Proxy) newConsole() *console.Console {
	return console.New(console.Options{
		StateDir: p.servers.Config().StateDir, Store: p.store, Approvals: p.approvals, Log: p.masker.Log,
		Secrets: func() []string { return machine.Secrets(p.servers.Config().Config) },
		Release: p.releaseFromConsole,
	})
}

// releaseFromConsole releases a draft under the config that made it, if that is
// installed beside ours: all of a user's clients share the console that one of them serves.
func (p *Proxy) releaseFromConsole(ctx context.Context, id string, yes approval.Answer) (json.RawMessage, error) {
	draft, err := p.approvals.Draft(ctx, yes.By, id)
	if err != nil {
		return nil, err
	}
	if own := p.servers.Config(); own.Client != "" && draft.Config != own.Path && filepath.Dir(draft.Config) == filepath.Dir(own.Path) {
		cfg, err := config.Load(draft.Config)
		if err == nil {
			err = clients.Restrict(cfg, draft.ClientFolder)
		}
		if err == nil {
			p, err = New(ctx, cfg, p.options)
		}
		if err != nil {
			return nil, err
		}
		defer func() { _ = p.Close() }() // the outcome is what the person needs to hear
	}
	return p.releaseDraft(ctx, id, yes)
}

// notifiesHere reports whether to turn to the person at this machine. A team's people are not
// at it, and a process that makes one call would take the console's page down with it.
func (p *Proxy) notifiesHere() bool {
	return !p.servers.Config().Team && p.serving.Load()
}

// notify opens the console on this machine.
func (p *Proxy) notify(q approval.Question) {
	if p.notifiesHere() {
		p.console.Notify(q)
	}
}

// remind tells the person at this machine of a question that has gone unanswered.
func (p *Proxy) remind(q approval.Question) {
	if p.notifiesHere() {
		p.console.Remind(q)
	}
}

// attendConsole keeps the mode and the tools of a proxy that has a front on the owner's console.
func (p *Proxy) attendConsole() {
	viewer, folder := p.views.NewViewer(admit.Local, true), sync.OnceValues(os.Getwd)
	p.console.Attend(!p.servers.Config().Team, func() running.Process {
		cwd, _ := folder() // it only names the process
		return running.ProcessOf(p.servers.Config().Config, cwd)
	}, func(ctx context.Context) ([]running.Server, error) {
		return p.describeTools(ctx, viewer.Now(), admit.Local)
	})
}

// toolsOf lists the servers and tools that a person's own client would get.
func (p *Proxy) toolsOf(ctx context.Context, person approval.Person) ([]running.Server, error) {
	s := p.NewSession(gate.Principal{Name: person.Name, Groups: person.Groups})
	defer s.Close()
	view, err := s.direct.View(ctx, true)
	if err != nil {
		return nil, err
	}
	return p.describeTools(ctx, view, s.principal)
}

func (p *Proxy) describeTools(ctx context.Context, view *views.View, who gate.Principal) ([]running.Server, error) {
	sources := make([]*catalog.Source, len(view.Sources))
	for i, src := range view.Sources {
		sources[i] = src.Source
	}
	servers, err := view.Catalog.Describe(ctx, p.approvals, who, sources, p.masker.Text)
	for i := range servers {
		if view.Sources[i].Instance.Failure() != nil {
			servers[i].Problem = "it is not running, so its tools cannot be called"
		}
	}
	return servers, err
}
