package store

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	// batchDelay leaves time for the write itself within the 100 ms that Append promises.
	batchDelay = 80 * time.Millisecond
	retryDelay = time.Second
	// writeTimeout lets a Begin wait for the batch under way and for its own, and frees it from a disk that hangs.
	writeTimeout = queryTimeout + time.Second
	// A backlog of either size is written at once, and no batch is much larger.
	batchRecords = 2048
	batchBytes   = 2 << 20
	backlogBytes = 16 << 20
)

// auditQueue gathers records into batches. Nothing runs while it is empty.
type auditQueue struct {
	// writeLock is held by whoever uses writer.
	writeLock chan struct{}
	writer    *auditWriter

	mu      sync.Mutex
	urgent  []*auditItem // each has a Begin waiting
	backlog []*auditItem
	// size counts the backlog and the part of it that is being written.
	size    int
	dropped int
	timer   *time.Timer
	// due is the delay that timer was last set to, or idle once it has fired.
	due             time.Duration
	failing, closed bool
}

const idle = time.Duration(1<<63 - 1)

func newAuditQueue(s *Store) *auditQueue {
	q := &auditQueue{writeLock: make(chan struct{}, 1), writer: newAuditWriter(s), due: idle}
	q.timer = time.AfterFunc(idle, q.writeDue)
	return q
}

// add reports whether there was room.
func (q *auditQueue) add(item *auditItem) (added bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
		return false
	case item.finishes == nil && q.size+item.size() > backlogBytes:
		q.dropped++
	default: // An outcome always has room: there is at most one for each call that had room.
		q.backlog = append(q.backlog, item)
		q.size, added = q.size+item.size(), true
	}
	q.schedule()
	return added
}

// schedule sets the timer for the next batch, unless it is set to something sooner. q.mu is held.
func (q *auditQueue) schedule() {
	delay := batchDelay
	switch {
	case q.closed || len(q.urgent)+len(q.backlog)+q.dropped == 0:
		return
	case len(q.urgent) > 0:
		delay = 0
	case q.failing:
		delay = retryDelay
	case len(q.backlog) >= batchRecords || q.size >= batchBytes:
		delay = 0
	}
	if delay < q.due {
		q.due = delay
		q.timer.Reset(delay)
	}
}

func (q *auditQueue) writeDue() {
	q.writeLock <- struct{}{}
	defer func() { <-q.writeLock }()
	_, _ = q.writeBatch(context.Background()) // Each Begin is told of a failure, and the rest is tried again.
}

// writeNow writes call in the next batch, with all others that are waiting by then.
func (q *auditQueue) writeNow(ctx context.Context, call *auditItem) error {
	q.mu.Lock()
	if q.closed {
		q.mu.Unlock()
		return ErrClosed
	}
	q.urgent = append(q.urgent, call)
	q.schedule()
	q.mu.Unlock()

	limit := time.NewTimer(writeTimeout)
	defer limit.Stop()
	select {
	case err := <-call.written:
		return err
	case <-limit.C:
		return q.writer.store.timeoutError()
	case <-ctx.Done():
		return classify(ctx.Err())
	}
}

// withdraw takes back a call whose Begin has failed, unless the writer has it already.
func (q *auditQueue) withdraw(call *auditItem) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.urgent = slices.DeleteFunc(q.urgent, func(other *auditItem) bool { return other == call })
}

// writeBatch writes what is urgent and the start of the backlog, and says how much of the backlog that was. q.writeLock is held.
func (q *auditQueue) writeBatch(ctx context.Context) (int, error) {
	urgent, batch := q.take()
	if len(urgent)+len(batch) == 0 {
		return 0, nil
	}
	err := q.writer.write(ctx, slices.Concat(batch, urgent))

	q.mu.Lock()
	defer q.mu.Unlock()
	for _, call := range urgent {
		call.written <- err
	}
	q.failing = err != nil
	if q.failing {
		q.backlog = slices.Concat(batch, q.backlog)
	} else {
		for _, item := range batch {
			q.size -= item.size()
		}
	}
	q.schedule()
	return len(batch), err
}

func (q *auditQueue) take() (urgent, batch []*auditItem) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.due = idle
	if q.dropped > 0 && (!q.failing || len(q.backlog) == 0) {
		gap := newCallItem(&Record{Server: "mcpgate", Outcome: OutcomeDropped,
			Reason: fmt.Sprintf("%d records were dropped because the store could not take them", q.dropped)})
		q.backlog, q.size, q.dropped = append(q.backlog, gap), q.size+gap.size(), 0
	}
	n := 0
	for size := 0; n < min(len(q.backlog), batchRecords) && size < batchBytes; n++ {
		size += q.backlog[n].size()
	}
	urgent, batch = q.urgent, slices.Clone(q.backlog[:n])
	q.urgent, q.backlog = nil, slices.Delete(q.backlog, 0, n)
	return urgent, batch
}

func (q *auditQueue) flush(ctx context.Context) error {
	select {
	case q.writeLock <- struct{}{}:
		defer func() { <-q.writeLock }()
	case <-ctx.Done():
		return classify(ctx.Err())
	}
	q.mu.Lock()
	left := len(q.backlog) + min(q.dropped, 1)
	q.mu.Unlock()
	for {
		n, err := q.writeBatch(ctx)
		if left -= n; err != nil || n == 0 || left <= 0 {
			return err
		}
	}
}

func (q *auditQueue) close() error {
	q.mu.Lock()
	q.closed = true
	q.timer.Stop()
	q.mu.Unlock()

	err := q.flush(context.Background())
	q.mu.Lock()
	defer q.mu.Unlock()
	lost := len(q.backlog) + q.dropped
	q.backlog, q.dropped = nil, 0
	if err != nil {
		return fmt.Errorf("%d audit records were not written: %w", lost, err)
	}
	return nil
}
