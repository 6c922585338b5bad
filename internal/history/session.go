package history

import (
	"maps"
	"sync/atomic"

	"github.com/mcpgate/mcpgate/gate"
)

// maxContacts bounds the hosts and recipients that one session remembers.
const maxContacts = 5000

// Session is one session's history. The zero value is empty, and safe for concurrent use.
type Session struct {
	Trail Trail
	now   atomic.Pointer[gate.History]
}

// Now returns the history so far. That value never changes: an addition makes a new one.
func (s *Session) Now() *gate.History {
	if s.now.Load() == nil {
		s.now.CompareAndSwap(nil, &gate.History{})
	}
	return s.now.Load()
}

// Add takes in what a call reads and whom it contacts.
func (s *Session) Add(v *gate.Verdict) {
	for {
		old := s.Now()
		read := *old
		news := read.Read(v)
		for _, target := range v.Outbound {
			news = news || !old.Contacted[target] && len(old.Contacted) < maxContacts
		}
		if !news {
			return
		}
		next := read // only this copy goes to the heap
		next.Contacted = make(map[string]bool, len(old.Contacted)+len(v.Outbound))
		maps.Copy(next.Contacted, old.Contacted)
		for _, target := range v.Outbound {
			next.Contacted[target] = true
		}
		if s.now.CompareAndSwap(old, &next) {
			return
		}
	}
}
