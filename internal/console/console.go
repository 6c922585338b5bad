// Package console serves the web console on loopback, for all of one user's mcpgate processes. Whichever holds a
// lock in the state folder listens, and the others stand by to take over. The pages themselves are in [pages].
package console

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/background"
	"github.com/mcpgate/mcpgate/internal/console/pages"
	"github.com/mcpgate/mcpgate/internal/desktop"
	"github.com/mcpgate/mcpgate/internal/store"
)

const (
	// standbyInterval is how often a process that has called Notify checks whether it must take over.
	standbyInterval = 500 * time.Millisecond
	// findTimeout bounds the wait for a process that holds the lock to answer.
	findTimeout = 8 * time.Second
	// A burst of questions makes at most maxNotices notifications in noticeWindow.
	maxNotices, noticeWindow = 3, 15 * time.Second
)

// Options are what a Console needs. All are required, but for ConfigFiles.
type Options struct {
	StateDir  string
	Store     *store.Store
	Approvals *approval.Service
	Log       *slog.Logger
	Release   pages.Release
	// Secrets lists the config's values that a diff must not show.
	Secrets func() []string
	// ConfigFiles lists the user's configs, so that those which no process runs are shown too.
	ConfigFiles []string
}

// Console is one process's handle on the user's console. It is safe for concurrent use.
type Console struct {
	options            Options
	open               func(address string) error
	notify             func(title, text string) error
	tasks              *background.Group
	standby, attending sync.Once

	mu     sync.Mutex
	server *server // nil unless this process serves
}

// New returns a Console, which does nothing until it is used.
func New(o Options) *Console {
	return &Console{options: o, open: desktop.Open, notify: desktop.Notify, tasks: background.NewGroup()}
}

// Notify tells the person of q, without blocking: it makes sure that the console is served, sends one notification for
// each question, and opens the browser unless a page is watching. From then on this process takes over if the
// serving one exits.
func (c *Console) Notify(q approval.Question) {
	ctx := c.tasks.Context()
	c.Remind(q)
	c.tasks.Go(func() {
		if err := c.openPage(ctx, "", true); err != nil && ctx.Err() == nil {
			c.options.Log.Warn("cannot open the console; answer with `mcpgate approvals watch`", "error", err)
		}
	})
	c.standby.Do(func() { c.tasks.Go(c.standBy) })
}

// Open makes sure that the console is served, and opens a page of it in the browser, signed in. The page "" is the first.
func (c *Console) Open(ctx context.Context, page string) error {
	return c.openPage(ctx, page, false)
}

// Link makes sure that the console is served, and returns a link that signs in once. Show it to the person only.
func (c *Console) Link(ctx context.Context, page string) (string, error) {
	port, _, err := c.find(ctx, false)
	if err != nil {
		return "", err
	}
	return pages.SignInLink(ctx, c.options.Store, pages.SignIn{URL: urlOf(port), Person: approval.Owner(), Page: page})
}

// Serving reports whether this process is the one that listens.
func (c *Console) Serving() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.server != nil
}

// Close stops serving, so that another process can. Close the store after it.
func (c *Console) Close() {
	c.tasks.Stop()
	c.tasks.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.server != nil {
		c.server.stop()
		c.server = nil
	}
}

func (c *Console) openPage(ctx context.Context, page string, unlessWatched bool) error {
	port, needsPage, err := c.find(ctx, unlessWatched)
	if err != nil || unlessWatched && !needsPage {
		return err
	}
	link, err := pages.SignInLink(ctx, c.options.Store, pages.SignIn{URL: urlOf(port), Person: approval.Owner(), Page: page, Exposed: true})
	if err != nil {
		return err
	}
	return c.open(link)
}

// announce leaves the arguments out, as notifications show on locked screens and command lines.
func (c *Console) announce(ctx context.Context, q approval.Question) error {
	s := c.options.Store
	if first, err := s.Claim(ctx, "console notice "+q.ID, time.Now().Add(time.Hour)); err != nil || !first {
		return err
	}
	if _, err := s.Spend(ctx, store.Budget{Key: "console notices " + c.options.StateDir, Limit: maxNotices, Window: noticeWindow}, 1); err != nil {
		return err
	}
	return c.notify("mcpgate needs your answer", q.Title())
}

func (c *Console) standBy() {
	for ctx := c.tasks.Context(); !c.Serving() && background.Sleep(ctx, standbyInterval); {
		_ = c.serveIfFree(ctx) // the next Notify reports a lasting failure
	}
}

// find returns the console's port, whichever process serves it. With askPage it also says whether to open a page.
func (c *Console) find(ctx context.Context, askPage bool) (port int, needsPage bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, findTimeout)
	defer cancel()
	for {
		if err := c.serveIfFree(ctx); err != nil {
			return 0, false, err
		}
		if port, needsPage, err = shakeHands(ctx, c.options, askPage); err == nil {
			return port, needsPage, nil
		}
		if !background.Sleep(ctx, 100*time.Millisecond) {
			return 0, false, errors.Join(errUnanswered, err)
		}
	}
}

func (c *Console) serveIfFree(ctx context.Context) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.tasks.Context().Err(); err != nil || c.server != nil {
		return err
	}
	c.server, err = startServer(ctx, c.tasks.Context(), c.options)
	return err
}
