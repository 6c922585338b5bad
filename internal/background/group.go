// Package background runs the goroutines that a shutdown must wait for.
package background

import (
	"context"
	"sync"
	"time"
)

// A Group is a set of tasks with one end. It is safe for concurrent use.
type Group struct {
	ctx  context.Context
	stop context.CancelFunc

	mu     sync.Mutex
	closed bool
	tasks  sync.WaitGroup
}

// NewGroup returns a Group with no tasks.
func NewGroup() *Group {
	ctx, stop := context.WithCancel(context.Background())
	return &Group{ctx: ctx, stop: stop}
}

// Context ends at [Group.Stop].
func (g *Group) Context() context.Context { return g.ctx }

// Stop tells the tasks to end. New ones can still start, to clean up.
func (g *Group) Stop() { g.stop() }

// Enter counts the caller as a task until it calls [Group.Leave]. It reports false
// once [Group.Wait] has been called.
func (g *Group) Enter() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.closed {
		g.tasks.Add(1)
	}
	return !g.closed
}

// Leave undoes a successful [Group.Enter].
func (g *Group) Leave() { g.tasks.Done() }

// Go runs a task, unless [Group.Wait] has been called.
func (g *Group) Go(task func()) {
	if g.Enter() {
		go func() {
			defer g.Leave()
			task()
		}()
	}
}

// Wait refuses new tasks, and returns when the others have ended.
func (g *Group) Wait() {
	g.mu.Lock()
	g.closed = true
	g.mu.Unlock()
	g.tasks.Wait()
}

// Sleep reports whether d passed before ctx ended.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
