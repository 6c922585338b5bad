package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/mcpgate/mcpgate/internal/background"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// maxAsks bounds the requests that one server may have open with clients.
	maxAsks = 256
	// maxRounds bounds the round trips of one call.
	maxRounds = 200
	// inputKey is the key in inputRequests of a server's own request.
	inputKey = "request"
)

// receive handles one line from the server. via is the request on whose stream
// it came, if the transport knows.
func (c *conn) receive(line []byte, via *pending) {
	m, err := wire.Parse(line)
	switch {
	case errors.Is(err, wire.ErrNotRPC) && m.Raw.Kind() == '[':
		for element := range m.Raw.Elements() {
			if element.Kind() == '{' {
				c.receive(element, via)
			}
		}
	case !m.Versioned && via == nil:
		c.skip(line) // a JSON log line may have an id, a method or an error too
	case err != nil:
		if !c.unreadable(&m, err) {
			c.skip(line)
		}
	case m.Method == "":
		c.replied(&m, via)
	case m.IsRequest():
		c.requested(m.Clone(), via)
	default:
		c.notified(&m, via)
	}
}

func (c *conn) skip(line []byte) {
	if len(line) > 0 {
		c.server.log.Info("skipped output that is not JSON-RPC", "line", excerpt(line, 2048))
	}
}

// excerpt cuts text between words, since half a secret could not be masked.
func excerpt(text []byte, limit int) string {
	if len(text) > limit {
		return string(text[:bytes.LastIndexAny(text[:limit], " \t\n\"")+1]) + "…"
	}
	return string(text)
}

// unreadable fails the one request that a broken message belongs to, and reports
// whether there was one.
func (c *conn) unreadable(m *wire.Message, err error) bool {
	if m.IsRequest() {
		c.post(wire.Reply{ID: m.ID, Error: wire.Errorf(wire.CodeInvalidRequest, "%v", err).Raw}.Append(nil))
		return true
	}
	return c.failRequest(ourID(m.ID), fmt.Errorf("its reply could not be read: %w", err))
}

// ourID reads an id or token of ours. Some servers send it back as a string.
func ourID(id wire.JSON) int64 {
	n, ok := id.Int()
	if !ok {
		n, _ = strconv.ParseInt(id.Text(), 10, 64)
	}
	return n
}

func (c *conn) replied(m *wire.Message, via *pending) {
	id := ourID(m.ID)
	if id == 0 && via != nil && m.Error != nil {
		id = via.id // the server could not read the id, but the stream says whose it is
	}
	p := c.take(id)
	if p == nil {
		c.server.log.Debug("dropped a reply that nothing waits for", "id", string(m.ID), "error", string(m.Error))
		return
	}
	if m.Error == nil && m.ResultType.Is("input_required") && p.call.Client != nil {
		if p.call.rounds++; !c.modern.Load() || p.call.rounds > maxRounds {
			p.call.finish(nil, errors.New("it answered input_required, outside revision 2026-07-28 or without end"))
			return
		}
		go c.roundTrip(p.call, m.Clone().Result)
		return
	}
	if m.Task != nil || m.ResultType.Is("task") {
		c.rememberTask(p)
	}
	p.call.finish(m, nil)
}

// roundTrip gets the input that a modern server asked for and sends the call
// again. The parameters are those that the gate saw, whatever the client repeats.
func (c *conn) roundTrip(call *Call, question wire.JSON) {
	var responses wire.JSON
	answered := call.await(c.ctx, func(ctx context.Context) (err error) {
		responses, err = call.Owner.Ask(ctx, question)
		for range question.Get("inputRequests").Members() {
			call.deadline = time.Time{} // a person's time is not the server's
			return err
		}
		if question.Get("requestState") == nil {
			return errors.New("it answered input_required, and asked for nothing")
		}
		background.Sleep(ctx, time.Duration(call.rounds)*20*time.Millisecond) // the server only said "come back"
		return err
	})
	if !answered {
		return
	}
	params := call.Params.Without("inputResponses", "requestState")
	if responses != nil {
		params = params.With("inputResponses", responses)
	}
	if state := question.Get("requestState"); state != nil {
		params = params.With("requestState", state)
	}
	c.send(call, params)
}

// requested answers a request from a server of the handshake era.
func (c *conn) requested(m *wire.Message, via *pending) {
	answer := func(result wire.JSON, err error) {
		reply := wire.Reply{ID: m.ID, Result: result}
		if err != nil {
			reply.Error = wire.AsError(err).Raw
		}
		c.post(reply.Append(nil))
	}
	if m.Method == "ping" {
		answer(wire.Empty, nil)
		return
	}
	if err := m.CheckStrict(); err != nil {
		answer(nil, wire.Errorf(wire.CodeInvalidRequest, "%v", err))
		return
	}
	ctx, done, ok := c.openAsk(m.ID)
	if !ok {
		answer(nil, errors.New("too many requests to the client are open, or one with this id"))
		return
	}
	owner := c.ownerOf(m, via)
	go func() {
		response, err := soleResponse(c.ask(ctx, owner, m, wire.InputRequired(inputKey, m.Method, m.Params)))
		cancelled := ctx.Err() != nil
		done() // before the answer, after which the server may use the id again
		if !cancelled {
			answer(response, err)
		}
	}()
}

// soleResponse takes the answer to a server's own request out of inputResponses.
func soleResponse(responses wire.JSON, err error) (wire.JSON, error) {
	response := responses.Get(inputKey)
	if err == nil && response.Kind() != '{' {
		err = errors.New("the client did not answer the request")
	}
	return response, err
}

func (c *conn) notified(m *wire.Message, via *pending) {
	switch m.Method {
	case "notifications/progress":
		if call := c.callOf(ourID(m.Params.Get("progressToken"))); call != nil {
			call.Owner.Notify(m.Method, m.Params)
		}
	case "notifications/cancelled":
		c.cancelled(m.Params.Get("requestId"))
	case "notifications/tools/list_changed":
		c.server.Relist()
	case "notifications/subscriptions/acknowledged":
		if call := c.callOf(ourID(m.Params.Get("_meta").Get(wire.MetaSubscription))); call != nil {
			if own, ok := call.Owner.(*ownCall); ok {
				offer(own.acknowledged, bytes.Clone(m.Params))
			}
		}
	case "notifications/prompts/list_changed", "notifications/resources/list_changed",
		"notifications/resources/updated", "notifications/tasks/status", "notifications/tasks":
		c.server.events.Notify(m.Method, withoutMeta(m.Params, wire.MetaSubscription))
	default:
		c.listenerOf(c.ownerOf(m, via)).Notify(m.Method, m.Params)
	}
}

// cancelled takes a server's cancellation: of a request of its own or, in the
// modern era, of a subscription of ours.
func (c *conn) cancelled(id wire.JSON) {
	c.cancelAsk(id)
	if call := c.callOf(ourID(id)); call != nil && call.Method == "subscriptions/listen" {
		c.failRequest(ourID(id), errors.New("the server ended the subscription"))
	}
}
