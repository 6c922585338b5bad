package dispatch

import (
	"context"
	"slices"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// takeRoots gets the roots that come with a modern call, or that its server still waits for.
func (c *call) takeRoots() error {
	r := c.request
	if err := c.instance.NoteRoots(nil, r.Params.Get("inputResponses")); err != nil {
		return err
	}
	if r.Session.Sole {
		c.instance.FetchLateRoots(func(question wire.JSON) (wire.JSON, error) { return r.Ask(r.Detach(), question) })
	}
	return nil
}

// Ask implements [upstream.Listener]. Roots that a server gets in the middle of a
// call can change what the call's paths mean, so it is judged again first.
func (c *call) Ask(ctx context.Context, question wire.JSON) (wire.JSON, error) {
	responses, err := c.relay.Ask(ctx, question)
	if err != nil || slices.Equal(c.instance.Roots(), c.tool.Source.Roots) {
		return responses, err
	}
	now := c.viewer(c.request).Now().Tool(c.tool.Name)
	if now == nil {
		return nil, wire.Errorf(wire.CodeInternal, "mcpgate: the tool has gone")
	}
	if !c.admission.HoldsFor(now.Tool) {
		return nil, wire.Errorf(wire.CodeInternal, "mcpgate kept the client's roots from the server: with them the call is no longer allowed. Make it again, with absolute paths.")
	}
	return responses, nil
}
