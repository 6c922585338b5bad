package proxy

import (
	"errors"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/redact"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/upstream"
)

func (c *call) forward() error {
	t, params := c.tool, c.traced(c.request.Params)
	if t.name != t.def.Name {
		params = params.With("name", wire.Quote(t.def.Name))
	}
	out := &upstream.Call{Params: params, Timeout: t.settings.Timeout, Owner: c}
	if c.hold != nil && c.hold.TimeLeft > 0 && c.catalogue.settings.Gate.Mode != gate.Observe {
		out.Timeout = min(out.Timeout, c.hold.TimeLeft)
	}
	if t.mirrored != nil {
		out.Header = mcp.GenerateParamHeaders(&mcp.Tool{RawInputSchema: t.mirrored}, []byte(params))
	}
	c.dirs, c.named, c.reveals = t.source.facts.Dirs, c.arguments, c.readsSecrets()
	return c.send(out)
}

// Finish implements [upstream.Owner]. It runs on the server's reader.
func (c *call) Finish(reply *wire.Message, err error) {
	if err != nil {
		c.failed(err)
		return
	}
	outcome := store.OutcomeOK
	switch {
	case reply.Error != nil:
		outcome = store.OutcomeError
	case reply.IsError:
		outcome = store.OutcomeToolError
	case reply.Task != nil || reply.ResultType.Is("task"):
		c.answer(reply, func(result wire.JSON) wire.JSON { return redact.Bound(c.adoptTask(result), c.maxResult) })
		return
	}
	c.end(outcome)
	c.answer(reply, func(result wire.JSON) wire.JSON { return redact.Bound(result, c.maxResult) })
}

func (c *call) end(outcome string) {
	c.hold.Release()
	c.hold = nil
	c.recordOutcome(outcome)
}

// failed ends a call that got no reply.
func (c *call) failed(err error) {
	_, notSent := errors.AsType[*upstream.NotSentError](err)
	clientError, refused := errors.AsType[*wire.Error](err)
	switch {
	case errors.Is(err, upstream.ErrCancelled) && (c.verdict.Level == annotations.Low || c.request.CancelledByClient()):
		c.end(store.OutcomeCancelled)
	case errors.Is(err, upstream.ErrCancelled): // the client has gone, or we are stopping, while the server has the call
		c.end(store.OutcomeUnknown)
	case notSent && !c.retried:
		c.refuse(unavailable(c.instance, err))
	case refused: // the client would not give the server its input
		c.end(store.OutcomeError)
		c.request.Fail(clientError)
	case c.verdict.Level == annotations.Low && c.tool.settings.RetrySafe && !c.retried && !errors.Is(err, upstream.ErrTimedOut):
		c.retried = true
		go c.retry(err)
	default:
		c.end(store.OutcomeUnknown)
		text := fmt.Sprintf("mcpgate: outcome unknown. The call went to the server %q, but no result came back: %v. "+
			"It may have run, so it was not sent again. Check its effect before you repeat it.", c.tool.source.Name, c.session.proxy.settings.Load().shownFailure(err))
		c.request.Reply(c.session.asTask(c.request, wire.Text(c.session.proxy.masker.Text(text)).With("isError", wire.True)))
	}
}

// retry sends a call that is safe to repeat again, if its tool is as it was.
func (c *call) retry(cause error) {
	_, err := c.instance.await(c.session.ctx)
	if err != nil || !c.tool.sameAs(c.session.catalogue(c.request.Client.Modern).byName[c.name]) || c.forward() != nil {
		c.failed(cause)
	}
}
