package dispatch

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"github.com/mcpgate/mcpgate/internal/masking"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
	"github.com/mcpgate/mcpgate/proxy/internal/upstream"
	"github.com/mcpgate/mcpgate/proxy/internal/views"
)

// relay ties a client's request to the server that works on it, and carries what
// that server says meanwhile.
type relay struct {
	*session
	request  *front.Request
	instance *servers.Instance
	masking  masking.Request
	// maxResult bounds an error as well, since a model reads that too.
	maxResult int
	// outputSchema, if set, is what the client will hold a structured result to.
	outputSchema wire.JSON
}

// send completes out from the request and starts it. After an error nothing was sent.
func (r *relay) send(out *upstream.Call) error {
	req, server := r.request, r.instance.Server()
	if server == nil {
		return &views.UnavailableError{Err: servers.ErrStopped}
	}
	r.instance.Touch()
	if level := req.Client.LogLevel; level != "" && server.WantsLogs(level) {
		ctx, cancel := context.WithTimeout(req.Detach(), servers.BriefWait)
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
	if method == methodElicitationComplete {
		r.Sessions.Notify(r.instance, method, r.Masker.Result(params))
	} else {
		r.request.Notify(method, r.Masker.Reply(params, r.masking))
	}
}

// Ask implements [upstream.Listener].
func (r *relay) Ask(ctx context.Context, question wire.JSON) (wire.JSON, error) {
	return r.passQuestion(ctx, r.request, r.instance, question)
}

// answer gives the client a server's reply: masked, and then as edit, which may be nil, leaves it.
func (r *relay) answer(reply *wire.Message, edit func(result wire.JSON) wire.JSON) {
	if reply.Error != nil {
		if err := (&wire.Error{Raw: r.Masker.Reply(reply.Error, r.masking)}); err.Code() == wire.CodeURLElicitationRequired {
			r.requireURLs(err)
		} else {
			r.request.Fail(bounded(err, r.maxResult))
		}
		return
	}
	result := r.Masker.Reply(reply.Result, r.masking)
	if edit != nil {
		result = edit(result)
	}
	if r.outputSchema != nil && !bytes.Equal(result, reply.Result) && enforces(r.request.Client, r.outputSchema) {
		if was, now := structure(reply.Result), structure(result); now != nil && !bytes.Equal(was, now) {
			was, result := bytes.Clone(was), bytes.Clone(result)
			go func() { r.deliver(checked(r.outputSchema, was, result)) }() // the server's other replies do not wait
			return
		}
	}
	r.deliver(result)
}

func (r *relay) deliver(result wire.JSON) {
	if !r.request.Client.Modern && r.instance.Listing().Modern {
		result = withLegacyStructure(result)
	}
	r.request.Relay(r.viewer(r.request).NoteLinks(r.instance, result))
}

func bounded(err *wire.Error, limit int) *wire.Error {
	if len(err.Raw) <= limit {
		return err
	}
	message := err.Error()
	start := strings.ToValidUTF8(message[:min(len(message), limit/8)], "") // an escape may take six bytes
	return wire.Errorf(err.Code(), "%s [mcpgate cut this error: it had %d bytes, and max_result is %d]", start, len(err.Raw), limit)
}
