package dispatch

import (
	"cmp"
	"slices"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
	"github.com/mcpgate/mcpgate/proxy/internal/views"
)

func resourceNotFound(uri string) *wire.Error {
	return wire.Errorf(wire.CodeResourceNotFound, "Resource not found").WithData(wire.Object("uri", wire.Quote(uri)))
}

func (s *session) readResource(r *front.Request) {
	asked := r.Params.Get("uri").Text()
	src, uri := s.viewer(r).FindResource(r, asked)
	finish, no := s.admission.AdmitRead(r, r.Method, cmp.Or(src, &views.Source{}).Source, uri)
	switch {
	case no != nil:
		r.Fail(wire.Errorf(wire.CodeInvalidRequest, "mcpgate did not read the resource (%s). %v", no.Status, no).WithData(wire.Object(decisionKey, describe(no))))
		return
	case src == nil:
		finish(string(gate.Invalid))
		r.Fail(resourceNotFound(asked))
		return
	}
	read := &forwarding{ended: func(reply *wire.Message, err error) {
		if err != nil || reply.Error != nil {
			finish(store.OutcomeError)
		} else {
			finish(store.OutcomeOK)
		}
	}}
	read.edit = func(result wire.JSON) wire.JSON {
		if uri != asked {
			result = withContentsURI(result, uri, asked)
		}
		if s.Servers.Config().Guarded && result.Get("cacheScope") != nil {
			result = result.With("cacheScope", wire.Quote("private")) // the server does not know who may read it here
		}
		return result
	}
	read.start(s, r, src, r.Params.WithText("uri", uri))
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
