package proxy

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval/place"
	"github.com/mcpgate/mcpgate/internal/machine"
)

// reloadDrain is how long calls may finish on a server that a reload stops.
const reloadDrain = 2 * time.Second

// settings is one load of the config, compiled. It never changes: a reload swaps
// in a whole new one.
type settings struct {
	*config.Config
	callers
	gate     *gate.Gate
	backends []*backend
	// site is a team's console, made at the first visit.
	site atomic.Pointer[http.Handler]
}

// backend is one enabled server of the config.
type backend struct {
	config.Server
	digest string
	facts  gate.Server
	// pool outlives the backend if a reload leaves the server's launch alone.
	pool *pool
}

// Reload puts cfg in force. Only servers that are launched differently restart.
// After an error the config in force stays.
func (p *Proxy) Reload(cfg *config.Config) error {
	cfg, err := cfg.Resolve()
	if err != nil {
		return err
	}
	p.reloading.Lock()
	defer p.reloading.Unlock()
	old := p.settings.Load()
	switch {
	case p.ctx.Err() != nil:
		return errors.New("the proxy is closed")
	case cfg.Store != old.Store || cfg.StateDir != old.StateDir || cfg.MaxMessage != old.MaxMessage || cfg.TLS != old.TLS:
		return errors.New("a change of store, max_message or tls needs a restart of mcpgate")
	}
	next, err := p.newSettings(cfg, old)
	if err != nil {
		return err
	}
	p.apply(next)
	p.revoke(old, next)
	return nil
}

func (p *Proxy) newSettings(cfg *config.Config, old *settings) (*settings, error) {
	compiled, err := gate.New(cfg.Gate, machine.Host(cfg))
	if err != nil {
		return nil, err
	}
	p.masker.AddProtected(machine.KeptSecrets(cfg)...)
	p.masker.Add(machine.Secrets(cfg)...)
	next := &settings{Config: cfg, callers: newCallers(cfg, old), gate: compiled}
	for _, server := range cfg.Servers {
		if server.Problem != nil {
			p.log.Warn("server is off", "server", server.Name, "error", server.Problem)
		}
		if server.Disabled {
			continue
		}
		digest := server.Digest()
		server.Cwd = cmp.Or(server.Cwd, p.options.folder)
		b := &backend{Server: server, digest: digest, facts: machine.Server(server)}
		p.coverFolders(b.facts)
		if same := old.backend(server.Name); same != nil && same.InProcess == server.InProcess && reflect.DeepEqual(launchOf(same.Server), launchOf(server)) {
			b.pool = same.pool
		} else {
			b.pool = &pool{proxy: p, server: server, digest: b.digest, origin: place.Origin(cfg), instances: map[lane]*instance{}}
		}
		next.backends = append(next.backends, b)
	}
	return next, nil
}

func (s *settings) backend(name string) *backend {
	if s != nil {
		if i := slices.IndexFunc(s.backends, func(b *backend) bool { return b.Name == name }); i >= 0 {
			return s.backends[i]
		}
	}
	return nil
}

// launchOf leaves out the settings that can change under a running server.
func launchOf(s config.Server) config.Server {
	s.Prefix, s.NoPrefix, s.Trust, s.RiskDefault, s.Scope, s.Secrets = "", false, false, 0, nil, nil
	s.Timeout, s.MaxResult, s.Tools, s.OnlyTools, s.Access = 0, 0, nil, nil, nil
	return s
}

// apply swaps settings. A server's new process starts once its old one is gone,
// since both may want the same port or lock.
func (p *Proxy) apply(next *settings) {
	old := p.settings.Load()
	if old != nil {
		for _, b := range old.backends {
			successor := next.backend(b.Name)
			if successor != nil && successor.pool == b.pool {
				continue
			}
			gone := make(chan struct{})
			if successor != nil {
				successor.pool.after, successor.pool.lastSeen = gone, b.pool.anyListing()
			}
			p.spawn(func() {
				defer close(gone)
				ctx, cancel := context.WithTimeout(p.ctx, reloadDrain)
				defer cancel()
				b.pool.close(ctx)
			})
		}
	}
	p.settings.Store(next)
	for _, b := range next.backends {
		if !b.PerPrincipal {
			b.pool.instance(lane{modern: true})
		}
	}
	p.invalidate()
	if old != nil && !slices.EqualFunc(old.backends, next.backends, func(a, b *backend) bool { return a.pool == b.pool && a.Prefix == b.Prefix }) {
		p.spawn(func() {
			p.announceOther(nil, "prompts")
			p.announceOther(nil, "resources")
			for _, s := range p.openSessions() {
				p.spawn(s.moveWatches)
			}
		})
	}
}
