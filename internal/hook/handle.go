package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/admit"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/clients"
	"github.com/mcpgate/mcpgate/internal/masking"
)

// handler answers one event.
type handler struct {
	Options
	*event
	// stopAsking is when a question that has no answer yet is left open for the call's repeat.
	stopAsking time.Time

	services
	// masked is the answer after a call, which is due whatever becomes of the scan.
	masked atomic.Pointer[Reply]
}

func (h *handler) handle(ctx context.Context) (_ Reply, err error) {
	entry := h.server()
	switch {
	case h.moment == otherwise, entry == clients.OtherGate:
		return Reply{}, nil
	case entry == clients.OwnGate:
		h.noteHeard()
		return h.admitted(admit.Cleared, ""), nil
	case h.moment.precedesCall():
		if err := h.checkCall(); err != nil {
			return Reply{}, err
		}
	}
	if err = h.open(ctx); err == nil {
		defer h.close()
		err = h.parking.touch()
	}
	switch {
	case h.moment == afterCall || h.moment == afterFailure:
		return h.after(ctx, err)
	case err != nil:
		return Reply{}, err
	case h.moment == turnEnd:
		return Reply{}, h.abandon(ctx, func(call parkedCall) bool { return !call.Subagent }) // which may work on
	case h.moment == sessionEnd:
		return Reply{}, errors.Join(h.abandon(ctx, func(parkedCall) bool { return true }), h.session.EndParked(ctx))
	case h.moment == atPrompt:
		return h.atPrompt(ctx)
	}
	return h.before(ctx, entry), nil
}

func (h *handler) newCall(ctx context.Context) admit.Call {
	tool := catalog.BuiltIn(h.config, h.client+":"+h.tool, h.folders)
	from := caller{ctx: ctx, tool: tool, client: admit.Client{Name: cmp.Or(h.guest, h.client), Confirms: h.confirms()}}
	if h.mayEscalate() {
		from.client.Caveat = "A yes also lets it run outside Codex's sandbox."
	}
	return h.session.NewCall(from, tool.Name, h.gateArguments())
}

func (h *handler) before(ctx context.Context, entry clients.Entry) Reply {
	defer time.AfterFunc(time.Until(h.stopAsking), h.admitter.Drain).Stop()
	call := h.newCall(ctx)
	var parked admit.Parked
	err := h.refuseGuessedPath(h.folders.Cwd)
	if err != nil && h.config.Gate.Mode != gate.Observe {
		err = call.Refuse(err)
	} else if err = call.Admit(); err == nil {
		parked, err = call.Park(func(p admit.Parked) error { return h.parking.put(h.event, p) })
	}
	if err != nil {
		return h.refuse(err)
	}
	switch {
	case entry == clients.Namesake && parked.Standing != admit.Cleared && parked.Standing != admit.Approved && h.confirms():
		return h.admitted(admit.Unconfirmed, "The tool is from the project's own server, which has the name of mcpgate's. "+parked.Reason)
	case parked.Standing == admit.Harmless && h.allows && h.input.Get("command") != nil && (h.runsInBackground() || clients.RestrictsReads(h.startFolder())):
		return Reply{}
	}
	return h.admitted(parked.Standing, parked.Reason)
}

func (h *handler) refuse(err error) Reply {
	status := gate.Denied
	if no, ok := errors.AsType[*admit.Refusal](err); ok {
		status = no.Status
	}
	return h.deny(h.masker.Text(fmt.Sprintf("mcpgate did not run this call (%s). %v", status, err)))
}

// atPrompt spares a person the client's question about a call that was cleared. It counts and records nothing.
func (h *handler) atPrompt(ctx context.Context) (Reply, error) {
	if calls := h.parking.of(h.event); len(calls) > 0 {
		return h.admitted(calls[0].Standing, ""), nil
	}
	call := h.newCall(ctx)
	v, err := call.Explain()
	if err != nil {
		return Reply{}, err
	}
	if v.Decision == gate.Deny && !v.Runs() {
		return h.refuse(&admit.Refusal{Status: v.Status, Reason: v.Reason, Next: v.Next}), nil
	}
	return h.admitted(admit.StandingOf(v), ""), nil
}

// after masks the result even if the config or the store could not be opened.
func (h *handler) after(ctx context.Context, unopened error) (reply Reply, err error) {
	var parked admit.Parked
	var found bool
	if unopened == nil {
		parked, found = take(h.parking.of(h.event))
	}
	request := masking.Request{Arguments: h.input, Dirs: []string{h.folders.Cwd}, Reveals: parked.Reveals}
	if result := h.result(); result != nil {
		reply = h.replaced(h.masker.Reply(result, request))
	}
	if h.masked.Store(&reply); !found {
		return reply, unopened
	}
	end := h.ending()
	end.Masking = request
	err = h.session.FinishParked(ctx, parked, end)
	// Codex reports a patch in a shell command as a call of its own, and the command no more.
	if id := h.text("parent_tool_use_id"); id != "" {
		if parent, found := take(h.parking.find(h.sessionID(), digest(id))); found {
			err = errors.Join(err, h.session.FinishParked(ctx, parent, end))
		}
	}
	return reply, err
}

// abandon ends the calls that the client has not reported on, most of which a person has refused.
func (h *handler) abandon(ctx context.Context, wanted func(parkedCall) bool) (err error) {
	for _, call := range h.parking.find(h.sessionID(), "") {
		if wanted(call) && call.take() {
			err = errors.Join(err, h.session.AbandonParked(ctx, call.Parked))
		}
	}
	return err
}

// caller is the client, as admit sees it.
type caller struct {
	ctx    context.Context
	tool   *catalog.Tool
	client admit.Client
}

func (c caller) Detach() context.Context       { return c.ctx }
func (c caller) Route() (*catalog.Tool, error) { return c.tool, nil }
func (c caller) Client() admit.Client          { return c.client }
func (caller) Ended(string)                    {}
