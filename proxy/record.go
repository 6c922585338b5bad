package proxy

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/replay"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// A Recorder keeps the audit record.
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
	Level                            annotations.Level
	Decision                         gate.Decision
	Rule, Reason, Approver           string
	// Outcome is ok, tool_error, error, cancelled, unknown, task or a [gate.Status].
	Outcome  string
	Duration time.Duration
}

// auditRef names the record that a call got before it was forwarded, if it did.
type auditRef struct {
	begun  bool
	stored store.Ref
	id     string
}

// record puts a call above low on record. Reads are recorded when they end.
func (c *call) record() (err error) {
	if c.verdict.Level == annotations.Low {
		return nil
	}
	p, ctx := c.session.proxy, c.request.Detach()
	if p.options.Recorder != nil {
		c.audit.id = rand.Text()
		err = p.options.Recorder.Record(ctx, publicRecord(c.audit.id, c.entry("")))
	} else {
		c.audit.stored, err = p.store.Begin(ctx, c.entry(""))
	}
	c.audit.begun = err == nil
	return err
}

func (c *call) recordOutcome(outcome string) {
	c.observe(outcome)
	if c.ended != nil {
		c.ended(outcome)
	}
	p := c.session.proxy
	switch {
	case c.audit.stored == store.Ref{}:
		p.append(c.audit.id, c.entry(outcome))
	case c.audit.begun:
		p.store.Finish(c.audit.stored, outcome, time.Since(c.began))
	default:
		p.store.Refuse(c.audit.stored, c.entry(outcome))
	}
}

func (c *call) entry(outcome string) store.Record {
	entry := c.session.entry(c.name, c.arguments, &c.verdict, c.began, outcome)
	entry.Approver = c.approver
	if c.tool != nil {
		entry.Server, entry.Facts = c.tool.source.Name, c.replayFacts()
	}
	return entry
}

func (s *session) entry(tool string, arguments wire.JSON, v *gate.Verdict, began time.Time, outcome string) store.Record {
	masker := s.proxy.masker
	tool = masker.Text(tool) // before it is cut
	entry := store.Record{
		Time: began, Principal: s.front.Principal.Name, Session: s.id(),
		Tool: tool[:min(len(tool), 256)], Arguments: masker.JSON(arguments),
		Class: string(v.Class), Decision: string(cmp.Or(v.Decision, gate.Deny)), Rule: v.Rule, Reason: masker.Text(v.Reason),
		Outcome: outcome, Duration: time.Since(began),
	}
	if v.Level.Valid() {
		entry.Level = v.Level.String()
	}
	return entry
}

// append records something that has ended.
func (p *Proxy) append(id string, entry store.Record) {
	if p.options.Recorder == nil {
		p.store.Append(entry)
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeWait)
	defer cancel()
	if err := p.options.Recorder.Record(ctx, publicRecord(cmp.Or(id, rand.Text()), entry)); err != nil {
		p.log.Error("a call's outcome was not recorded", "tool", entry.Tool, "error", err)
	}
}

// appendNow is append for what may not happen unless it is on record.
func (p *Proxy) appendNow(ctx context.Context, entry store.Record) error {
	if p.options.Recorder != nil {
		return p.options.Recorder.Record(ctx, publicRecord(rand.Text(), entry))
	}
	ref, err := p.store.Begin(ctx, entry)
	if err != nil {
		entry.Outcome = string(gate.Denied)
		p.store.Refuse(ref, entry)
		return err
	}
	p.store.Finish(ref, entry.Outcome, entry.Duration)
	return nil
}

func publicRecord(id string, e store.Record) Record {
	level, _ := annotations.ParseLevel(e.Level) // an unknown tool has none
	return Record{
		ID: id, Time: e.Time, Principal: e.Principal, Session: e.Session, Server: e.Server, Tool: e.Tool,
		Arguments: e.Arguments, Class: annotations.Class(e.Class), Level: level, Decision: gate.Decision(e.Decision),
		Rule: e.Rule, Reason: e.Reason, Approver: e.Approver, Outcome: e.Outcome, Duration: e.Duration,
	}
}

// Refused implements [front.Handler]: a call that was never handled is on record too.
func (s *session) Refused(m *wire.Message, err error) {
	if m.Method == "tools/call" {
		verdict := gate.Verdict{Reason: err.Error()}
		s.proxy.append("", s.entry(m.Params.Get("name").Text(), m.Params.Get("arguments"), &verdict, time.Now(), string(gate.Invalid)))
	}
}

// factsCache holds a tool's last replay facts, which seldom differ between calls.
type factsCache = atomic.Pointer[cachedFacts]

type cachedFacts struct {
	history *gate.History // the session's own, so it stands for the principal too
	policy  gate.Decision
	encoded []byte
}

func (c *call) replayFacts() []byte {
	t := c.tool
	if last := t.facts.Load(); last != nil && last.history == c.history && last.policy == c.policy {
		return last.encoded
	}
	if c.history == nil { // the gate never saw the call
		return nil
	}
	encoded := replay.Facts{
		Digest: t.source.digest, Name: t.def.Name, Policy: c.policy, Groups: c.session.front.Principal.Groups,
		StoredTrust: t.source.trusted && !t.source.Trust, Unaccepted: t.def.unaccepted, Quarantined: t.def.changed,
		ReadPrivate: c.history.ReadPrivate, ReadPage: c.history.ReadPage, SawOutside: c.history.SawOutside,
	}.Encode()
	t.facts.Store(&cachedFacts{c.history, c.policy, encoded})
	return encoded
}
