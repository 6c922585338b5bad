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
	a := &openPages{marker: filepath.Join(stateDir, "console.watched")}
	if os.Remove(a.marker) == nil {
		a.expected = time.Now().Add(reconnectTime)
	}
	return a
}

// join counts a page until it leaves. Once serving has ended the marker is kept for the next process, as the pages stay open.
func (a *openPages) join(serving context.Context) (leave func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.watching++
	a.opened = time.Time{}
	_ = os.WriteFile(a.marker, nil, 0o600) // without it, a tab too many may open
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.watching--; a.watching == 0 && serving.Err() == nil {
			_ = os.Remove(a.marker)
		}
	}
}

// needsPage is true for one caller, who must then open the browser.
func (a *openPages) needsPage(ctx context.Context) bool {
	if !background.Sleep(ctx, time.Until(a.expected)) {
		return false
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.watching > 0 || time.Since(a.opened) < reopenTime {
		return false
	}
	a.opened = time.Now()
	return true
}
