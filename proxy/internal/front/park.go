package front

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// parkTime is how long a client has to come back with its input.
	parkTime = 15 * time.Minute
	// maxParked bounds the round trips that one session has open.
	maxParked = 1000
	// notePrefix marks a requestState that holds a handler's note, not a parked request.
	notePrefix = "mcpgate."
)

// parking is the state of a modern request between two rounds. Request.mu guards it.
//
// The requestState that the client carries is a random handle: it cannot be
// forged, it works once, and only in the session and for the call that got it.
type parking struct {
	handle string
	expiry *time.Timer
	back   *comeback
	held   *wire.Reply // a reply that was ready before the client came back
}

// comeback says how a round ended, once done is closed.
type comeback struct {
	done      chan struct{}
	responses wire.JSON
	err       error
}

func (c *comeback) end(responses wire.JSON, err error) {
	c.responses, c.err = responses, err
	close(c.done)
}

// Suspend ends a modern request with an input_required result and keeps nothing.
// When the client comes back, to any process, its new request has the note.
func (r *Request) Suspend(note string, question wire.JSON) {
	r.Reply(question.With("requestState", wire.Quote(notePrefix+note)))
}

// park sends question as the reply to the current round, and waits for the next.
func (r *Request) park(ctx context.Context, question wire.JSON) (wire.JSON, error) {
	for {
		back, mine, err := r.tryPark(question)
		if err != nil {
			return nil, err
		}
		select {
		case <-back.done:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		if mine {
			return back.responses, back.err
		}
	}
}

// tryPark parks the request, unless it is parked for another question already.
func (r *Request) tryPark(question wire.JSON) (back *comeback, mine bool, err error) {
	r.mu.Lock()
	out, id, s := r.out, r.id, r.Session
	switch {
	case r.ended:
		err = errGone
	case out != nil:
		r.handle = rand.Text()
		if err = s.park(r); err == nil {
			r.out, r.back, mine = nil, &comeback{done: make(chan struct{})}, true
			r.expiry = time.AfterFunc(parkTime, r.cancel)
			question = question.With("requestState", wire.Quote(r.handle))
		}
	}
	back = r.back
	r.mu.Unlock()
	if mine {
		out.reply(wire.Reply{ID: id, Result: question})
	}
	return back, mine, err
}

// hold needs r.mu.
func (r *Request) hold(reply wire.Reply) {
	r.held = &wire.Reply{Result: bytes.Clone(reply.Result), Error: bytes.Clone(reply.Error)}
}

func (s *Session) park(r *Request) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.parked) >= maxParked {
		return errors.New("too many requests are waiting for this client's input")
	}
	s.parked[r.handle] = r
	return nil
}

// unpark reports whether r was parked under handle. The first who asks must end
// the round. It needs r.mu.
func (s *Session) unpark(r *Request, handle string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.parked[handle] != r {
		return false
	}
	delete(s.parked, handle)
	r.expiry.Stop()
	return true
}

var errBadState = wire.Errorf(wire.CodeInvalidParams,
	"this requestState was not given for this request, or has been used or has expired; make the request again without it")

// resume deals with the requestState of next, a request that has just come in.
// It returns the parked request that next continues, or nil if next is new.
func (s *Session) resume(next *Request) (*Request, *wire.Error) {
	state := next.Params.Get("requestState")
	if state == nil || state.Kind() == 'n' || state.Is("") {
		return nil, nil
	}
	responses := next.Params.Get("inputResponses")
	if note, ok := strings.CutPrefix(state.Text(), notePrefix); ok && note != "" {
		next.RequestState, next.InputResponses = note, responses
		next.Params = next.Params.Without("requestState", "inputResponses")
		return nil, nil
	}
	s.mu.Lock()
	r := s.parked[state.Text()]
	s.mu.Unlock()
	if r == nil || !next.Client.Modern || !sameCall(r, next) {
		return nil, errBadState
	}
	r.mu.Lock()
	if !s.unpark(r, state.Text()) {
		r.mu.Unlock()
		return nil, errBadState
	}
	r.id, r.token, r.out = next.id, next.token, next.out
	r.back.end(responses, nil)
	held := r.held
	r.mu.Unlock()
	if held != nil {
		next.out.reply(wire.Reply{ID: next.id, Result: held.Result, Error: held.Error})
		s.untrack(r)
	}
	return r, nil
}

func sameCall(a, b *Request) bool {
	digest := func(r *Request) string {
		return wire.Digest(r.Params.Without("_meta", "requestState", "inputResponses", "arguments")) +
			wire.Digest(r.Params.Get("arguments"))
	}
	return a.Method == b.Method && digest(a) == digest(b)
}
