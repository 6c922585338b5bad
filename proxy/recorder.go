package proxy

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/store"
)

// A Recorder gets the audit record, beside the store.
type Recorder interface {
	// Record is called once for each call, when it ends. A call above low is also
	// recorded before it is forwarded, with the same ID and no Outcome, and does
	// not run if that fails. Record is called concurrently, and a server's other
	// replies wait for it.
	Record(ctx context.Context, r Record) error
}

// Record is one call, with secrets masked.
type Record struct {
	ID                               string
	Time                             time.Time
	Principal, Session, Server, Tool string
	Arguments                        json.RawMessage
	Class                            annotations.Class
	// Level is zero if the call was refused before it was judged.
	Level                  annotations.Level `json:",omitzero"`
	Decision               gate.Decision
	Rule, Reason, Approver string
	// Outcome is ok, tool_error, error, cancelled, unknown, task or a [gate.Status].
	Outcome  string
	Duration time.Duration
	// Error is the start and the end of what a failed call said.
	Error string `json:",omitempty"`
}

// recorder adapts the program's Recorder, if it has one.
func (p *Proxy) recorder() func(context.Context, string, store.Record) error {
	if p.options.Recorder == nil {
		return nil
	}
	return func(ctx context.Context, id string, e store.Record) error {
		level, _ := annotations.ParseLevel(e.Level) // an unknown tool has none
		return p.options.Recorder.Record(ctx, Record{
			ID: id, Time: e.Time, Principal: e.Principal, Session: e.Session, Server: e.Server, Tool: e.Tool,
			Arguments: slices.Clone(e.Arguments), Class: annotations.Class(e.Class), Level: level, Decision: gate.Decision(e.Decision),
			Rule: e.Rule, Reason: e.Reason, Approver: e.Approver, Outcome: e.Outcome, Duration: e.Duration, Error: e.Error,
		})
	}
}
