package dispatch

import (
	"context"
	"errors"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
	"github.com/mcpgate/mcpgate/proxy/internal/upstream"
	"github.com/mcpgate/mcpgate/proxy/internal/views"
)

// forwarding is a request other than a tool call, on its way to a server.
type forwarding struct {
	relay
	// edit and ended may be nil.
	edit  func(result wire.JSON) wire.JSON
	ended func(reply *wire.Message, err error)
}

// start sends r to src with these params, once its server is ready.
func (f *forwarding) start(s *session, r *front.Request, src *views.Source, params wire.JSON) {
	f.session, f.request, f.instance, f.maxResult = s, r, src.Instance, src.MaxResult
	f.masking.Dirs, f.masking.Arguments = src.Facts.Dirs, params
	var err error
	if !src.Instance.Ready() {
		_, err = src.Instance.Await(r.Detach())
	}
	if err == nil {
		err = f.send(&upstream.Call{Params: params, Timeout: src.Timeout, Owner: f})
	}
	if err != nil {
		f.Finish(nil, err)
	}
}

// Finish implements [upstream.Owner].
func (f *forwarding) Finish(reply *wire.Message, err error) {
	if f.ended != nil {
		f.ended(reply, err)
	}
	if clientError, refused := errors.AsType[*wire.Error](err); refused {
		f.request.Fail(clientError)
	} else if err != nil {
		f.request.Fail(wire.Errorf(wire.CodeInternal, "mcpgate: the server %q gave no answer: %s", f.instance.Name, f.Masker.Text(f.Servers.ForCaller(err).Error())))
	} else {
		f.answer(reply, f.edit)
	}
}

func (s *session) getPrompt(r *front.Request) {
	if e, err := s.viewer(r).FindPrompt(r, r.Params.Get("name").Text()); err != nil {
		r.Fail(err)
	} else {
		new(forwarding).start(s, r, e.From, r.Params.WithText("name", e.ID))
	}
}

func (s *session) complete(r *front.Request) {
	ref, viewer := r.Params.Get("ref"), s.viewer(r)
	var src *views.Source
	if ref.Get("type").Is("ref/prompt") {
		e, err := viewer.FindPrompt(r, ref.Get("name").Text())
		if err != nil {
			r.Fail(err)
			return
		}
		src, ref = e.From, ref.WithText("name", e.ID)
	} else {
		var uri string
		if src, uri = viewer.FindResource(r, ref.Get("uri").Text()); src == nil {
			r.Fail(resourceNotFound(uri))
			return
		}
		ref = ref.WithText("uri", uri)
	}
	if !src.Listing.Has("completions") && len(viewer.Now().Sources) > 1 {
		r.Reply(wire.JSON(`{"completion":{"values":[]}}`))
		return
	}
	new(forwarding).start(s, r, src, r.Params.With("ref", ref))
}

func (s *session) setLogLevel(r *front.Request) {
	level := r.Params.Get("level").Text()
	if wire.Severity(level) < 0 {
		r.Fail(wire.Errorf(wire.CodeInvalidParams, "%q is not a log level", level))
		return
	}
	s.front.SetLogLevel(level)
	ctx, cancel := context.WithTimeout(r.Detach(), servers.BriefWait)
	defer cancel()
	for _, src := range s.viewer(r).Now().Sources {
		if server := src.Instance.Wake(); server != nil {
			server.SetLogLevel(ctx, level)
		}
	}
	r.Reply(wire.Empty)
}
