package hook

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/internal/admit"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const maxEvent = 64 << 20

// An event is what a client tells its hook.
type event struct {
	dialect
	wire.JSON
	name   string
	moment moment
	came   time.Time
	// guest names the sender if that is another client, which has loaded this one's settings.
	guest string
	// tool is the client's own name for it, and input its arguments, as an object.
	tool  string
	input wire.JSON
}

func readEvent(input io.Reader, d dialect) (*event, error) {
	came := time.Now()
	data, err := wire.ReadAll(input, -1, maxEvent)
	if err == nil {
		data = bytes.TrimSpace(data)
		err = wire.Valid(data)
	}
	if err != nil {
		return nil, fmt.Errorf("the hook's input is not an event in JSON (%w); `mcpgate install` sets the hook up", err)
	}
	e := &event{dialect: d, JSON: data, came: came}
	e.name, e.tool = e.text("hook_event_name"), e.text("tool_name", "toolName")
	var known bool
	// Copilot's own form names no event. Whatever else tells of a call with no result is judged too.
	if e.moment, known = moments[e.name]; !known && e.tool != "" && e.Get("tool_response") == nil && e.Get("toolResult") == nil {
		e.moment = beforeCall
	}
	if e.guest = e.guestName(); e.name == "" && e.Get("timestamp") == nil {
		return nil, errors.New("the hook's input has no hook_event_name; `mcpgate install` sets the hook up")
	}
	e.input = e.arguments()
	return e, nil
}

// text returns the first of some members that holds text.
func (e *event) text(keys ...string) (text string) {
	for _, key := range keys {
		text = cmp.Or(text, e.Get(key).Text())
	}
	return text
}

func (e *event) guestName() string {
	switch {
	case e.Get("cursor_version") != nil:
		return "cursor"
	case e.moment == beforeCall && e.name != e.before, e.moment == afterCall && e.name != e.after,
		e.client == "claude-code" && e.Get("timestamp") != nil && e.Get("permission_mode") == nil: // VS Code and Copilot CLI
		return "a client with " + e.client + "'s hooks"
	}
	return ""
}

// arguments returns nil if the event has none.
func (e *event) arguments() wire.JSON {
	input := e.Get("tool_input")
	if input == nil {
		input = e.Get("toolArgs")
	}
	if text := wire.JSON(input.Text()); input.Kind() == '"' && e.guest != "" {
		if input = wire.Object("input", input); wire.Valid(text) == nil && text.Kind() == '{' {
			input = text
		}
	}
	if input.Kind() != '{' {
		return nil
	}
	return input
}

// checkCall refuses a call that the gate and the client might read differently.
func (e *event) checkCall() error {
	switch {
	case e.tool == "" || e.input == nil:
		return errors.New("the event lacks a tool_name, or an object as tool_input")
	case !e.Unambiguous() || !e.input.Unambiguous():
		return errors.New("the event repeats a key or is not UTF-8")
	}
	return nil
}

// ending reads how a call went.
func (e *event) ending() admit.Ending {
	end, response := admit.Ending{Outcome: store.OutcomeOK, At: e.came}, e.Get("tool_response")
	switch {
	case e.Get("is_interrupt").IsTrue():
		end.Outcome = store.OutcomeCancelled
	case e.moment == afterFailure, response.Get("error").Kind() == '{', response.Get("isError").IsTrue():
		if end.Outcome, end.Said = store.OutcomeToolError, e.Get("error"); end.Said == nil {
			end.Said = response
		}
	}
	if took, ok := e.Get("duration_ms").Int(); ok {
		end.Took = time.Duration(min(max(took, 1), 1<<40)) * time.Millisecond
	}
	end.Lingers = e.runsInBackground() || response.Get("backgroundTaskId") != nil || startsJob(e.gateArguments().Get("command").Text())
	return end
}

// runsInBackground reports whether the client leaves the command running. What it then prints may pass no hook, and so not be masked.
func (e *event) runsInBackground() bool {
	return slices.Contains(alwaysInBackground, e.tool) || slices.ContainsFunc(inBackground, func(key string) bool { return e.input.Get(key).IsTrue() })
}
