package front

import (
	"errors"
	"net/http"
	"sync"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// maxBacklog is how far a client may fall behind before notifications to it are dropped.
const maxBacklog = 4 << 20

var errBacklog = errors.New("the client is not reading")

// queue is a stream that never blocks its senders, which serve other clients
// too. One goroutine takes what they leave.
type queue struct {
	wake chan struct{}
	// modern means that an error's code decides the HTTP status.
	modern bool

	mu          sync.Mutex
	lines       [][]byte
	backlog     int
	last        []byte
	status      int // of a response that holds only last
	ended, gone bool
}

func newQueue(modern bool) *queue { return &queue{wake: make(chan struct{}, 1), modern: modern} }

func (q *queue) send(line []byte) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.gone || q.ended:
		return errGone
	case q.backlog > maxBacklog:
		return errBacklog
	}
	q.lines, q.backlog = append(q.lines, line), q.backlog+len(line)
	q.signal()
	return nil
}

func (q *queue) reply(reply wire.Reply) {
	status := http.StatusOK
	if reply.ID == nil {
		status = http.StatusBadRequest // such a reply ends none of the client's requests
	} else if q.modern {
		status = statusOf((&wire.Error{Raw: reply.Error}).Code(), status)
	}
	size := len(reply.ID) + len(reply.Result) + len(reply.Error) + 48
	q.finish(reply.Append(newLine(size)), status)
}

func (q *queue) drop() { q.finish(nil, 0) }

func (q *queue) finish(last []byte, status int) {
	q.mu.Lock()
	q.last, q.status, q.ended = last, status, true
	q.mu.Unlock()
	q.signal()
}

func (q *queue) signal() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// take empties the queue. Once it has ended, last is the reply, if there is one.
func (q *queue) take() (lines [][]byte, last []byte, ended bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	lines, last = q.lines, q.last
	q.lines, q.backlog, q.last = nil, 0, nil
	return lines, last, q.ended
}

// abandon says that nobody will take anything more, and reports whether the
// reply was still to come.
func (q *queue) abandon() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.gone, q.lines = true, nil
	return !q.ended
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
