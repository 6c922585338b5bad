package dispatch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
	"github.com/mcpgate/mcpgate/proxy/internal/upstream"
)

// bridgeTask has a tool that requires a task run as one, if the client's revision cannot ask for that.
func (c *call) bridgeTask(out *upstream.Call) {
	if c.request.Client.Version != mcp.ProtocolVersion20251125 && c.tool.RequiresTask && out.Params.Get("task") == nil {
		out.Params, out.Owner = out.Params.With("task", wire.Empty), &bridgedTask{call: c, timeout: out.Timeout}
	}
}

// bridgedTask makes a server's task look like one long call. It owns the request
// that starts the task, and then the tasks/result, which blocks until its end.
type bridgedTask struct {
	*call
	timeout time.Duration
	// params names the task, once there is one.
	params wire.JSON
}

// Finish implements [upstream.Owner].
func (b *bridgedTask) Finish(reply *wire.Message, err error) {
	switch {
	case b.params == nil && err == nil && reply.Task != nil:
		b.awaitResult(reply.Task.Get("taskId").Text())
	case b.params != nil && err != nil:
		b.abandon(err)
	default:
		b.call.Finish(reply, err)
	}
}

func (b *bridgedTask) awaitResult(id string) {
	b.instance.TaskOwners.Put(id, "") // no session may follow it
	b.params = wire.Object("taskId", wire.Quote(id))
	if err := b.send(&upstream.Call{Method: "tasks/result", Params: b.params, Timeout: b.timeout, Owner: b}); err != nil {
		b.abandon(err)
	}
}

// abandon cancels the task, which a cancelled request would leave running.
func (b *bridgedTask) abandon(err error) {
	if errors.Is(err, context.Canceled) {
		err = upstream.ErrCancelled
	}
	if server := b.instance.Server(); server != nil && (errors.Is(err, upstream.ErrCancelled) || errors.Is(err, upstream.ErrTimedOut)) {
		b.Tasks.Go(func() {
			ctx, cancel := context.WithTimeout(b.Tasks.Context(), servers.ListWait)
			defer cancel()
			_, _ = server.Do(ctx, "tasks/cancel", b.params) // it may have ended by itself
		})
	}
	if notSent, ok := errors.AsType[*upstream.NotSentError](err); ok {
		err = fmt.Errorf("its task could not be followed: %w", notSent.Err) // but the call was sent
	}
	b.call.Finish(nil, err)
}
