package front

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// keepAlive is how often a quiet stream gets a comment, so that nothing on
	// the way takes it for dead.
	keepAlive = 15 * time.Second
	// writeWait is how long a client may take to accept one write.
	writeWait = time.Minute
)

var jsonType = []string{"application/json"}

// respond answers a POST: with plain JSON if the reply is all there is, and
// otherwise with an event stream.
func respond(w http.ResponseWriter, req *http.Request, out *queue, requests ...*Request) {
	events := eventWriter{w: w}
	last, err := events.pump(req, out, nil)
	switch {
	case err != nil:
	case events.started && last != nil:
		err = events.write(last)
	case last != nil:
		writeJSON(w, out.status, last)
	case len(requests) > 0:
		err = events.write(finalReplies(requests)...)
	case !events.started:
		w.WriteHeader(http.StatusAccepted)
	}
	recycle(last)
	if err != nil && out.abandon() {
		for _, r := range requests {
			r.disconnect()
		}
	}
}

// finalReplies are the replies to requests that the end of their session cut short,
// for which a client would otherwise go on waiting. Those that it cancelled get none.
func finalReplies(requests []*Request) (lines [][]byte) {
	for _, r := range requests {
		reply := wire.Reply{ID: r.ID()}
		switch {
		case r.Session.ctx.Err() == nil || !r.is(cutOff):
			continue
		case r.Method == "subscriptions/listen":
			reply.Result = modernResult(r.Method, wire.Empty.WithMeta(wire.MetaSubscription, reply.ID))
		default:
			reply.Error = wire.Errorf(wire.CodeInternal,
				"mcpgate: outcome unknown. The session ended before the request did. Check its effect before you repeat it.").Raw
		}
		lines = append(lines, reply.Append(nil))
	}
	return lines
}

// statusOf is the HTTP status that the modern era gives an error code.
func statusOf(code int64, otherwise int) int {
	switch code {
	case wire.CodeMethodNotFound:
		return http.StatusNotFound
	case wire.CodeHeaderMismatch, wire.CodeMissingCapability, wire.CodeUnsupportedVersion:
		return http.StatusBadRequest
	}
	return otherwise
}

func writeJSON(w http.ResponseWriter, status int, line []byte) {
	w.Header()["Content-Type"] = jsonType
	if len(line) > 1<<10 { // below that, net/http counts by itself and the socket has room
		w.Header().Set("Content-Length", strconv.Itoa(len(line)))
		defer limitWrite(w)()
	}
	w.WriteHeader(status)
	_, _ = w.Write(line) // the client has gone
}

// limitWrite keeps a client that stops reading from holding a reply for ever.
func limitWrite(w http.ResponseWriter) (lift func()) {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(writeWait)) // not every server has deadlines
	return func() { _ = control.SetWriteDeadline(time.Time{}) }
}

// eventWriter turns a response into an event stream when it is first used.
type eventWriter struct {
	w       http.ResponseWriter
	started bool
}

// pump passes on a queue's messages until it ends, and returns its reply.
func (e *eventWriter) pump(req *http.Request, out *queue, stop <-chan struct{}) (last []byte, err error) {
	quiet := time.NewTimer(keepAlive)
	defer quiet.Stop()
	for {
		select {
		case <-out.wake:
			lines, last, ended := out.take()
			if len(lines) > 0 {
				err = e.write(lines...)
			}
			if ended {
				return last, err
			}
		case <-quiet.C:
			quiet.Reset(keepAlive)
			err = e.write()
		case <-req.Context().Done():
			return nil, errGone
		case <-stop:
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// write sends each line as an event; with none, it sends a comment.
func (e *eventWriter) write(lines ...[]byte) error {
	if !e.started {
		e.started = true
		e.w.Header().Set("Content-Type", "text/event-stream")
		e.w.Header().Set("Cache-Control", "no-cache")
		e.w.Header().Set("X-Accel-Buffering", "no")
	}
	defer limitWrite(e.w)()
	var err error
	if len(lines) == 0 {
		_, err = io.WriteString(e.w, ":\n\n")
	}
	for _, line := range lines {
		_, before := io.WriteString(e.w, "event: message\ndata: ")
		_, during := e.w.Write(line)
		_, after := io.WriteString(e.w, "\n")
		err = errors.Join(err, before, during, after)
	}
	return errors.Join(err, http.NewResponseController(e.w).Flush())
}
