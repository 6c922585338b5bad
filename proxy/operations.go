package proxy

import (
	"context"
	"crypto/sha256"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/internal/identity"
	"github.com/mcpgate/mcpgate/proxy/internal/telemetry"
)

const (
	// pingWait bounds a look at the store, and pingFresh is how long its result stands: anybody may ask for one.
	pingWait  = 900 * time.Millisecond
	pingFresh = 250 * time.Millisecond
)

// operations is what those who run the HTTP front see of it and do to it.
type operations struct {
	// draining ends when Drain begins.
	draining   context.Context
	beginDrain context.CancelFunc

	telemetry *telemetry.Telemetry
	// metrics is nil until there is an HTTP front.
	metrics atomic.Pointer[http.Handler]

	refusedTokens, failedWebhooks atomic.Uint64
	// providerWarned is the minute in which the provider's failure was last logged.
	providerWarned atomic.Int64
	announcing     atomic.Int32

	pinging sync.Mutex
	pinged  time.Time
	pingErr error
}

// Drain winds the HTTP front down for good. /readyz fails and new requests get
// status 503. Calls that wait for a person return as pending, and their questions
// stay open. Once the running calls have finished, or ctx or the config's drain
// time has ended, sessions and their streams are closed. Call [Proxy.Close] after it.
func (p *Proxy) Drain(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, p.settings.Load().Drain)
	defer cancel()
	p.beginDrain()
	if left := p.http.Drain(ctx); left > 0 {
		p.log.Warn("requests were still running when the time to drain ran out; they are cancelled", "requests", left)
	}
}

func writeStatus(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, text+"\n") // the client has gone
}

// serveReadiness leaves the servers out: one that fails costs only its own tools.
func (p *Proxy) serveReadiness(w http.ResponseWriter) {
	switch {
	case p.draining.Err() != nil || p.ctx.Err() != nil:
		writeStatus(w, http.StatusServiceUnavailable, "shutting down")
	case !p.storeAnswers():
		writeStatus(w, http.StatusServiceUnavailable, "the store is unavailable")
	default:
		writeStatus(w, http.StatusOK, "ok")
	}
}

func (p *Proxy) storeAnswers() bool {
	p.pinging.Lock()
	defer p.pinging.Unlock()
	if time.Since(p.pinged) > pingFresh {
		ctx, cancel := context.WithTimeout(p.ctx, pingWait)
		defer cancel()
		p.pingErr = p.store.Ping(ctx)
		p.pinged = time.Now()
	}
	return p.pingErr == nil
}

// mayReadMetrics answers a request that may not. They name every server and count
// everybody's calls, so no member of a team reads them by being one.
func (p *Proxy) mayReadMetrics(w http.ResponseWriter, r *http.Request, s *settings) bool {
	if s.MetricsToken == "" && !s.team {
		_, ok := p.admit(w, r, s)
		return ok
	}
	given := identity.Bearer(r.Header.Get("Authorization"))
	if given != "" && sha256.Sum256([]byte(given)) == sha256.Sum256([]byte(s.MetricsToken)) {
		return true
	}
	w.Header().Set("WWW-Authenticate", `Bearer realm="mcpgate metrics"`)
	writeStatus(w, http.StatusUnauthorized, "set metrics_token in the config, and send it as Authorization: Bearer TOKEN")
	return false
}

func (p *Proxy) serveMetrics(w http.ResponseWriter, r *http.Request, s *settings) {
	if p.mayReadMetrics(w, r, s) {
		(*p.metrics.Load()).ServeHTTP(w, r)
	}
}

func (p *Proxy) status() telemetry.Status {
	status := telemetry.Status{
		ServersUp: map[string]bool{}, StoreUp: p.storeAnswers(), Sessions: len(p.openSessions()), RequestsRunning: p.http.Running(),
		Unauthorized: p.refusedTokens.Load(), WebhookFailures: p.failedWebhooks.Load(),
	}
	for _, b := range p.settings.Load().backends {
		for _, in := range b.pool.all() {
			ready := in.ready() != nil
			if ready {
				status.ServerInstances++
			}
			if !b.PerPrincipal {
				status.ServersUp[b.Name] = status.ServersUp[b.Name] || ready
			}
		}
	}
	return status
}
