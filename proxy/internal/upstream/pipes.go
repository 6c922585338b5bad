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

// pipes is the stdio transport. A server that stops reading never blocks a
// caller: what it has not taken waits in a bounded queue.
type pipes struct {
	conn    *conn
	process *launch.Process
	stdin   *pipe.File

	mu       sync.Mutex
	queue    [][]byte
	queued   int
	draining bool
}

func startPipes(c *conn) (transport, error) {
	process, err := c.server.launch()
	if err != nil {
		return nil, err
	}
	p := &pipes{conn: c, process: process, stdin: pipe.Wrap(process.Stdin)}
	go p.read()
	return p, nil
}

func (p *pipes) read() {
	lines := wire.NewReader(pipe.Wrap(p.process.Stdout), p.conn.server.maxMessage)
	for {
		line, err := lines.Line()
		if err == nil {
			p.conn.receive(line, nil)
		} else if tooLarge := wire.AsTooLarge(err); tooLarge != nil {
			p.conn.unreadable(&tooLarge.Message, err)
		} else {
			break
		}
	}
	p.conn.server.drop(p.conn)
	select {
	case <-p.process.Done():
		p.conn.fail(p.process.Err())
	case <-time.After(exitWait):
		p.conn.fail(errors.New("the server closed its output"))
	}
}

func (p *pipes) request(_ *pending, line []byte) error { return p.write(line) }

func (p *pipes) post(_ context.Context, line []byte) error { return p.write(line) }

func (p *pipes) write(line []byte) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.draining {
		n, err := p.stdin.TryWrite(line)
		if err != nil {
			return p.broken(err)
		}
		if line = line[n:]; len(line) == 0 {
			return nil
		}
		p.draining = true
		go p.drain()
	} else if p.queued > p.conn.server.maxMessage {
		return fmt.Errorf("the server has not read the last %d bytes sent to it", p.queued)
	}
	p.queue, p.queued = append(p.queue, line), p.queued+len(line)
	return nil
}

func (p *pipes) drain() {
	for written := 0; ; {
		p.mu.Lock()
		p.queued -= written
		if p.draining = len(p.queue) > 0; !p.draining {
			p.mu.Unlock()
			return
		}
		line := p.queue[0]
		p.queue[0], p.queue = nil, p.queue[1:]
		p.mu.Unlock()
		if _, err := p.stdin.Write(line); err != nil {
			p.conn.server.log.Debug("write failed", "error", p.broken(err))
			return
		}
		written = len(line)
	}
}

var errInputClosed = errors.New("the server closed its input")

// broken ends a connection whose input has closed. The reader usually does so
// first, with the server's last words.
func (p *pipes) broken(err error) error {
	err = fmt.Errorf("%w: %w", errInputClosed, err)
	p.conn.server.drop(p.conn)
	time.AfterFunc(exitWait, func() { p.conn.fail(err) })
	return err
}

// unread reports whether the server has yet to read what it was sent.
func (p *pipes) unread() bool { return p.stdin.Unread() }

func (p *pipes) close() { p.process.Stop() }
