package proxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
	"github.com/mcpgate/mcpgate/proxy/internal/upstream"
)

// relay ties a client's request to the server that works on it, and carries what
// that server says meanwhile.
type relay struct {
	session  *session
	request  *front.Request
	instance *instance
	// maxResult bounds an error as well, since a model reads that too.
	maxResult int
	// outputSchema, if set, is what the client will hold a structured result to.
	outputSchema wire.JSON
	// named may name folders with secret files, on their own or below one of dirs.
	dirs  []string
	named wire.JSON
	// reveals means that the policy lets this request read secrets.
	reveals bool
}

// send completes out from the request and starts it. After an error nothing was sent.
func (r *relay) send(out *upstream.Call) error {
	in, req := r.instance, r.request
	server := in.server.Load()
	if server == nil {
		return unavailable(in, errStopped)
	}
	in.lastUsed.Store(time.Now().UnixNano())
	if level := req.Client.LogLevel; level != "" && server.WantsLogs(level) {
		ctx, cancel := context.WithTimeout(req.Detach(), lastSeenWait)
		server.SetLogLevel(ctx, level)
		cancel()
	}
	out.Method, out.Client, out.Peer, out.Tenant = cmp.Or(out.Method, req.Method), req.Client, req.Peer, req.Session.Principal.Name
	if !req.Attach(out) {
		return context.Canceled
	}
	server.Send(out)
	return nil
}

// Notify implements [upstream.Listener].
func (r *relay) Notify(method string, params wire.JSON) {
	if method == methodVisited {
		r.instance.Notify(method, params)
		return
	}
	r.request.Notify(method, r.mask(params))
}

// Ask implements [upstream.Listener].
func (r *relay) Ask(ctx context.Context, question wire.JSON) (wire.JSON, error) {
	return r.session.passQuestion(ctx, r.request, r.instance, question)
}

// answer gives the client a server's reply: masked, and then as edit leaves it.
func (r *relay) answer(reply *wire.Message, edit func(result wire.JSON) wire.JSON) {
	if reply.Error != nil {
		if err := (&wire.Error{Raw: r.mask(reply.Error)}); err.Code() == wire.CodeVisitRequired {
			r.requireVisits(err)
		} else {
			r.request.Fail(bounded(err, r.maxResult))
		}
		return
	}
	result := edit(r.mask(reply.Result))
	if r.outputSchema != nil && !bytes.Equal(result, reply.Result) && enforces(r.request.Client, r.outputSchema) {
		if was, now := structure(reply.Result), structure(result); now != nil && !bytes.Equal(was, now) {
			go r.deliverChecked(bytes.Clone(was), bytes.Clone(result)) // the server's other replies do not wait
			return
		}
	}
	r.deliver(result)
}

// deliverChecked delivers a result whose structured content is no longer what it was.
func (r *relay) deliverChecked(was, result wire.JSON) {
	if breaks(r.outputSchema, was, structure(result)) {
		result = asBroken(result)
	}
	r.deliver(result)
}

func (r *relay) deliver(result wire.JSON) {
	if !r.request.Client.Modern && r.instance.listing.Load().hello.Modern {
		result = withLegacyStructure(result)
	}
	r.request.Relay(r.session.noteLinks(r.instance, r.request.Client.Modern, result))
}

func bounded(err *wire.Error, limit int) *wire.Error {
	if len(err.Raw) <= limit {
		return err
	}
	message := err.Error()
	start := strings.ToValidUTF8(message[:min(len(message), limit/8)], "") // an escape may take six bytes
	return wire.Errorf(err.Code(), "%s [mcpgate cut this error: it had %d bytes, and max_result is %d]", start, len(err.Raw), limit)
}

// passing is a request other than a tool call, on its way to a server.
type passing struct {
	relay
	// edit and ended may be nil.
	edit  func(result wire.JSON) wire.JSON
	ended func(reply *wire.Message, err error)
}

// pass sends the request to src with these params, once its server is ready.
func (p *passing) pass(s *session, r *front.Request, src *source, params wire.JSON) {
	p.session, p.request, p.instance, p.maxResult = s, r, src.instance, src.MaxResult
	p.dirs, p.named = src.facts.Dirs, params
	var err error
	if src.instance.ready() == nil {
		_, err = src.instance.await(r.Detach())
	}
	if err == nil {
		err = p.send(&upstream.Call{Params: params, Timeout: src.Timeout, Owner: p})
	}
	if err != nil {
		p.Finish(nil, err)
	}
}

// Finish implements [upstream.Owner].
func (p *passing) Finish(reply *wire.Message, err error) {
	if p.ended != nil {
		p.ended(reply, err)
	}
	clientError, refused := errors.AsType[*wire.Error](err)
	switch {
	case refused:
		p.request.Fail(clientError)
	case err != nil:
		text := p.session.proxy.masker.Text(p.session.proxy.settings.Load().shownFailure(err).Error())
		p.request.Fail(wire.Errorf(wire.CodeInternal, "mcpgate: the server %q gave no answer: %s", p.instance.pool.server.Name, text))
	case p.edit != nil:
		p.answer(reply, p.edit)
	default:
		p.answer(reply, func(result wire.JSON) wire.JSON { return result })
	}
}
