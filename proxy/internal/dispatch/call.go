package dispatch

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/admit"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/redact"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
	"github.com/mcpgate/mcpgate/proxy/internal/telemetry"
	"github.com/mcpgate/mcpgate/proxy/internal/upstream"
	"github.com/mcpgate/mcpgate/proxy/internal/views"
)

// decisionKey is the key in _meta that describes a request which did not run.
const decisionKey = "mcpgate/decision"

// call is one tools/call, whatever the transport or revision.
type call struct {
	relay
	admission admit.Call
	tool      *views.Tool
	span      *telemetry.Span
	retried   bool
	// exits is nil unless the server has a sandbox.
	exits *exits
	// outcome, if set, is given the outcome.
	outcome *atomic.Pointer[string]
}

func (s *session) newCall(r *front.Request) *call {
	c := &call{relay: relay{session: s, request: r}}
	c.admission = s.admission.NewCall(c, r.Params.Get("name").Text(), r.Params.Get("arguments"))
	c.admission.Token = r.RequestState
	return c
}

// callTool is the way in. An allowed read passes it without blocking, on the client's reader.
func (s *session) callTool(r *front.Request) {
	c := s.newCall(r)
	c.proceed(c.admission.Admit())
}

// proceed forwards a call that was admitted, and answers one that was not.
func (c *call) proceed(err error) {
	if err == nil {
		if err := c.forward(); err != nil {
			c.reject(c.admission.Refuse(err))
		}
	} else if suspension, ok := errors.AsType[*admit.Suspension](err); ok {
		c.request.Suspend(suspension.Token, approvalForm(suspension.Question))
	} else {
		no, _ := errors.AsType[*admit.Refusal](err)
		c.reject(no)
	}
}

// Route implements [admit.Caller].
func (c *call) Route() (*catalog.Tool, error) {
	if c.tool != nil && c.tool.Definition.Changed {
		c.instance.Repin() // the person may just have accepted it
	}
	r, viewer := c.request, c.viewer(c.request)
	var err error
	if c.tool, err = viewer.Route(r, r.Client, c.admission.Name); c.tool == nil {
		return nil, c.refusalOf(err)
	}
	c.instance, c.maxResult, c.outputSchema = c.tool.From.Instance, c.tool.Settings.MaxResult, c.tool.OutputSchema
	c.admission.Runner = runner{c.instance}
	if err == nil && r.Client.Modern {
		if err = c.takeRoots(); err == nil && !slices.Equal(c.instance.Roots(), c.tool.Source.Roots) {
			return c.Route() // its paths are judged by them
		}
	}
	if err == nil && c.tool.HeaderSchema != nil {
		if wrong := r.CheckParamHeaders(c.tool.HeaderSchema); wrong != nil {
			err = wrong
		}
	}
	return c.tool.Tool, c.refusalOf(err)
}

// forward sends the call, once. After an error nothing was sent.
func (c *call) forward() error {
	t := c.tool
	params := c.traced(c.request.Params)
	if t.Name != t.Definition.Name {
		params = params.With("name", wire.Quote(t.Definition.Name))
	}
	out := &upstream.Call{Params: params, Timeout: c.admission.Timeout(), Owner: c}
	if t.HeaderSchema != nil {
		out.Header = mcp.GenerateParamHeaders(&mcp.Tool{RawInputSchema: t.HeaderSchema}, []byte(params))
	}
	c.bridgeTask(out)
	c.enterProcess(out)
	c.masking = c.admission.Masking()
	return c.refusalOf(c.send(out))
}

// Finish implements [upstream.Owner]. It runs on the server's reader, which must not wait for a scan of files.
func (c *call) Finish(reply *wire.Message, err error) {
	if !c.admission.Scans() || !c.Tasks.Enter() {
		c.finish(reply, err)
		return
	}
	var kept *wire.Message
	if reply != nil {
		kept = reply.Clone()
	}
	go func() {
		defer c.Tasks.Leave()
		c.finish(kept, err)
	}()
}

// finish is the way back.
func (c *call) finish(reply *wire.Message, err error) {
	switch {
	case err != nil:
		c.failed(err)
		return
	case reply.Error != nil:
		c.admission.Fail(store.OutcomeError, reply.Error)
	case reply.IsError:
		c.admission.Fail(store.OutcomeToolError, reply.Result)
	case reply.Task != nil || reply.ResultType.Is("task"): // the call ends with its task
		c.answer(reply, func(result wire.JSON) wire.JSON { return redact.Bound(c.adoptTask(result), c.maxResult) })
		return
	default:
		c.admission.Finish(store.OutcomeOK)
	}
	c.admission.SawResult(reply.Result)
	c.answer(reply, func(result wire.JSON) wire.JSON { return c.withNotes(redact.Bound(result, c.maxResult), reply.IsError) })
}

// withNotes adds, at the end of a result's content, what the sandbox or the person has to tell the model.
func (c *call) withNotes(result wire.JSON, failed bool) wire.JSON {
	notes := c.sandboxNotes(result, failed)
	if c.admission.Note != "" {
		notes = append(notes, "The person who allowed this call adds, in their words: “"+c.admission.Note+"”")
	}
	if len(notes) == 0 {
		return result
	}
	content := slices.Collect(result.Get("content").Elements())
	for _, note := range notes {
		content = append(content, wire.Object("type", wire.Quote("text")).With("text", wire.Quote("mcpgate: "+c.Masker.Text(note))))
	}
	return result.With("content", wire.Array(content...))
}

// failed ends a call that got no reply.
func (c *call) failed(err error) {
	_, notSent := errors.AsType[*upstream.NotSentError](err)
	clientError, refused := errors.AsType[*wire.Error](err)
	read := c.admission.Verdict.Level == annotations.Low
	switch {
	case errors.Is(err, upstream.ErrCancelled) && (read || c.request.CancelledByClient()):
		c.admission.Finish(store.OutcomeCancelled)
	case errors.Is(err, upstream.ErrCancelled): // the client has gone, or we are stopping, while the server has the call
		c.admission.Finish(store.OutcomeUnknown)
	case notSent && !c.retried:
		c.reject(c.admission.Refuse(c.refusalOf(&views.UnavailableError{Err: err})))
	case refused: // the client would not give the server its input
		c.admission.Fail(store.OutcomeError, clientError.Raw)
		c.request.Fail(clientError)
	case read && c.tool.Settings.RetrySafe && !c.retried && !errors.Is(err, upstream.ErrTimedOut):
		c.retried = true
		go c.retry(err)
	default:
		c.admission.Fail(store.OutcomeUnknown, wire.Quote(fmt.Sprint(c.Servers.ForCaller(err))))
		c.replyError(wire.Text(fmt.Sprintf("mcpgate: outcome unknown. The call went to the server %q, but no result came back: %v. "+
			"It may have run, so it was not sent again. Check its effect before you repeat it.", c.instance.Name, c.Servers.ForCaller(err))))
	}
}

// retry sends a call that is safe to repeat again, if its tool is as it was.
func (c *call) retry(cause error) {
	_, err := c.instance.Await(c.session.admission.Context())
	if err != nil || !c.tool.Same(c.viewer(c.request).Now().Tool(c.tool.Name)) || c.forward() != nil {
		c.failed(cause)
	}
}
