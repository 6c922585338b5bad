package views

import (
	"slices"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
)

// UnavailableError means that a tool's server cannot take calls.
type UnavailableError struct{ Err error }

func (e *UnavailableError) Error() string { return e.Err.Error() }

// Route finds a tool in a list that its server has confirmed, and waits for that if need be.
// An error is an [*UnavailableError], which comes with the tool, a [*wire.Error] or the context's.
func (w *Viewer) Route(wait Waiter, client *wire.Client, name string) (*Tool, error) {
	for awaited := []*servers.Instance(nil); ; {
		v := w.Now()
		t := v.tools[name]
		if next := v.unconfirmed(name, awaited); next != nil {
			awaited = append(awaited, next)
			ctx := wait.Detach()
			if _, err := next.Await(ctx); err != nil && ctx.Err() != nil {
				return t, ctx.Err()
			} else if err != nil && t != nil {
				return t, &UnavailableError{err}
			}
			continue
		}
		if t == nil {
			if t = v.calledByApp(client, name); t == nil {
				return nil, w.unknownTool(v, name)
			}
			return w.Route(wait, client, t.Name)
		}
		if !t.From.Listing.Live {
			return t, &UnavailableError{servers.ErrStopped}
		}
		return t, nil
	}
}

// unconfirmed returns an instance that has the tool, or may turn out to have it,
// and whose list is not current.
func (v *View) unconfirmed(name string, awaited []*servers.Instance) *servers.Instance {
	t := v.tools[name]
	for _, src := range v.Sources {
		if (t != nil && t.From == src || t == nil && src.CouldList(name)) && !src.current() && !slices.Contains(awaited, src.Instance) {
			return src.Instance
		}
	}
	return nil
}

func (w *Viewer) unknownTool(v *View, name string) error {
	for _, src := range v.Sources {
		if failure := src.Instance.Failure(); failure != nil && src.CouldList(name) {
			return wire.Errorf(wire.CodeInvalidParams, "Unknown tool: %s. The server %q is not running: %v", wire.Visible(name), src.Name, w.cache.servers.ForCaller(failure))
		}
	}
	for _, t := range v.Catalog.Tools {
		if t.Definition.Name == name {
			return wire.Errorf(wire.CodeInvalidParams, "Unknown tool: %s. Did you mean %s?", wire.Visible(name), t.Name)
		}
	}
	return wire.Errorf(wire.CodeInvalidParams, "Unknown tool: %s", wire.Visible(name))
}
