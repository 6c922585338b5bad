package proxy

import (
	"crypto/sha256"
	"slices"
	"time"
)

// announceChanges tells clients when their tools really differ, until Close.
func (p *Proxy) announceChanges() {
	for {
		select {
		case <-p.changed:
		case <-p.ctx.Done():
			return
		}
		for _, s := range p.openSessions() {
			s.announceTools(false)
			s.announceTools(true)
		}
		time.Sleep(mergeChanges)
	}
}

// sawTools notes which tools the client has been sent.
func (s *session) sawTools(modern bool, c *catalogue) {
	s.mu.Lock()
	s.toolsSeen[eraIndex(modern)] = c.digest()
	s.mu.Unlock()
	s.announceTools(modern) // they may have changed on the way
	s.proxy.publishTools(c)
}

func (s *session) announceTools(modern bool) {
	seen := &s.toolsSeen[eraIndex(modern)]
	s.mu.Lock()
	knowsNone := *seen == [sha256.Size]byte{}
	s.mu.Unlock()
	if knowsNone {
		return
	}
	digest := s.catalogue(modern).digest()
	s.mu.Lock()
	changed := *seen != digest
	*seen = digest
	s.mu.Unlock()
	if changed {
		s.announce(modern, "tools")
	}
}

func (s *session) announce(modern bool, list string) {
	for _, l := range s.allListeners() {
		if l.modern() == modern && l.wants(list) {
			s.tell(l, "notifications/"+list+"/list_changed", nil)
		}
	}
}

// announceOther tells the clients that use in, or with nil all, of a changed list.
func (p *Proxy) announceOther(in *instance, list string) {
	for _, s := range p.openSessions() {
		for _, modern := range []bool{false, true} {
			v := s.views[eraIndex(modern)].Load()
			if v != nil && (in == nil || slices.ContainsFunc(v.sources, func(src *source) bool { return src.instance == in })) {
				s.announce(modern, list)
			}
		}
	}
}

// announceArrival tells clients that listed without this server of its prompts and resources.
func (in *instance) announceArrival(l *listing) {
	for _, list := range []string{"prompts", "resources"} {
		if l.hello.Has(list) {
			in.proxy.announceOther(in, list)
		}
	}
}
