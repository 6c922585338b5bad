package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/admit"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/views"
)

// refusalOf words an error of routing or sending for [admit]. It passes nil and any other error on.
func (c *call) refusalOf(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if down, ok := errors.AsType[*views.UnavailableError](err); ok {
		return &admit.Refusal{
			Status: gate.Denied, Outcome: store.OutcomeError,
			Reason: fmt.Sprintf("The server %q cannot take calls: %v.", c.instance.Name, c.Servers.ForCaller(down.Err)),
			Next:   "It is safe to try again. If it goes on, ask the user to " + c.Servers.Config().Advise("run `mcpgate check`.", "tell whoever runs mcpgate."),
		}
	}
	if _, ok := errors.AsType[*wire.Error](err); ok {
		return admit.Malformed(err)
	}
	return err
}

// reject answers a call that did not run.
func (c *call) reject(no *admit.Refusal) {
	if no.Malformed != nil {
		c.request.Fail(&wire.Error{Raw: c.Masker.JSON(wire.AsError(no.Malformed).Raw)})
		return
	}
	c.replyError(wire.Text(fmt.Sprintf("mcpgate did not run %s (%s). %v", c.admission.Name, no.Status, no)).WithMeta(decisionKey, describe(no)))
}

// replyError answers with a failed result of our own.
func (c *call) replyError(result wire.JSON) {
	result = c.Masker.JSON(result.With("isError", wire.True))
	if r := c.request; !r.Client.Modern && r.Params.Get("task").Kind() == '{' { // such a client can read only a task
		result = c.tasks.addFailed(result)
	}
	c.request.Reply(result)
}

func describe(no *admit.Refusal) wire.JSON {
	v, level := &no.Verdict, ""
	if v.Level.Valid() {
		level = v.Level.String()
	}
	described := wire.Object("status", wire.Quote(string(no.Status))).
		With("decision", wire.Quote(string(cmp.Or(v.Decision, gate.Deny)))).
		With("class", wire.Quote(string(v.Class))).With("level", wire.Quote(level)).With("rule", wire.Quote(v.Rule)).
		With("reason", wire.Quote(no.Reason)).With("next", wire.Quote(no.Next))
	if no.Note != "" {
		described = described.With("note", wire.Quote(no.Note))
	}
	if no.Draft != "" {
		return described.With("draft", wire.Quote(no.Draft))
	}
	return described
}
