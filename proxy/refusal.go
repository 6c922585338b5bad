package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// decisionKey is the key in _meta that describes a call which did not run.
const decisionKey = "mcpgate/decision"

// refusal says why a call did not run, and what its caller can do next.
type refusal struct {
	status       gate.Status
	reason, next string
	// outcome is what the record says, if that is not the status.
	outcome string
	// byClient means that the client said no to a prompt, and stillOpen that a person can yet say yes.
	byClient, stillOpen bool
}

func (r *refusal) Error() string { return strings.TrimSpace(r.reason + " " + r.next) }

func refusalOf(v *gate.Verdict) *refusal {
	return &refusal{status: cmp.Or(v.Status, gate.Denied), reason: v.Reason, next: v.Next}
}

// withoutCutQuotes empties each quotation that ends in an ellipsis.
func withoutCutQuotes(text string) string {
	const cut = `…"`
	var kept strings.Builder
	for text != "" {
		piece, err := strconv.QuotedPrefix(text)
		if err != nil || piece[0] != '"' {
			piece = text[:1]
		}
		if text = text[len(piece):]; strings.HasSuffix(piece, cut) {
			piece = `"` + cut
		}
		kept.WriteString(piece)
	}
	return kept.String()
}

func unavailable(in *instance, err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	s := in.proxy.settings.Load()
	return &refusal{
		status: gate.Denied, outcome: store.OutcomeError,
		reason: fmt.Sprintf("The server %q cannot take calls: %v.", in.pool.server.Name, s.shownFailure(err)),
		next:   "It is safe to try again. If it goes on, ask the user to " + s.advise("run `mcpgate check`.", "tell whoever runs mcpgate."),
	}
}

// refuse ends a call that did not run, whatever the cause.
func (c *call) refuse(err error) {
	c.hold.Refund()
	c.hold = nil
	masker := c.session.proxy.masker
	no, refused := errors.AsType[*refusal](err)
	protocol, isProtocol := errors.AsType[*wire.Error](err)
	switch {
	case errors.Is(err, errSuspended):
		return
	case isProtocol:
		c.verdict = gate.Verdict{Decision: gate.Deny, Reason: protocol.Error()}
		c.recordOutcome(string(gate.Invalid))
		c.request.Fail(&wire.Error{Raw: masker.JSON(protocol.Raw)})
		return
	case errors.Is(err, context.Canceled):
		no = &refusal{status: gate.Denied, outcome: store.OutcomeCancelled, reason: "The call was cancelled before it was sent."}
	case !refused:
		if c.session.proxy.settings.Load().team && errors.Is(err, store.ErrUnavailable) {
			c.session.proxy.log.Debug("a call was refused", "error", err)
			err = store.ErrUnavailable // where the store is, is not for members to know
		}
		no = &refusal{
			status: gate.Denied, reason: fmt.Sprintf("The call could not be checked and recorded: %v.", err),
			next: "Tell the user. Once that is fixed, it is safe to try again.",
		}
	}
	no = c.session.proxy.settings.Load().forTeam(no)
	if c.verdict.Runs() || strings.HasPrefix(no.reason, c.verdict.Reason) {
		c.verdict.Reason = no.reason
	} else {
		c.verdict.Reason += " " + no.reason // the record keeps why it was asked about
	}
	c.recordOutcome(cmp.Or(no.outcome, string(no.status)))
	result := wire.Text(fmt.Sprintf("mcpgate did not run %s (%s). %v", c.name, no.status, no)).
		With("isError", wire.True).WithMeta(decisionKey, describe(&c.verdict, no))
	c.request.Reply(c.session.asTask(c.request, masker.JSON(result)))
}

func describe(v *gate.Verdict, no *refusal) wire.JSON {
	level := ""
	if v.Level.Valid() {
		level = v.Level.String()
	}
	return wire.Object("status", wire.Quote(string(no.status))).
		With("decision", wire.Quote(string(cmp.Or(v.Decision, gate.Deny)))).
		With("class", wire.Quote(string(v.Class))).With("level", wire.Quote(level)).With("rule", wire.Quote(v.Rule)).
		With("reason", wire.Quote(no.reason)).With("next", wire.Quote(no.next))
}
