package admit

import (
	"context"
	"errors"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/machine"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// AdmitRead judges the reading of a URI, which never asks. src is nil if no server has it.
// Unless the read is refused, finish must be given its outcome. The record calls it name.
func (s *Session) AdmitRead(wait Waiter, name string, src *catalog.Source, uri string) (finish func(outcome string), no *Refusal) {
	began, facts, arguments := time.Now(), gate.Server{Local: true}, wire.Object("uri", wire.Quote(uri))
	if src != nil {
		facts = src.GateFacts()
	}
	v := s.options.Config().Policy.DecideResource(uri, facts, gate.Call{Principal: s.about.Principal, Disk: &machine.Disk{}})
	v.Reason = s.options.Masker.Derived(v.Reason, arguments)
	finish = func(outcome string) {
		entry := s.entry(name, arguments, &v, began, outcome)
		entry.Server = facts.Name
		s.endRecord(recordRef{}, entry)
	}
	if !v.Runs() {
		no = refusalOf(&v)
		finish(string(no.Status))
		return nil, no
	}
	if src != nil {
		if s.history.Add(&v); s.shared != nil {
			s.shared.trySave(wait)
		}
	}
	return finish, nil
}

// AdmitSampling asks a person before an untrusted server uses the client's model.
// The question and the record call it name.
func (s *Session) AdmitSampling(ctx context.Context, client Client, name string, src *catalog.Source, params wire.JSON) (err error) {
	began, v := time.Now(), s.options.Config().Policy.DecideSampling(src.GateFacts())
	var outcome approval.Outcome
	switch {
	case v.Runs():
	case v.Decision == gate.Deny:
		err = refusalOf(&v)
	default:
		question := s.newQuestion(client, s.subject(src, name), v, params.Without("_meta"), params)
		question.Kind = approval.KindSampling
		for err = errAgain; errors.Is(err, errAgain); {
			outcome, err = (&dialog{session: s, client: client, wait: true}).ask(ctx, question)
		}
	}
	entry, ref := s.entry(name, params, &v, began, ""), recordRef{}
	entry.Server, entry.Approver = src.Name, outcome.By
	ended := string(gate.Declined)
	if err == nil && v.Level > annotations.Low {
		ended = string(gate.Denied)
		ref, err = s.beginRecord(ctx, entry)
	}
	if entry.Outcome = ended; err == nil {
		entry.Outcome = store.OutcomeOK
	}
	if s.endRecord(ref, entry); err != nil {
		return s.refusalFor(err)
	}
	return nil
}
