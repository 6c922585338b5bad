package admit

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/history"
	"github.com/mcpgate/mcpgate/internal/store"
)

const (
	// renewEvery is how often the store hears that a session is in use.
	renewEvery = time.Minute
	// retryEvery is how soon the store gets the history that it has missed.
	retryEvery = 500 * time.Millisecond
	// readWait is how long a store that does not answer can hold a read up.
	readWait = 2 * time.Second
)

// sharedSession ties this replica's part of a session to the store's, which all
// replicas join. Its history only grows, so they need no agreement on order.
type sharedSession struct {
	session *Session
	// turn is held while saving.
	turn  chan struct{}
	saved atomic.Pointer[savedSession] // nil until joined
	// used means that a request has come since the last renewal, and stalled that
	// the last write ran out of time.
	used, stalled atomic.Bool
}

// savedSession is what the store is known to hold.
type savedSession struct {
	id      string
	renewed time.Time
	history *gate.History
}

// lasts lets the store's session outlive every replica's part of it.
func (sh *sharedSession) lasts() time.Duration { return sh.session.about.IdleLimit + 5*renewEvery }

// touch joins at the first request.
func (sh *sharedSession) touch(wait Waiter) {
	if !sh.joined() {
		sh.trySave(wait)
	}
	sh.used.Store(true)
}

func (sh *sharedSession) joined() bool {
	saved := sh.saved.Load()
	return saved != nil && time.Since(saved.renewed) < sh.lasts()-renewEvery
}

// current reports whether the store has all that this replica knows.
func (sh *sharedSession) current() bool {
	return sh.joined() && sh.saved.Load().history == sh.session.history.Now()
}

// trySave is save for a read, which goes on without the store.
func (sh *sharedSession) trySave(wait Waiter) {
	if sh.current() || sh.stalled.Load() || sh.session.options.Store.Stalled() {
		return
	}
	wait.Detach()
	ctx, cancel := context.WithTimeout(context.Background(), readWait) // a client that hangs up must not stall the session
	defer cancel()
	if sh.write(ctx, false) != nil && ctx.Err() != nil { // keepSharedSessions tries again
		sh.stalled.Store(true)
	}
}

// save returns nil once the session is joined and its history is in the store.
func (sh *sharedSession) save(ctx context.Context) error {
	if sh.current() {
		return nil
	}
	ctx, cancel := sh.session.queueContext(ctx)
	defer cancel()
	return sh.write(ctx, false)
}

func (sh *sharedSession) write(ctx context.Context, renew bool) error {
	select {
	case sh.turn <- struct{}{}:
		defer func() { <-sh.turn }()
	case <-ctx.Done():
		return fmt.Errorf("save the session: %w: %w", store.ErrUnavailable, ctx.Err())
	}
	if renew || !sh.joined() {
		if err := sh.join(ctx); err != nil {
			return err
		}
	}
	saved, now := *sh.saved.Load(), sh.session.history.Now()
	if news := history.Since(saved.history, now); len(news) > 0 {
		if err := sh.session.options.Store.AddFacts(ctx, saved.id, news); err != nil {
			return err
		}
	}
	saved.history = now
	sh.saved.Store(&saved)
	sh.stalled.Store(false)
	return nil
}

// join needs the turn. If the store's session has expired under us, the next gets all our history.
func (sh *sharedSession) join(ctx context.Context) (err error) {
	who, next := sh.session.about.Principal, savedSession{renewed: time.Now(), history: &gate.History{}}
	caller := fmt.Sprintf("%q %q", who.Name, slices.Sorted(slices.Values(who.Groups)))
	if next.id, err = sh.session.options.Store.JoinSession(ctx, caller, sh.lasts()); err != nil {
		return err
	}
	if last := sh.saved.Load(); last != nil && last.id == next.id {
		next.history = last.history
	}
	sh.saved.Store(&next)
	return nil
}

// keep renews a session that is in use, and saves what the store has missed.
func (sh *sharedSession) keep(ctx context.Context) error {
	saved := sh.saved.Load()
	renew := saved != nil && time.Since(saved.renewed) > renewEvery && (sh.used.Swap(false) || sh.session.about.Busy())
	if !renew && sh.current() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, readWait)
	defer cancel()
	err := sh.write(ctx, renew)
	if err != nil && renew {
		sh.used.Store(true)
	}
	return err
}

// leave ends this replica's part. The session goes on until it is idle on all.
func (sh *sharedSession) leave() {
	if s, err := sh.session, sh.save(context.Background()); err != nil {
		s.options.Masker.Log.Warn("other replicas may not know all that a session has read", "principal", s.about.Principal.Name, "error", err)
	}
}

// keepSharedSessions runs until the tasks are stopped.
func (a *common) keepSharedSessions() {
	ctx := a.options.Tasks.Context()
	for retry, sweep := time.Tick(retryEvery), time.Tick(renewEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-retry:
			for _, s := range a.sharedSessions.All() {
				if s.shared.keep(ctx) != nil {
					break // the store is down for the rest too
				}
			}
		case <-sweep:
			if err := a.options.Store.SweepSessions(ctx); err != nil {
				a.options.Masker.Log.Debug("idle sessions were not swept; nobody can use them", "error", err)
			}
		}
	}
}

// RevokeShared drops the grants of revoked principals' shared sessions, which
// would otherwise pass to the next holder of a key's name.
func (a *Admitter) RevokeShared(revoked func(gate.Principal) bool) {
	for _, s := range a.sharedSessions.All() {
		if !revoked(s.about.Principal) {
			continue
		}
		if err := a.options.Approvals.EndSession(context.Background(), s.id()); err != nil {
			a.options.Masker.Log.Warn("a revoked caller's session grants were not dropped; see `mcpgate grants`", "principal", s.about.Principal.Name, "error", err)
		}
	}
}
