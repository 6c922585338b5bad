package admit

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// recordRef names the record that a call got before it ran, if it did.
type recordRef struct {
	// id is the Recorder's name for it.
	id      string
	stored  store.Ref
	written bool
}

// begin puts a call on record if it is above low, or writes files, whose checkpoint needs its id.
// Reads are recorded when they end, unless this process will not see that.
func (c *Call) begin() (err error) {
	if c.Changes() || c.session.about.Parks {
		c.record, err = c.session.beginRecord(c.caller.Detach(), c.entry(""))
	}
	return err
}

func (c *Call) end(outcome string) {
	c.caller.Ended(outcome)
	c.session.endRecord(c.record, c.entry(outcome))
}

// beginRecord records what may not happen unless it is on record. Even after an error, endRecord must follow.
func (a *common) beginRecord(ctx context.Context, entry store.Record) (ref recordRef, err error) {
	if a.options.Recorder != nil {
		ref.id = rand.Text()
		if err := a.options.Recorder(ctx, ref.id, entry); err != nil {
			return ref, err
		}
	}
	ref.stored, err = a.options.Store.Begin(ctx, entry)
	ref.written = err == nil
	return ref, err
}

// endRecord records an outcome. Its ref is zero if nothing was begun.
func (a *common) endRecord(ref recordRef, entry store.Record) {
	switch {
	case ref.written:
		a.options.Store.Fail(ref.stored, entry.Outcome, entry.Duration, entry.Error)
	case ref.stored == store.Ref{}:
		a.options.Store.Append(entry)
	default:
		a.options.Store.Refuse(ref.stored, entry)
	}
	if a.options.Recorder == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeWait)
	defer cancel()
	if err := a.options.Recorder(ctx, cmp.Or(ref.id, rand.Text()), entry); err != nil {
		a.options.Masker.Log.Error("the Recorder did not take a call's outcome", "tool", entry.Tool, "error", err)
	}
}

// RecordUnread records a request that was refused before the gate could read it.
func (s *Session) RecordUnread(tool string, arguments wire.JSON, why error) {
	s.endRecord(recordRef{}, s.entry(tool, arguments, &gate.Verdict{Reason: why.Error()}, time.Now(), string(gate.Invalid)))
}

func (c *Call) entry(outcome string) store.Record {
	if c.record.written && c.session.options.Recorder == nil { // the store has the rest
		return store.Record{Outcome: outcome, Duration: time.Since(c.Began), Error: c.failure}
	}
	entry := c.session.entry(c.Name, c.Arguments, &c.Verdict, c.Began, outcome)
	entry.Approver, entry.Origin, entry.Error = c.approver, c.origin(), c.failure
	if c.Tool != nil {
		entry.Server, entry.Facts = c.Tool.Source.Name, c.replayFacts()
	}
	return entry
}

func (s *Session) entry(tool string, arguments wire.JSON, v *gate.Verdict, began time.Time, outcome string) store.Record {
	masker := s.options.Masker
	tool = masker.Text(tool) // before it is cut
	entry := store.Record{
		Time: began, Principal: s.about.Principal.Name, Session: s.id(),
		Tool: tool[:min(len(tool), 256)], Arguments: masker.JSON(arguments),
		Class: string(v.Class), Decision: string(cmp.Or(v.Decision, gate.Deny)), Rule: v.Rule, Reason: masker.Text(v.Reason),
		Outcome: outcome, Duration: time.Since(began),
	}
	if v.Level.Valid() {
		entry.Level = v.Level.String()
	}
	return entry
}

// Facts is what a record holds, beyond its own fields, for a replay.
type Facts struct {
	// Digest is the server's, under which its tool list is saved. Name is its own for the tool.
	Digest string `json:"digest"`
	Name   string `json:"name"`
	// Policy is what the config decided, before grants and budgets.
	Policy      gate.Decision `json:"policy"`
	Groups      []string      `json:"groups,omitempty"`
	StoredTrust bool          `json:"stored_trust,omitempty"`
	Unaccepted  bool          `json:"unaccepted,omitempty"`
	Quarantined bool          `json:"quarantined,omitempty"`
	ReadPrivate bool          `json:"read_private,omitempty"`
	ReadPage    bool          `json:"read_page,omitempty"`
	SawOutside  bool          `json:"saw_outside,omitempty"`
	// NoSandbox and NoCheckpoint say what the machine could not give the server's workspace.
	NoSandbox    bool `json:"no_sandbox,omitempty"`
	NoCheckpoint bool `json:"no_checkpoint,omitempty"`
	// Folders is set for a client's own tool.
	Folders catalog.Folders `json:"folders,omitzero"`
}

// encodedFacts are [Facts] with all that they were made from.
type encodedFacts struct {
	tool         *catalog.Tool
	history      *gate.History
	policy       gate.Decision
	noCheckpoint string
	json         []byte
}

func (c *Call) replayFacts() []byte {
	s, t := c.session, c.judged
	if t == nil { // the gate never saw the call
		return nil
	}
	if last := s.replayFacts.Load(); last != nil && last.tool == t && last.history == c.history && last.policy == c.policy && last.noCheckpoint == c.noCheckpoint {
		return last.json
	}
	encoded, _ := json.Marshal(Facts{ // strings and booleans always encode
		Digest: t.Source.Program, Name: t.Definition.Name, Policy: c.policy, Groups: s.about.Principal.Groups,
		StoredTrust: t.Source.Trusted && !t.Source.Trust, Unaccepted: t.Definition.Unaccepted, Quarantined: t.Definition.Changed,
		ReadPrivate: c.history.ReadPrivate, ReadPage: c.history.ReadPage, SawOutside: c.history.SawOutside,
		NoSandbox: t.Source.Workspace != "" && t.Source.Sandbox == nil, NoCheckpoint: c.noCheckpoint != "", Folders: t.Folders(),
	})
	s.replayFacts.Store(&encodedFacts{t, c.history, c.policy, c.noCheckpoint, encoded})
	return encoded
}
