package store

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

// Ref names a call that has begun. The zero Ref names none.
type Ref struct {
	call *auditItem
	id   int64
}

// ID is the [Entry.ID] of a call that Begin has written, and otherwise 0.
func (r Ref) ID() int64 { return r.id }

// auditItem is a call, or a call's outcome, on its way to the database.
type auditItem struct {
	// row.seq is 0 until it is known to be written, to db. Once queued, both belong to the writer.
	row     auditRow
	db      *database
	kind    callKind
	details callDetails
	origin  *Origin
	failure string
	// finishes is the call whose outcome this is.
	finishes *auditItem
	// unless is a failed Begin of the same call. If that was written after all, this is not.
	unless *auditItem
	// written tells Begin how its write went.
	written chan error
	// finished is set once an outcome is queued.
	finished atomic.Bool
}

func newCallItem(r *Record) *auditItem {
	q := &auditItem{
		kind:    callKind{r.Principal, r.Server, r.Tool, r.Class, r.Level, r.Decision, cmp.Or(r.Outcome, OutcomeUnknown)},
		details: callDetails{r.Session, r.Rule, r.Reason, r.Approver, string(r.Facts)},
		origin:  r.Origin,
		row:     auditRow{time: micros(r.Time), duration: r.Duration.Microseconds()},
	}
	if q.row.time == 0 {
		q.row.time = time.Now().UnixMicro()
	}
	if q.kind.size()+q.details.size()-len(r.Facts) > maxText {
		q.kind, q.details = q.kind.clipped(), q.details.clipped()
	}
	if r.Error != "" {
		q.failure = clip(r.Error)
	}
	q.row.arguments, q.row.cutFrom = keepArguments(r.Arguments)
	return q
}

func newOutcomeItem(call *auditItem, outcome, failure string, duration time.Duration) *auditItem {
	outcome, failure = clip(cmp.Or(outcome, OutcomeUnknown)), clip(failure)
	return &auditItem{finishes: call, kind: callKind{outcome: outcome}, failure: failure, row: auditRow{
		time:      time.Now().UnixMicro(),
		duration:  duration.Microseconds(),
		arguments: outcomeNote(outcome, failure),
	}}
}

func (q *auditItem) size() int {
	const overhead = 320
	return overhead + len(q.row.arguments) + q.kind.size() + q.details.size() + len(q.failure)
}

// Begin records a call that is about to be forwarded, and returns once the
// record is on disk. Its outcome is unknown until Finish is called.
//
// After an error (see ErrFull and ErrUnavailable) the call must not run. The
// record may yet be written, so the caller must give the Ref to Refuse.
func (s *Store) Begin(ctx context.Context, r Record) (Ref, error) {
	r.Outcome, r.Duration, r.Error = OutcomeUnknown, 0, ""
	call := newCallItem(&r)
	call.row.link, call.written = linkOpen, make(chan error, 1)
	if err := ctx.Err(); err != nil {
		return Ref{}, err
	}
	if err := s.audit.writeNow(ctx, call); err != nil {
		s.audit.withdraw(call)
		return Ref{call: call}, fmt.Errorf("record the call: %w", err)
	}
	return Ref{call, call.row.seq}, nil
}

// Reopen returns the Ref of a session's call that another process began, or the zero Ref if that awaits no outcome.
func (s *Store) Reopen(ctx context.Context, session string, id int64) (Ref, error) {
	db := s.db.Load()
	found, err := s.Entries(ctx, id)
	if len(found) == 0 || !found[0].Open || found[0].Session != session {
		return Ref{}, err
	}
	call := newCallItem(&found[0].Record)
	call.row.seq, call.row.link, call.db = id, linkOpen, db
	return Ref{call, id}, nil
}

// Refuse is Append for a call whose Begin failed. Whether or not that was
// written, the call gets one record, with r's outcome.
func (s *Store) Refuse(ref Ref, r Record) {
	refusal := newCallItem(&r)
	refusal.unless = ref.call
	if s.audit.add(refusal) {
		s.Finish(ref, r.Outcome, r.Duration)
	}
}

// Finish gives a call its outcome; only the first counts. It is written as Append's records are.
func (s *Store) Finish(ref Ref, outcome string, duration time.Duration) {
	s.Fail(ref, outcome, duration, "")
}

// Fail is Finish with a [Record.Error].
func (s *Store) Fail(ref Ref, outcome string, duration time.Duration, failure string) {
	if ref.call == nil || ref.call.finished.Swap(true) {
		return
	}
	s.audit.add(newOutcomeItem(ref.call, outcome, failure, duration))
}

// Append records a call that has ended. It copies r and returns at once; the
// write follows within 100 ms. While the store is down up to 16 MiB of records
// wait for it. Any more are counted, and the count is recorded in their place.
func (s *Store) Append(r Record) {
	s.audit.add(newCallItem(&r))
}

// Flush returns once the records that were queued before it are written.
func (s *Store) Flush(ctx context.Context) error {
	return s.audit.flush(ctx)
}
