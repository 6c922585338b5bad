package running

import (
	"context"
	"slices"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/compiled"
	"github.com/mcpgate/mcpgate/internal/store"
)

// IdleServers decides on a config's tools without starting a server, by the lists that they last gave.
func IdleServers(ctx context.Context, s *store.Store, approvals *approval.Service, cfg *config.Config) ([]Server, error) {
	cfg, err := cfg.Resolve()
	if err != nil {
		return nil, err
	}
	ready, err := compiled.New(cfg, nil)
	if err != nil {
		return nil, err
	}
	changes, err := approvals.Changes(ctx)
	if err != nil {
		return nil, err
	}
	sources := make([]*catalog.Source, len(ready.Enabled))
	for i, server := range ready.Enabled {
		saved, err := s.SavedList(ctx, server.Program, catalog.SavedTools)
		if err != nil {
			return nil, err
		}
		trusted, err := approvals.Trusted(ctx, approval.LocalPrincipal, server.Program)
		if err != nil {
			return nil, err
		}
		definitions, _ := catalog.ParseList(saved) // without a list, the server has a Problem below
		if at := slices.IndexFunc(changes, func(c *approval.Change) bool { return c.ServerDigest == server.Program }); at >= 0 && !server.NoPin {
			markChanges(definitions, changes[at])
		}
		sources[i] = &catalog.Source{Server: server, Definitions: definitions, Trusted: trusted || server.Trust}
	}
	savedMasked := func(text string) string { return text }
	servers, err := Describe(ctx, approvals, gate.Principal{Name: approval.LocalPrincipal}, catalog.Standalone(ready, sources...), sources, savedMasked)
	for i := range servers {
		if len(sources[i].Definitions) == 0 {
			servers[i].Problem = "its tools are listed once it has run"
		}
	}
	return servers, err
}

func markChanges(definitions []catalog.Definition, change *approval.Change) {
	added := map[string]bool{}
	for _, tool := range change.Tools {
		added[tool.Name] = tool.Added()
	}
	for i, d := range definitions {
		if isNew, differs := added[d.Name]; differs {
			definitions[i].Unaccepted, definitions[i].Changed = isNew, !isNew
		}
	}
}
