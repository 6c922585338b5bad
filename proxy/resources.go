package proxy

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/machine"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

// serverTag ends a URI that several servers offer. Every other URI passes as it is.
const serverTag = "#mcpgate-server="

func tagged(uri, server string) string { return uri + serverTag + url.QueryEscape(server) }

func resourceNotFound(uri string) *wire.Error {
	return wire.Errorf(wire.CodeResourceNotFound, "Resource not found").WithData(wire.Object("uri", wire.Quote(uri)))
}

func (s *session) readResource(r *front.Request) {
	began, asked := time.Now(), r.Params.Get("uri").Text()
	src, uri := s.findResource(r, asked)
	facts := gate.Server{Local: true}
	if src != nil {
		facts = src.currentFacts()
	}
	verdict := s.proxy.settings.Load().gate.DecideResource(uri, facts, gate.Call{Principal: s.front.Principal, Disk: &machine.Disk{}})
	verdict.Reason = s.proxy.masker.Derived(verdict.Reason, r.Params)
	record := func(outcome string) {
		entry := s.entry(r.Method, wire.Object("uri", wire.Quote(uri)), &verdict, began, outcome)
		entry.Server = facts.Name
		s.proxy.append("", entry)
	}
	switch {
	case !verdict.Runs():
		no := refusalOf(&verdict)
		record(string(no.status))
		r.Fail(wire.Errorf(wire.CodeInvalidRequest, "mcpgate did not read the resource (%s). %v", no.status, no).
			WithData(wire.Object(decisionKey, describe(&verdict, no))))
		return
	case src == nil:
		record(string(gate.Invalid))
		r.Fail(resourceNotFound(asked))
		return
	}
	s.remember(&verdict)
	s.shared.trySave(r)
	read := &passing{ended: func(reply *wire.Message, err error) {
		if err != nil || reply.Error != nil {
			record(store.OutcomeError)
		} else {
			record(store.OutcomeOK)
		}
	}}
	read.edit = func(result wire.JSON) wire.JSON {
		if uri != asked {
			result = withContentsURI(result, uri, asked)
		}
		if s.proxy.settings.Load().guarded && result.Get("cacheScope") != nil {
			result = result.With("cacheScope", wire.Quote("private")) // the server does not know who may read it here
		}
		return result
	}
	read.pass(s, r, src, renamed(r.Params, "uri", uri))
}

func withContentsURI(result wire.JSON, own, shown string) wire.JSON {
	contents := slices.Collect(result.Get("contents").Elements())
	for i, content := range contents {
		if content.Get("uri").Is(own) {
			contents[i] = content.With("uri", wire.Quote(shown))
		}
	}
	return result.With("contents", wire.Array(contents...))
}

// findResource returns the server to read a URI from, and its own spelling of it.
// A URI is never offered to a server that has no claim to it.
func (s *session) findResource(r *front.Request, uri string) (*source, string) {
	c := s.settled(r.Client.Modern, listWait, r.Detach)
	pick := func(owns func(*source) bool) *source {
		if i := slices.IndexFunc(c.sources, owns); i >= 0 {
			return c.sources[i]
		}
		return nil
	}
	if i := strings.LastIndex(uri, serverTag); i >= 0 {
		return pick(func(src *source) bool { return tagged(uri[:i], src.Name) == uri }), uri[:i]
	}
	if src := c.soleLister(uri); src != nil {
		return src, uri
	}
	s.mu.Lock()
	linked, _ := s.links.get(uri)
	s.mu.Unlock()
	if src := pick(func(src *source) bool { return linked != nil && src.Name == linked.pool.server.Name }); src != nil {
		return src, uri
	}
	if len(c.sources) == 1 {
		return c.sources[0], uri
	}
	if offering := c.offeringResources(); len(offering) == 1 {
		return offering[0], uri
	}
	for _, t := range c.tools {
		if strings.HasPrefix(uri, "ui://") && appOf(t.def.raw) == uri {
			return t.source, uri
		}
	}
	if src, score := s.fetchAll(r, true, resources, templates).bestClaim(uri); score >= claimByTemplate {
		return src, uri
	}
	src, _ := s.fetchAll(r, false, resources, templates).bestClaim(uri)
	return src, uri
}

func (c *catalogue) offeringResources() []*source {
	return slices.DeleteFunc(slices.Clone(c.sources), func(src *source) bool { return !src.listing.hello.Has("resources") })
}

// The strengths of a server's claim to a URI. Below these, it is the length of the
// start that the URI shares with one of the server's.
const (
	claimByTemplate = 1 << 20
	claimByList     = 1 << 30
)

// bestClaim returns the server with the best claim to a URI. A mere likeness
// counts only if it covers the scheme and no other server has as much.
func (c *catalogue) bestClaim(uri string) (best *source, score int) {
	tied := false
	for _, src := range c.sources {
		if claim := src.instance.claim(uri); claim > score {
			best, score, tied = src, claim, false
		} else if claim == score {
			tied = true
		}
	}
	if score < claimByTemplate && (tied || !strings.Contains(uri[:score], ":")) {
		return nil, 0
	}
	return best, score
}

func (in *instance) claim(uri string) (score int) {
	for _, kind := range []listKind{resources, templates} {
		items, _ := in.items(kind)
		for _, it := range items {
			if it.id == uri {
				return claimByList
			}
			shared := 0
			for shared < min(len(uri), len(it.id), claimByTemplate-1) && uri[shared] == it.id[shared] {
				shared++
			}
			if kind == templates && fitsTemplate(uri, it.id) {
				shared += claimByTemplate
			}
			score = max(score, shared)
		}
	}
	return score
}

func fitsTemplate(uri, template string) bool {
	parsed, err := uritemplate.New(template)
	return err == nil && parsed.Regexp().MatchString(uri)
}
