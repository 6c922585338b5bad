// Package admit is the one way in which a call is let through: it decides, asks a
// person, makes a checkpoint, spends budgets and records, and takes the outcome afterwards. It never runs
// a call, and knows nothing of MCP, transports or servers' processes.
//
// Start reading at [Call.Admit].
package admit

import (
	"context"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/background"
	"github.com/mcpgate/mcpgate/internal/budget"
	"github.com/mcpgate/mcpgate/internal/checkpoint"
	"github.com/mcpgate/mcpgate/internal/compiled"
	"github.com/mcpgate/mcpgate/internal/history"
	"github.com/mcpgate/mcpgate/internal/masking"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/syncmap"
)

// storeWait bounds a wait in line for the store, which bounds each use itself, and a Recorder.
const storeWait = 4 * time.Second

// Options are what an Admitter needs. The last four may be nil.
type Options struct {
	// Config returns the config in force.
	Config      func() *compiled.Config
	Store       *store.Store
	Approvals   *approval.Service
	Checkpoints *checkpoint.Store
	Masker      *masking.Masker
	Tasks       *background.Group

	// Approver is asked in place of any client, on behalf of a person.
	Approver func(context.Context, approval.Question, approval.Person) (approval.Answer, error)
	// Recorder gets each record as well as the store. The records of one call have one id.
	Recorder func(ctx context.Context, id string, r store.Record) error
	// Notify draws a person to a question that no client can show, and Remind tells them of one that has
	// gone unanswered. Neither may block.
	Notify, Remind func(approval.Question)
}

// An Admitter opens sessions. It is safe for concurrent use.
type Admitter struct{ common }

// common is what all sessions share.
type common struct {
	options   Options
	ledger    *budget.Ledger
	histories *history.Keeper
	// sharedSessions holds the sessions that other replicas serve too.
	sharedSessions syncmap.Set[*Session]
	// unscanned holds the sessions whose last scan is still to come.
	unscanned syncmap.Set[*Session]
	webhooks  webhooks

	draining context.Context
	drain    context.CancelFunc
}

// New returns an Admitter. Close it once its tasks have ended.
func New(o Options) *Admitter {
	a := &Admitter{common{options: o, ledger: budget.New(o.Store), histories: history.NewKeeper(o.Store)}}
	a.draining, a.drain = context.WithCancel(context.Background())
	if o.Store.Replicated() {
		o.Tasks.Go(a.keepSharedSessions)
	}
	return a
}

// Drain makes the calls that wait for a person return as pending, now and from now on.
// Their questions stay open.
func (a *Admitter) Drain() { a.drain() }

// Close makes the last scans, and waits until what has been spent is in the store. The servers must have stopped.
func (a *Admitter) Close() {
	for _, s := range a.unscanned.All() {
		s.lastScan()
	}
	a.ledger.Close()
}

// queueContext bounds a wait in line for the store. If that has stalled, the call may have waited already.
func (a *common) queueContext(ctx context.Context) (context.Context, context.CancelFunc) {
	if a.options.Store.Stalled() {
		return context.WithTimeout(ctx, storeWait/2)
	}
	return context.WithTimeout(ctx, storeWait)
}
