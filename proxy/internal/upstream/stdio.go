package upstream

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/internal/pipe"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/launch"
)

// exitWait is how long a server that has closed a pipe gets to exit, which tells why.
const exitWait = time.Second

// stdio is the transport to a child process. A server that stops reading never blocks a
// caller: what it has not taken waits in a bounded queue.
type stdio struct {
	conn    *conn
	process *launch.Process
	stdin   *pipe.File

	mu       sync.Mutex
	queue    [][]byte
	queued   int
	draining bool
}

func startStdio(c *conn) (transport, error) {
	process, err := c.server.launch()
	if err != nil {
		return nil, err
	}
	t := &stdio{conn: c, process: process, stdin: pipe.Wrap(process.Stdin)}
	go t.read()
	return t, nil
}

func (t *stdio) read() {
	lines := wire.NewReader(pipe.Wrap(t.process.Stdout), t.conn.server.maxMessage)
	for {
		line, err := lines.Line()
		if err == nil {
			t.conn.receive(line, nil)
		} else if tooLarge := wire.AsTooLarge(err); tooLarge != nil {
			t.conn.unreadable(&tooLarge.Message, err)
		} else {
			break
		}
	}
	t.conn.server.drop(t.conn)
	select {
	case <-t.process.Done():
		t.conn.fail(t.process.Err())
	case <-time.After(exitWait):
		t.conn.fail(errors.New("the server closed its output"))
	}
}

func (t *stdio) request(_ *pending, line []byte) error { return t.post(t.conn.ctx, line) }

func (t *stdio) post(_ context.Context, line []byte) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.draining {
		n, err := t.stdin.TryWrite(line)
		if err != nil {
			return t.broken(err)
		}
		if line = line[n:]; len(line) == 0 {
			return nil
		}
		t.draining = true
		go t.drain()
	} else if t.queued > t.conn.server.maxMessage {
		return fmt.Errorf("the server has not read the last %d bytes sent to it", t.queued)
	}
	t.queue, t.queued = append(t.queue, line), t.queued+len(line)
	return nil
}

func (t *stdio) drain() {
	for written := 0; ; {
		t.mu.Lock()
		t.queued -= written
		if t.draining = len(t.queue) > 0; !t.draining {
			t.mu.Unlock()
			return
		}
		line := t.queue[0]
		t.queue[0], t.queue = nil, t.queue[1:]
		t.mu.Unlock()
		if _, err := t.stdin.Write(line); err != nil {
			t.conn.server.log.Debug("write failed", "error", t.broken(err))
			return
		}
		written = len(line)
	}
}

var errInputClosed = errors.New("the server closed its input")

// broken ends a connection whose input has closed. The reader usually does so
// first, with the server's last output.
func (t *stdio) broken(err error) error {
	err = fmt.Errorf("%w: %w", errInputClosed, err)
	t.conn.server.drop(t.conn)
	time.AfterFunc(exitWait, func() { t.conn.fail(err) })
	return err
}

func (t *stdio) close() { t.process.Stop() }
