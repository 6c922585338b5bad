package proxy

import (
	"github.com/mcpgate/mcpgate/internal/names"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// route finds the tool in a list that its server has confirmed.
func (c *call) route() error {
	modern := c.request.Client.Modern
	for awaited := map[*instance]bool(nil); ; {
		c.catalogue = c.session.catalogue(modern)
		c.tool = c.catalogue.byName[c.name]
		next := c.unconfirmed(awaited)
		if next == nil {
			break
		}
		if awaited == nil {
			awaited = map[*instance]bool{}
		}
		awaited[next] = true
		if _, err := next.await(c.request.Detach()); err != nil && (c.tool != nil || c.request.Context().Err() != nil) {
			return unavailable(next, err)
		}
	}
	if c.tool == nil {
		if t := c.catalogue.calledByApp(c.request.Client, c.name); t != nil {
			c.name = t.name
			return c.route()
		}
		return c.unknownTool()
	}
	c.instance, c.maxResult, c.outputSchema = c.tool.source.instance, c.tool.settings.MaxResult, c.tool.outputSchema
	if changed, err := c.instance.takeRoots(c.request); err != nil {
		return err
	} else if changed {
		return c.route()
	}
	if !c.tool.source.listing.live {
		return unavailable(c.instance, errStopped)
	}
	if c.tool.mirrored != nil {
		if err := c.request.CheckParamHeaders(c.tool.mirrored); err != nil {
			return err
		}
	}
	return nil
}

// unconfirmed returns an instance that has the tool, or may turn out to have it,
// and whose list is not current.
func (c *call) unconfirmed(awaited map[*instance]bool) *instance {
	if c.tool != nil {
		src := c.tool.source
		current := src.instance.ready() != nil && src.instance.listing.Load() == src.listing
		if current || awaited[src.instance] {
			return nil
		}
		return src.instance
	}
	for _, src := range c.catalogue.sources {
		if in := src.instance; !awaited[in] && src.couldList(c.name) && (in.ready() == nil || in.listing.Load() != src.listing) {
			return in
		}
	}
	return nil
}

func (b *backend) couldList(name string) bool {
	for _, tool := range b.Tools {
		if tool.Alias == name {
			return true
		}
	}
	return names.CouldOwn(b.Prefix, name)
}

func (c *call) unknownTool() error {
	for _, src := range c.catalogue.sources {
		if failure := src.instance.lastFailure(); failure != nil && src.couldList(c.name) {
			return wire.Errorf(wire.CodeInvalidParams, "Unknown tool: %s. The server %q is not running: %v", wire.Visible(c.name), src.Name, c.catalogue.settings.shownFailure(failure))
		}
	}
	for _, t := range c.catalogue.tools {
		if t.def.Name == c.name {
			return wire.Errorf(wire.CodeInvalidParams, "Unknown tool: %s. Did you mean %s?", wire.Visible(c.name), t.name)
		}
	}
	return wire.Errorf(wire.CodeInvalidParams, "Unknown tool: %s", wire.Visible(c.name))
}
