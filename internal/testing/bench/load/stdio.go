package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/mcpgate/mcpgate/internal/wire"
)

var errClosed = errors.New("connection unusable")

type stdioTransport struct {
	w       io.Writer // a pipe, whose writes do not interleave
	pending sync.Map  // id -> chan *message
	done    chan struct{}
	err     error // set before done is closed
}

func newStdioTransport(w io.Writer, r io.Reader) *stdioTransport {
	t := &stdioTransport{w: w, done: make(chan struct{})}
	go func() {
		t.err = fmt.Errorf("%w: %w", errClosed, t.dispatch(r))
		close(t.done)
	}()
	return t
}

// dispatch routes replies until the stream ends or breaks the protocol.
func (t *stdioTransport) dispatch(r io.Reader) error {
	lines := wire.NewReader(r, maxMessage)
	for {
		line, err := lines.Line()
		if err != nil {
			return err
		}
		m, err := decode(line)
		if err != nil {
			return err
		}
		if m.Method != "" {
			continue
		}
		reply, ok := t.pending.LoadAndDelete(string(m.ID))
		if !ok {
			return fmt.Errorf("reply with unexpected id %s", m.ID)
		}
		reply.(chan *message) <- m
	}
}

func (t *stdioTransport) send(ctx context.Context, id string, body []byte) (*message, error) {
	reply := make(chan *message, 1)
	if id != "" {
		t.pending.Store(id, reply)
	}
	if _, err := t.w.Write(append(body, '\n')); err != nil {
		return nil, fmt.Errorf("%w: %w", errClosed, err)
	}
	if id == "" {
		return nil, nil
	}
	select {
	case m := <-reply:
		return m, nil
	case <-t.done:
		return nil, t.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
