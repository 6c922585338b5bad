package admit

import (
	"context"
	"errors"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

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
	entry.Server, entry.Approver = src.Name, approverOf(outcome)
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

// AdmitSamplingUnasked is for a server's request that no person can be asked about.
func (s *Session) AdmitSamplingUnasked(src *catalog.Source) error {
	if s.options.Config().Policy.DecideSampling(src.GateFacts()).Runs() {
		return nil
	}
	return &Refusal{Reason: "A task of an untrusted server may not sample."}
}
