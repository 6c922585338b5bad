package proxy

import (
	"bytes"
	"slices"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const appsExtension = "io.modelcontextprotocol/ui"

// appOf returns the URI of a tool's MCP App, or "".
func appOf(definition wire.JSON) string {
	if !bytes.Contains(definition, []byte(`"ui:`)) {
		return ""
	}
	uri := ""
	eachLink(definition.Get("_meta"), 0, func(link string) { uri = link })
	return uri
}

// sharedApps holds the URIs that are the apps of more than one server.
func (c *catalogue) sharedApps() map[string]bool {
	owners, shared := map[string]*source{}, map[string]bool{}
	for _, t := range c.tools {
		if uri := appOf(t.def.raw); uri != "" {
			shared[uri] = shared[uri] || owners[uri] != nil && owners[uri] != t.source
			owners[uri] = t.source
		}
	}
	return shared
}

// calledByApp finds a tool by its server's own name for it, the only one that an
// MCP App knows. It is nil unless the client hosts apps, and exactly one server with
// an app has such a tool.
func (c *catalogue) calledByApp(client *wire.Client, name string) (found *tool) {
	if !client.HasExtension(appsExtension) {
		return nil
	}
	for _, t := range c.tools {
		if t.def.Name != name || !slices.ContainsFunc(t.source.listing.tools, func(d definition) bool { return appOf(d.raw) != "" }) {
			continue
		}
		if found != nil {
			return nil
		}
		found = t
	}
	if found != nil && slices.ContainsFunc(c.settings.backends, func(b *backend) bool {
		return b != found.source.backend && b.couldList(name)
	}) {
		return nil // the name may be that of a tool which is hidden or down
	}
	return found
}
