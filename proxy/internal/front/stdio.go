package front

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/pipe"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// drainTime is how long requests may still finish after the input has ended.
	drainTime = 1500 * time.Millisecond
	// copyLimit is the largest reply that is copied so as to be one write.
	copyLimit = 32 << 10
)

// ServeStdio serves one client until in ends, out breaks or ctx ends. It does not
// wait for a read of in that cannot be interrupted.
func ServeStdio(ctx context.Context, in io.Reader, out io.Writer, principal gate.Principal, o Options) error {
	if f, ok := in.(*os.File); ok {
		file, undo := pipe.Reopen(f)
		defer undo()
		in = file
	}
	if f, ok := out.(*os.File); ok {
		file, undo := pipe.Reopen(f)
		defer undo()
		out = file
	}
	f := &stdio{lines: wire.NewReader(in, o.MaxMessage), out: out, ended: make(chan error, 2)}
	f.session = newSession(o, principal, f, true)
	defer f.session.close()
	go f.read()
	select {
	case <-ctx.Done():
		return nil
	case err := <-f.ended:
		if !errors.Is(err, io.EOF) {
			return err
		}
		f.session.drain(ctx)
		return nil
	}
}

// drain lets a client that wrote its requests and closed its end read the
// replies. It can answer no question now.
func (s *Session) drain(ctx context.Context) {
	s.end()
	for deadline := time.Now().Add(drainTime); s.running() > 0 && ctx.Err() == nil && time.Now().Before(deadline); {
		time.Sleep(2 * time.Millisecond)
	}
}

// stdio is the front on a pair of pipes, and the stream of all its requests.
type stdio struct {
	session *Session
	lines   *wire.Reader
	ended   chan error

	mu     sync.Mutex
	out    io.Writer
	buf    []byte
	broken bool
}

// read handles each request itself, since most never block and passing one to
// another goroutine costs more than handling it. A request that must wait keeps
// this goroutine and leaves the reading to a new one.
func (f *stdio) read() {
	s, handOff := f.session, func() { go f.read() }
	var m wire.Message // one allocation serves all
	for {
		line, err := f.lines.Line()
		if tooLarge := wire.AsTooLarge(err); tooLarge != nil {
			s.reject(&tooLarge.Message, err, f)
			continue
		} else if err != nil {
			f.ended <- err
			return
		}
		line = bytes.TrimPrefix(line, byteOrderMark)
		m, err = wire.Parse(bytes.Clone(line))
		switch {
		case err == nil:
			if r, isNew := s.receive(&m, f); isNew && r.serve(handOff) {
				return
			}
		case isBatch(&m, err):
			s.receiveBatch(m.Raw, f, func(line []byte) { _ = f.send(line) }) // send reports a broken output
		case len(bytes.TrimSpace(line)) > 0:
			s.reject(&m, err, f)
		}
	}
}

// byteOrderMark starts the output of some Windows runtimes.
var byteOrderMark = []byte("\xef\xbb\xbf")

func (f *stdio) send(line []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.write(line); f.broken {
		return errGone
	}
	return nil
}

// reply blocks while the client is not reading, which holds back only its own servers.
func (f *stdio) reply(reply wire.Reply) {
	f.mu.Lock()
	defer f.mu.Unlock()
	head, body := reply.Head(f.buf[:0])
	if len(body) > copyLimit {
		f.write(head)
		f.write(body)
		head, body = head[:0], nil
	}
	f.buf = append(append(head, body...), wire.ReplyEnd...)
	f.write(f.buf)
}

func (f *stdio) drop() {}

func (f *stdio) write(data []byte) {
	if f.broken || len(data) == 0 {
		return
	}
	if _, err := f.out.Write(data); err != nil {
		f.broken = true
		f.ended <- err
	}
}
