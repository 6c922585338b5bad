package admit

import (
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/machine"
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
