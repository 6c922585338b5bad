package proxy

import (
	"fmt"
	"strings"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

// offered is what we can serve of each capability that a server may claim.
var offered = []struct{ name, value string }{
	{"prompts", `{"listChanged":true}`},
	{"resources", `{"listChanged":true}`},
	{"logging", `{}`},
	{"completions", `{}`},
}

// servedExtensions holds the extensions whose messages we carry.
var servedExtensions = []string{appsExtension, tasksExtension}

// welcome answers a handshake without waiting for slow servers. One that we know
// nothing of yet may have anything, and a client cannot be told so later.
func (s *session) welcome(r *front.Request) {
	c := s.settled(r.Client.Modern, helloWait, r.Detach)
	capabilities := wire.JSON(`{"tools":{"listChanged":true}}`)
	for _, src := range c.sources {
		hello := src.listing.hello
		unknown := src.listing.id == 0 && src.instance.lastFailure() == nil
		for _, capability := range offered {
			if (unknown || hello.Has(capability.name)) && capabilities.Get(capability.name) == nil {
				capabilities = capabilities.With(capability.name, wire.JSON(capability.value))
			}
		}
		if unknown || hello.Capabilities.Get("resources").Get("subscribe").IsTrue() {
			capabilities = capabilities.With("resources", capabilities.Get("resources").With("subscribe", wire.True))
		}
		if !r.Client.Modern && !hello.Modern && (unknown || hello.Has("tasks")) {
			capabilities = capabilities.With("tasks", wire.JSON(`{"list":{},"cancel":{},"requests":{"tools":{"call":{}}}}`))
		}
		for _, name := range servedExtensions {
			if value := hello.Capabilities.Get("extensions").Get(name); value != nil {
				capabilities = capabilities.With("extensions", capabilities.Get("extensions").With(name, value))
			}
		}
	}
	if !r.Client.Modern {
		s.ownListener()
	}
	r.ReplyCapabilities(capabilities, s.proxy.masker.JSON(c.instructions()))
}

// instructions joins what the servers want a model to know.
func (c *catalogue) instructions() wire.JSON {
	var parts []string
	for _, src := range c.sources {
		raw := src.listing.hello.Instructions
		switch {
		case raw.Text() == "":
		case src.Prefix != "":
			parts = append(parts, fmt.Sprintf("# %s (its tools start with %s__)\n\n%s", src.Name, src.Prefix, raw.Text()))
		case len(c.sources) == 1:
			return raw
		default:
			parts = append(parts, fmt.Sprintf("# %s\n\n%s", src.Name, raw.Text()))
		}
	}
	if parts == nil {
		return nil
	}
	return wire.Quote(strings.Join(parts, "\n\n"))
}
