package console

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/internal/background"
)

const (
	// watchedFile tells the next process that a page was open when the last one ended.
	watchedFile = "console.watched"
	// watchedFor is how long after its last request a page may still be open.
	watchedFor = 15 * time.Second
	// reconnectTime is how long such a page gets to show that it is.
	reconnectTime = 3 * time.Second
	// reopenTime is how long a browser that was opened, and has not shown up, is left alone.
	reopenTime = 2 * time.Minute
)

// pageLeftOpen reports whether a page has used a console that may since have ended.
func pageLeftOpen(stateDir string) bool {
	_, err := os.Stat(filepath.Join(stateDir, watchedFile))
	return err == nil
}

// openPages knows whether a page is open, and so whether to open one.
type openPages struct {
	marker string

	mu sync.Mutex
	// A page may be open until expected. requests counts theirs.
	expected, opened time.Time
	requests         int
}

func newOpenPages(stateDir string) *openPages {
	p := &openPages{marker: filepath.Join(stateDir, watchedFile)}
	if os.Remove(p.marker) == nil { // the last process's page may be on its way here
		p.expected = time.Now().Add(watchedFor)
	}
	return p
}

// seen notes a request of an open page.
func (p *openPages) seen() {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	p.requests++
	p.expected, p.opened = now.Add(watchedFor), time.Time{}
	if p.requests == 1 {
		_ = os.WriteFile(p.marker, nil, 0o600) // without it, a tab too many may open
	}
}

// handOver leaves the marker only if a page is still open.
func (p *openPages) handOver() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.requests == 0 || time.Now().After(p.expected) {
		_ = os.Remove(p.marker)
	}
}

// needsPage is true for one caller, who must then open the browser.
func (p *openPages) needsPage(ctx context.Context) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	before := p.requests
	for deadline := time.Now().Add(min(reconnectTime, time.Until(p.expected))); p.requests == before && time.Now().Before(deadline); {
		p.mu.Unlock()
		waited := background.Sleep(ctx, 100*time.Millisecond)
		p.mu.Lock()
		if !waited {
			return false
		}
	}
	if p.requests != before || time.Since(p.opened) < reopenTime {
		return false
	}
	p.opened = time.Now()
	return true
}
