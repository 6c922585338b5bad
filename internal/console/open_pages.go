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
	// reconnectTime is how long a page that watched the last serving process gets to find this one.
	reconnectTime = 2 * time.Second
	// reopenTime is how long a browser that was opened, and has not shown up, is left alone.
	reopenTime = 2 * time.Minute
)

// openPages knows whether a page is watching, and so whether to open one.
type openPages struct {
	// marker is a file that exists while a page watches, and outlives the process.
	marker string
	// expected is until when a page may be on its way back.
	expected time.Time

	mu       sync.Mutex
	watching int
	opened   time.Time
}

func newOpenPages(stateDir string) *openPages {
	p := &openPages{marker: filepath.Join(stateDir, "console.watched")}
	if os.Remove(p.marker) == nil {
		p.expected = time.Now().Add(reconnectTime)
	}
	return p
}

// join counts a page until it leaves. Once serving has ended the marker is kept for the next process, as the pages stay open.
func (p *openPages) join(serving context.Context) (leave func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.watching++
	p.opened = time.Time{}
	_ = os.WriteFile(p.marker, nil, 0o600) // without it, a tab too many may open
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.watching--; p.watching == 0 && serving.Err() == nil {
			_ = os.Remove(p.marker)
		}
	}
}

// needsPage is true for one caller, who must then open the browser.
func (p *openPages) needsPage(ctx context.Context) bool {
	if !background.Sleep(ctx, time.Until(p.expected)) {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.watching > 0 || time.Since(p.opened) < reopenTime {
		return false
	}
	p.opened = time.Now()
	return true
}
