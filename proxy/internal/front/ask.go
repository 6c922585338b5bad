package front

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// Ask puts the inputRequests of an input_required result to the client, in the
// way of its era, and returns the inputResponses. It fails at once if the client
// has not declared what they need. A client's refusal is a [*wire.Error].
//
// A question that has gone out can outlive the request. An HTTP response ends only
// when [Handler.Handle] returns, so Handle must not wait for a modern client's answer.
func (r *Request) Ask(ctx context.Context, question wire.JSON) (wire.JSON, error) {
	if !r.Client.Modern {
		return r.Session.askEach(ctx, r.out, question)
	}
	if !wire.TakesInput(r.Method) {
		return nil, fmt.Errorf("this client cannot be asked during %s", r.Method)
	}
	if err := checkCapabilities(r.Client, question); err != nil {
		return nil, err
	}
	return r.requireInput(ctx, question)
}

func checkCapabilities(client *wire.Client, question wire.JSON) error {
	for _, request := range question.Get("inputRequests").Members() {
		capability, ok := client.Can(request.Get("method").Text(), request.Get("params"))
		switch {
		case ok:
		case client.Modern:
			return wire.Errorf(wire.CodeMissingCapability, "the client does not support %s", capability).
				WithData(wire.Object("requiredCapabilities", declaration(capability)))
		default:
			return wire.Errorf(wire.CodeMethodNotFound, "the client does not support %s", capability)
		}
	}
	return nil
}

// declaration is how a client declares a capability such as "elicitation.url".
func declaration(capability string) wire.JSON {
	if name, feature, ok := strings.Cut(capability, "."); ok {
		return wire.Object(name, wire.Object(feature, wire.Empty))
	}
	return wire.Object(capability, wire.Empty)
}

// askEach makes a request of the handshake era for each input, one after another.
func (s *Session) askEach(ctx context.Context, out stream, question wire.JSON) (responses wire.JSON, err error) {
	if err := checkCapabilities(s.Client(), question); err != nil {
		return nil, err
	}
	for key, request := range question.Get("inputRequests").Members() {
		result, err := s.askOne(ctx, out, request.Get("method").Text(), request.Get("params"))
		if err != nil {
			return nil, err
		}
		responses = responses.With(key, result)
	}
	return responses, nil
}

func (s *Session) askOne(ctx context.Context, out stream, method string, params wire.JSON) (wire.JSON, error) {
	answer := make(chan wire.Reply, 1)
	s.mu.Lock()
	s.lastAsk++
	id := s.lastAsk
	s.asks[id] = answer
	s.mu.Unlock()
	defer s.answer(wire.Reply{ID: wire.Number(id)}) // forgets the request

	if params.Get("mode").Is("url") && params.Get("elicitationId") == nil {
		params = params.With("elicitationId", wire.Quote(s.ID+"-"+string(wire.Number(id)))) // the modern era has none
	}
	if err := s.sendOn(out, wire.Request(id, method, params)); err != nil {
		return nil, err
	}
	select {
	case reply := <-answer:
		return resultOf(reply)
	case <-s.ctx.Done():
		return nil, errGone
	case <-ctx.Done():
		cancellation := wire.Notification("notifications/cancelled", wire.Object("requestId", wire.Number(id)))
		return nil, errors.Join(context.Cause(ctx), s.sendOn(out, cancellation))
	}
}

// sendOn uses a request's stream while it lasts, and then the session's.
func (s *Session) sendOn(out stream, line []byte) error {
	if err := out.send(line); !errors.Is(err, errGone) {
		return err
	}
	return s.out.send(line)
}

// answer passes on a client's reply, and reports whether we had asked for it.
func (s *Session) answer(reply wire.Reply) bool {
	id, _ := reply.ID.Int()
	s.mu.Lock()
	defer s.mu.Unlock()
	waiting := s.asks[id]
	if waiting != nil {
		delete(s.asks, id)
		waiting <- reply
	}
	return waiting != nil
}

func resultOf(reply wire.Reply) (wire.JSON, error) {
	if reply.Error != nil {
		return nil, &wire.Error{Raw: reply.Error}
	}
	return reply.Result, nil
}
