package proxy

import (
	"context"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

func (s *session) getPrompt(r *front.Request) {
	if e, ok := s.findPrompt(r, r.Params); ok {
		new(passing).pass(s, r, e.source, renamed(r.Params, "name", e.id))
	}
}

// findPrompt finds the prompt that object names, or fails the request.
func (s *session) findPrompt(r *front.Request, object wire.JSON) (entry, bool) {
	name := object.Get("name").Text()
	e, ok := s.find(r, prompts, name)
	if !ok {
		r.Fail(wire.Errorf(wire.CodeInvalidParams, "Unknown prompt: %s", wire.Visible(name)))
	}
	return e, ok
}

// renamed sets a member to text, and keeps its spelling if it says that already.
func renamed(object wire.JSON, key, text string) wire.JSON {
	if object.Get(key).Is(text) {
		return object
	}
	return object.With(key, wire.Quote(text))
}

func (s *session) complete(r *front.Request) {
	ref := r.Params.Get("ref")
	var src *source
	if ref.Get("type").Is("ref/prompt") {
		e, ok := s.findPrompt(r, ref)
		if !ok {
			return
		}
		src, ref = e.source, renamed(ref, "name", e.id)
	} else {
		var uri string
		if src, uri = s.findResource(r, ref.Get("uri").Text()); src == nil {
			r.Fail(resourceNotFound(uri))
			return
		}
		ref = renamed(ref, "uri", uri)
	}
	if hello := src.listing.hello; !hello.Has("completions") && len(s.catalogue(r.Client.Modern).sources) > 1 {
		r.Reply(wire.JSON(`{"completion":{"values":[]}}`))
		return
	}
	new(passing).pass(s, r, src, r.Params.With("ref", ref))
}

func (s *session) setLogLevel(r *front.Request) {
	level := r.Params.Get("level").Text()
	if wire.Severity(level) < 0 {
		r.Fail(wire.Errorf(wire.CodeInvalidParams, "%q is not a log level", level))
		return
	}
	s.front.SetLogLevel(level)
	ctx, cancel := context.WithTimeout(r.Detach(), lastSeenWait)
	defer cancel()
	for _, src := range s.catalogue(false).sources {
		if server := src.instance.start(nil); server != nil {
			server.SetLogLevel(ctx, level)
		}
	}
	r.Reply(wire.Empty)
}
