package front

import (
	"errors"
	"sync"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// maxBatch bounds the messages in one batch.
const maxBatch = 1000

// batch gathers the replies to an array of messages, which revision 2025-03-26
// allows. It is the stream of each of them.
type batch struct {
	stream
	finish func(line []byte) // gets nil if no message had a reply

	mu       sync.Mutex
	open     int
	requests []*Request
	replies  []wire.JSON
}

func isBatch(m *wire.Message, err error) bool {
	return errors.Is(err, wire.ErrNotRPC) && m.Raw.Kind() == '['
}

// receiveBatch handles each message of an array in a goroutine of its own.
func (s *Session) receiveBatch(array wire.JSON, out stream, finish func(line []byte)) []*Request {
	var elements []wire.JSON
	for element := range array.Elements() {
		if elements = append(elements, element); len(elements) > maxBatch {
			break
		}
	}
	if len(elements) == 0 || len(elements) > maxBatch {
		out.reply(wire.Reply{Error: wire.Errorf(wire.CodeInvalidRequest, "a batch holds from 1 to %d messages", maxBatch).Raw})
		return nil
	}
	b := &batch{stream: out, finish: finish, open: len(elements)}
	for _, element := range elements {
		m, err := wire.Parse(element)
		if err != nil {
			s.reject(&m, err, b)
		} else if r, isNew := s.receive(&m, b); isNew {
			b.mu.Lock()
			b.requests = append(b.requests, r)
			b.mu.Unlock()
			go s.handler.Handle(r)
		}
	}
	return b.requests
}

func (b *batch) reply(reply wire.Reply) {
	line := reply.Append(nil)
	b.done(line[:len(line)-1])
}

func (b *batch) drop() { b.done(nil) }

func (b *batch) done(reply wire.JSON) {
	b.mu.Lock()
	if reply != nil {
		b.replies = append(b.replies, reply)
	}
	b.open--
	last, requests, replies := b.open == 0, b.requests, b.replies
	b.mu.Unlock()
	switch {
	case !last:
	case len(replies) == 0:
		b.finish(nil)
	default:
		for _, line := range finalReplies(requests) {
			replies = append(replies, line[:len(line)-1])
		}
		b.finish(append(wire.Array(replies...), '\n'))
	}
}
