package front

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// retryTime is how long a client has to retry a request with its input.
	retryTime = 15 * time.Minute
	// maxRounds bounds the round trips that one session has open.
	maxRounds = 1000
	// suspendPrefix marks a requestState that comes from [Request.Suspend].
	suspendPrefix = "mcpgate."
)

// round is the time from an input_required result to the client's retry.
type round struct {
	// state is the requestState. It is random, so it cannot be forged. It works
	// once, and only in the session and for the call that got it.
	state  string
	expiry *time.Timer

	done      chan struct{} // closed once the fields below are set
	responses wire.JSON
	err       error
}

// Suspend ends a modern request with an input_required result and keeps nothing.
// The client's retry, to any process, is a new request with state as its RequestState.
func (r *Request) Suspend(state string, question wire.JSON) {
	r.Reply(question.With("requestState", wire.Quote(suspendPrefix+state)))
}

// requireInput replies with question and waits for the retry. A client takes one
// question at a time, so it first waits for any round that is open.
func (r *Request) requireInput(ctx context.Context, question wire.JSON) (wire.JSON, error) {
	for {
		current, isNew, err := r.startRound(question)
		if err != nil {
			return nil, err
		}
		select {
		case <-current.done:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		if isNew {
			return current.responses, current.err
		}
	}
}

func (r *Request) startRound(question wire.JSON) (current *round, isNew bool, err error) {
	r.mu.Lock()
	out, id, state := r.out, r.id, rand.Text()
	switch {
	case r.status != running:
		err = errGone
	case r.round != nil:
	case !r.Session.addRound(state, r):
		err = errors.New("too many requests are waiting for this client's input")
	default:
		r.round = &round{state: state, expiry: time.AfterFunc(retryTime, r.cutOff), done: make(chan struct{})}
		r.out, isNew = nil, true
	}
	current = r.round
	r.mu.Unlock()
	if isNew {
		out.reply(wire.Reply{ID: id, Result: question.With("requestState", wire.Quote(state))})
	}
	return current, isNew, err
}

// endRound needs r.mu and an open round.
func (r *Request) endRound(responses wire.JSON, err error) {
	s, ended := r.Session, r.round
	s.mu.Lock()
	delete(s.rounds, ended.state)
	s.mu.Unlock()
	r.round, ended.responses, ended.err = nil, responses, err
	ended.expiry.Stop()
	close(ended.done)
}

func (s *Session) addRound(state string, r *Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	hasRoom := len(s.rounds) < maxRounds
	if hasRoom {
		s.rounds[state] = r
	}
	return hasRoom
}

// awaitingRetry returns the request whose open round has this requestState, or nil.
func (s *Session) awaitingRetry(state string) *Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rounds[state]
}

var errBadState = wire.Errorf(wire.CodeInvalidParams,
	"this requestState was not given for this request, or has been used or has expired; make the request again without it")

// resume deals with the requestState of next, a request that has just come in.
// It returns the request that next continues, or nil if next is new.
func (s *Session) resume(next *Request) (*Request, *wire.Error) {
	state := next.Params.Get("requestState")
	if state == nil || state.Kind() == 'n' || state.Is("") {
		return nil, nil
	}
	responses := next.Params.Get("inputResponses")
	if own, ok := strings.CutPrefix(state.Text(), suspendPrefix); ok && own != "" {
		next.RequestState, next.InputResponses = own, responses
		next.Params = next.Params.Without("requestState", "inputResponses")
		return nil, nil
	}
	r := s.awaitingRetry(state.Text())
	if r == nil || !next.Client.Modern || !sameCall(r, next) {
		return nil, errBadState
	}
	r.mu.Lock()
	if r.round == nil || !state.Is(r.round.state) {
		r.mu.Unlock()
		return nil, errBadState
	}
	r.id, r.token, r.out = next.id, next.token, next.out
	r.endRound(responses, nil)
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
