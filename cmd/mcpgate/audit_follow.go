package main

import (
	"context"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/internal/background"
	"github.com/mcpgate/mcpgate/internal/store"
)

const (
	followPoll = 200 * time.Millisecond
	// followHold is how long a running call may be waited for before it is printed as unknown.
	followHold = 10 * time.Second
)

// followAudit prints the latest records and then new ones, until it is interrupted.
func followAudit(ctx context.Context, s *store.Store, filter store.Filter, out *auditPrinter) error {
	head, err := s.Head(ctx)
	if err != nil {
		return err
	}
	f := auditFollower{store: s, filter: filter, out: out, cursor: head.ID, listed: map[int64]bool{}}
	filter.Before = head.ID + 1
	err = s.Each(ctx, filter, f.begin)
	for err == nil {
		if err = f.catchUp(ctx); err == nil && !background.Sleep(ctx, followPoll) {
			break
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// auditFollower holds running calls back for a while, so that most are printed once, with their outcome.
type auditFollower struct {
	store  *store.Store
	filter store.Filter
	out    *auditPrinter
	cursor int64
	held   []heldCall
	// listed has the ended calls of the first listing; an outcome may have come just after the cursor was read.
	listed map[int64]bool
}

type heldCall struct {
	store.Entry
	until time.Time
}

func (f *auditFollower) begin(e store.Entry) error {
	if e.Open && time.Since(e.Time) < followHold {
		return f.take(e)
	}
	if !e.Open {
		f.listed[e.ID] = true
	}
	return f.out.print(e)
}

func (f *auditFollower) take(e store.Entry) error {
	f.held = slices.DeleteFunc(f.held, func(h heldCall) bool { return h.ID == e.ID })
	switch {
	case e.Open:
		f.held = append(f.held, heldCall{e, time.Now().Add(followHold)})
	case !f.listed[e.ID]:
		return f.out.print(e)
	}
	return nil
}

func (f *auditFollower) catchUp(ctx context.Context) error {
	for {
		changed, next, err := f.store.Changes(ctx, f.filter, f.cursor)
		if err != nil {
			return err
		}
		for _, e := range changed {
			if err := f.take(e); err != nil {
				return err
			}
		}
		if next == f.cursor {
			break
		}
		f.cursor = next
	}
	for ; len(f.held) > 0 && time.Now().After(f.held[0].until); f.held = f.held[1:] {
		if err := f.release(ctx, f.held[0].ID); err != nil {
			return err
		}
	}
	return f.out.flush()
}

// release prints a held call if it is still open. One that has ended may just have left the filter.
func (f *auditFollower) release(ctx context.Context, id int64) error {
	return f.store.Each(ctx, store.Filter{After: id - 1, Before: id + 1}, func(e store.Entry) error {
		if !e.Open {
			return nil
		}
		return f.out.print(e)
	})
}
