package approval

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/internal/background"
)

const (
	pollInterval = 125 * time.Millisecond
	// anyQuestion, in place of an id, listens for every change to the set of open questions.
	anyQuestion = ""
)

// A poller learns of answers given in other processes. It runs one query each interval however many listen, and
// only while any does. A listener may be woken without cause.
type poller struct {
	read func(context.Context) (open []string, err error)
	log  *slog.Logger

	mu        sync.Mutex
	listeners map[*listener]struct{}
	stop      context.CancelFunc
}

type listener struct {
	id     string
	signal chan struct{}
	polled bool // a poll has finished since it began to listen
}

// listen signals when the question with this id may have ceased to be open.
func (p *poller) listen(id string) (signal <-chan struct{}, stop func()) {
	l := &listener{id: id, signal: make(chan struct{}, 1)}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.listeners) == 0 {
		ctx, cancel := context.WithCancel(context.Background())
		p.listeners, p.stop = map[*listener]struct{}{}, cancel
		go p.run(ctx)
	}
	p.listeners[l] = struct{}{}
	return l.signal, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if delete(p.listeners, l); len(p.listeners) == 0 {
			p.stop()
		}
	}
}

// wake tells of a change that this process made to a question.
func (p *poller) wake(id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := range p.listeners {
		if l.id == id || l.id == anyQuestion {
			l.polled = false // the question may come and go between two polls
			l.wake()
		}
	}
}

func (p *poller) run(ctx context.Context) {
	var (
		last             []string
		changed, failing bool
	)
	for background.Sleep(ctx, pollInterval) {
		open, err := p.read(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			p.log.Warn("cannot look for answers; still trying", "error", err)
		}
		if failing = err != nil; failing {
			continue
		}
		slices.Sort(open)
		changed, last = !slices.Equal(open, last), open
		p.announce(open, changed)
	}
}

func (p *poller) announce(open []string, changed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := range p.listeners {
		_, stillOpen := slices.BinarySearch(open, l.id)
		if l.id == anyQuestion && (changed || !l.polled) || l.id != anyQuestion && !stillOpen {
			l.wake()
		}
		l.polled = true
	}
}

func (l *listener) wake() {
	select {
	case l.signal <- struct{}{}:
	default:
	}
}
