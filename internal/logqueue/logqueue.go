// Package logqueue keeps a log that nobody reads from stopping the program.
package logqueue

import (
	"io"
	"sync"
	"time"
)

// maxQueued is the most bytes that wait to be written.
const maxQueued = 1 << 20

// Writer takes a line in each Write, and never blocks. It has a goroutine only
// while lines wait.
type Writer struct {
	out       io.Writer
	onDropped func(lines int)

	mu      sync.Mutex
	queued  []byte
	dropped int
	// emptied is closed when the queue has been written. It is nil while nothing is.
	emptied chan struct{}
}

// New returns a Writer to out. Once out takes lines again, onDropped is told how
// many were lost, and may itself write.
func New(out io.Writer, onDropped func(lines int)) *Writer {
	return &Writer{out: out, onDropped: onDropped}
}

// Write queues a line, or drops it if the queue is full.
func (w *Writer) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.queued) >= maxQueued {
		w.dropped++
		return len(line), nil
	}
	w.queued = append(w.queued, line...)
	if w.emptied == nil {
		w.emptied = make(chan struct{})
		go w.drain()
	}
	return len(line), nil
}

func (w *Writer) drain() {
	for lines, dropped := w.take(); lines != nil; lines, dropped = w.take() {
		if dropped > 0 {
			w.onDropped(dropped) // now, as the queue has room
		}
		_, _ = w.out.Write(lines) // there is nowhere else to say so
	}
}

func (w *Writer) take() (lines []byte, dropped int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	lines, dropped = w.queued, w.dropped
	w.queued, w.dropped = nil, 0
	if lines == nil {
		close(w.emptied)
		w.emptied = nil
	}
	return lines, dropped
}

// Flush waits until the queue has been written, or for limit.
func (w *Writer) Flush(limit time.Duration) {
	w.mu.Lock()
	emptied := w.emptied
	w.mu.Unlock()
	if emptied != nil {
		select {
		case <-emptied:
		case <-time.After(limit):
		}
	}
}
