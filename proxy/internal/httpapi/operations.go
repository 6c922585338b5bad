package httpapi

import (
	"context"
	"crypto/sha256"
	"net/http"
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/internal/compiled"
	"github.com/mcpgate/mcpgate/internal/identity"
	"github.com/mcpgate/mcpgate/proxy/internal/telemetry"
)

const (
	// pingWait bounds a look at the store, and pingFresh is how long its result stands: anybody may ask for one.
	pingWait  = 900 * time.Millisecond
	pingFresh = 250 * time.Millisecond
)

// ping is the last look at the store.
type ping struct {
	mu  sync.Mutex
	at  time.Time
	err error
}

func (a *API) storeAnswers() bool {
	a.ping.mu.Lock()
	defer a.ping.mu.Unlock()
	if time.Since(a.ping.at) > pingFresh {
		ctx, cancel := context.WithTimeout(a.Tasks.Context(), pingWait)
		defer cancel()
		a.ping.err = a.Store.Ping(ctx)
		a.ping.at = time.Now()
	}
	return a.ping.err == nil
}

// serveReadiness leaves the servers out: one that fails costs only its own tools.
func (a *API) serveReadiness(w http.ResponseWriter) {
	switch {
	case a.draining.Err() != nil:
		writeStatus(w, http.StatusServiceUnavailable, "shutting down")
	case !a.storeAnswers():
		writeStatus(w, http.StatusServiceUnavailable, "the store is unavailable")
	default:
		writeStatus(w, http.StatusOK, "ok")
	}
}

// mayReadMetrics answers a request that may not. They name every server and count
// everybody's calls, so no member of a team reads them by being one.
func (a *API) mayReadMetrics(w http.ResponseWriter, r *http.Request, cfg *compiled.Config) bool {
	if cfg.MetricsToken == "" && !cfg.Team {
		_, ok := a.authenticate(w, r, cfg)
		return ok
	}
	given := identity.Bearer(r.Header.Get("Authorization"))
	if given != "" && sha256.Sum256([]byte(given)) == sha256.Sum256([]byte(cfg.MetricsToken)) {
		return true
	}
	w.Header().Set("WWW-Authenticate", `Bearer realm="mcpgate metrics"`)
	writeStatus(w, http.StatusUnauthorized, "set metrics_token in the config, and send it as Authorization: Bearer TOKEN")
	return false
}

func (a *API) status() telemetry.Status {
	status := telemetry.Status{
		ServersUp: map[string]bool{}, StoreUp: a.storeAnswers(), Sessions: a.Sessions.Count(), RequestsRunning: a.front.Running(),
		Unauthorized: a.refusedTokens.Load(), WebhookFailures: a.Admitter.FailedWebhooks(),
	}
	running := a.Servers.Running()
	for i, server := range running.Config.Enabled {
		for _, in := range running.Pools[i].Instances() {
			ready := in.Ready()
			if ready {
				status.ServerInstances++
			}
			if !server.PerPrincipal {
				status.ServersUp[server.Name] = status.ServersUp[server.Name] || ready
			}
		}
	}
	return status
}
