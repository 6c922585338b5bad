package views

import (
	"bytes"
	"slices"

	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/compiled"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// AppsExtension is that of MCP Apps.
const AppsExtension = "io.modelcontextprotocol/ui"

// appOf returns the URI of a tool's MCP App, or "".
func appOf(definition wire.JSON) (uri string) {
	if bytes.Contains(definition, []byte(`"ui:`)) {
		eachLink(definition.Get("_meta"), 0, func(link string) { uri = link })
	}
	return uri
}

// sharedApps holds the URIs that are the apps of more than one server.
func (v *View) sharedApps() map[string]bool {
	owners, shared := map[string]*catalog.Source{}, map[string]bool{}
	for _, t := range v.Catalog.Tools {
		if uri := appOf(t.Definition.Raw); uri != "" {
			shared[uri] = shared[uri] || owners[uri] != nil && owners[uri] != t.Source
			owners[uri] = t.Source
		}
	}
	return shared
}

// calledByApp finds a tool by its server's own name for it, the only one that an
// MCP App knows. It is nil unless the client hosts apps, and exactly one server with
// an app has such a tool.
func (v *View) calledByApp(client *wire.Client, name string) (found *Tool) {
	if !client.HasExtension(AppsExtension) {
		return nil
	}
	for _, t := range v.tools {
		if t.Definition.Name != name || !slices.ContainsFunc(t.Source.Definitions, func(d catalog.Definition) bool { return appOf(d.Raw) != "" }) {
			continue
		}
		if found != nil {
			return nil
		}
		found = t
	}
	if found != nil && slices.ContainsFunc(v.Catalog.Config.Enabled, func(s *compiled.Server) bool { return s != found.Source.Server && s.CouldList(name) }) {
		return nil // the name may be that of a tool which is hidden or down
	}
	return found
}
