package front

import (
	"errors"
	"sync"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// maxBacklog is how far a client may fall behind before notifications to it are dropped.
const maxBacklog = 4 << 20

var errBacklog = errors.New("the client is not reading")

// outbox is a stream that never blocks its senders, which serve other clients
// too. One goroutine takes what they leave.
type outbox struct {
	wake chan struct{}

	mu      sync.Mutex
	lines   [][]byte
	backlog int
	last    []byte
	// code is that of the error in last, if it is one.
	code int64
	// nameless means that last has no id, so that it ends none of the client's requests.
	nameless    bool
	ended, gone bool
}

func newOutbox() *outbox { return &outbox{wake: make(chan struct{}, 1)} }

func (o *outbox) send(line []byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.gone || o.ended:
		return errGone
	case o.backlog > maxBacklog:
		return errBacklog
	}
	o.lines, o.backlog = append(o.lines, line), o.backlog+len(line)
	o.signal()
	return nil
}

func (o *outbox) reply(reply wire.Reply) {
	o.nameless = reply.ID == nil // read only once it has ended
	size := len(reply.ID) + len(reply.Result) + len(reply.Error) + 48
	o.finish(reply.Append(newLine(size)), (&wire.Error{Raw: reply.Error}).Code())
}

func (o *outbox) drop() { o.finish(nil, 0) }

func (o *outbox) finish(last []byte, code int64) {
	o.mu.Lock()
	o.last, o.code, o.ended = last, code, true
	o.mu.Unlock()
	o.signal()
}

func (o *outbox) signal() {
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

// take empties the outbox. Once it has ended, last is the reply, if there is one.
func (o *outbox) take() (lines [][]byte, last []byte, ended bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	lines, last = o.lines, o.last
	o.lines, o.backlog, o.last = nil, 0, nil
	return lines, last, o.ended
}

// abandon says that nobody will take anything more, and reports whether the
// reply was still to come.
func (o *outbox) abandon() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.gone, o.lines = true, nil
	return !o.ended
}

// largeLines recycles the copies of large replies, which would otherwise keep
// the garbage collector busy.
var largeLines sync.Pool

func newLine(size int) []byte {
	if size > copyLimit {
		if line, _ := largeLines.Get().(*[]byte); line != nil && cap(*line) >= size {
			return (*line)[:0]
		}
	}
	return make([]byte, 0, size)
}

func recycle(line []byte) {
	if cap(line) > copyLimit && cap(line) <= maxBacklog {
		large := line
		largeLines.Put(&large)
	}
}
