package proxy

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/budget"
	"github.com/mcpgate/mcpgate/internal/history"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

const (
	// renewEvery is how often the store hears that a session is in use.
	renewEvery = time.Minute
	// sharedLasts lets the store's session outlive every replica's part of it.
	sharedLasts = front.IdleLimit + 5*renewEvery
	// retryEvery is how soon the store gets the history that it has missed.
	retryEvery = 500 * time.Millisecond
	// readWait is how long a store that does not answer can hold a read up.
	readWait = 2 * time.Second
)

// sharedSession ties this replica's part of a session to the store's, which all
// replicas join. Its history only grows, so they need no agreement on order.
type sharedSession struct {
	session *session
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

func newSharedSession(s *session) *sharedSession {
	return &sharedSession{session: s, turn: make(chan struct{}, 1)}
}

// id names the session in grants, budgets and records. Until the store has
// answered, a shared session has this replica's name for it.
func (s *session) id() string {
	if s.shared != nil {
		if saved := s.shared.saved.Load(); saved != nil {
			return saved.id
		}
	}
	return s.front.ID
}

func (s *session) caller() budget.Caller {
	return budget.Caller{Session: s.id(), Principal: s.front.Principal.Name, Shared: s.shared != nil}
}

// enter counts a request as use of the session, and joins at the first. A nil sharedSession is fine.
func (sh *sharedSession) enter(r *front.Request) {
	if sh == nil {
		return
	}
	if !sh.joined() {
		sh.trySave(r)
	}
	sh.used.Store(true)
}

func (sh *sharedSession) joined() bool {
	saved := sh.saved.Load()
	return saved != nil && time.Since(saved.renewed) < sharedLasts-renewEvery
}

// current reports whether the store has all that this replica knows.
func (sh *sharedSession) current() bool {
	return sh.joined() && sh.saved.Load().history == sh.session.history.Load()
}

// trySave is save for a read, which goes on without the store. A nil sharedSession is fine.
func (sh *sharedSession) trySave(r *front.Request) {
	if sh == nil || sh.current() || sh.stalled.Load() || sh.session.proxy.store.Stalled() {
		return
	}
	r.Detach()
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
	ctx, cancel := sh.session.proxy.queueContext(ctx)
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
	saved, now := *sh.saved.Load(), sh.session.history.Load()
	if news := history.Since(saved.history, now); len(news) > 0 {
		if err := sh.session.proxy.store.AddFacts(ctx, saved.id, news); err != nil {
			return err
		}
	}
	saved.history = now
	sh.saved.Store(&saved)
	sh.stalled.Store(false)
	return nil
}

// join needs the turn. If the store's session has expired under us, the next gets all our history.
func (sh *sharedSession) join(ctx context.Context) error {
	who, next := sh.session.front.Principal, savedSession{renewed: time.Now(), history: &gate.History{}}
	caller := fmt.Sprintf("%q %q", who.Name, slices.Sorted(slices.Values(who.Groups)))
	var err error
	if next.id, err = sh.session.proxy.store.JoinSession(ctx, caller, sharedLasts); err != nil {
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
	renew := saved != nil && time.Since(saved.renewed) > renewEvery && (sh.used.Swap(false) || sh.session.front.Busy())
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
	if err := sh.save(context.Background()); err != nil {
		sh.session.proxy.log.Warn("other replicas may not know all that a session has read", "principal", sh.session.front.Principal.Name, "error", err)
	}
}

// keepSharedSessions runs until the proxy closes.
func (p *Proxy) keepSharedSessions() {
	for retry, sweep := time.Tick(retryEvery), time.Tick(renewEvery); ; {
		select {
		case <-p.ctx.Done():
			return
		case <-retry:
			for _, s := range p.openSessions() {
				if s.shared != nil && s.shared.keep(p.ctx) != nil {
					break // the store is down for the rest too
				}
			}
		case <-sweep:
			if err := p.store.SweepSessions(p.ctx); err != nil {
				p.log.Debug("idle sessions were not swept; nobody can use them", "error", err)
			}
		}
	}
}

// revokeSharedGrants keeps the next holder of a key's name from its session's grants.
func (p *Proxy) revokeSharedGrants(revoked func(gate.Principal) bool) {
	for _, s := range p.openSessions() {
		if s.shared == nil || !revoked(s.front.Principal) {
			continue
		}
		if err := p.desk.EndSession(context.Background(), s.id()); err != nil {
			p.log.Warn("a revoked caller's session grants were not dropped; see `mcpgate grants`", "principal", s.front.Principal.Name, "error", err)
		}
	}
}
