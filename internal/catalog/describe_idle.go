package catalog

import (
	"context"
	"slices"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/compiled"
	"github.com/mcpgate/mcpgate/internal/running"
	"github.com/mcpgate/mcpgate/internal/store"
)

// DescribeIdle decides on a config's tools without starting a server, by the lists that they last gave.
func DescribeIdle(ctx context.Context, s *store.Store, approvals *approval.Service, cfg *config.Config) ([]running.Server, error) {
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
	sources := make([]*Source, len(ready.Enabled))
	for i, server := range ready.Enabled {
		saved, err := s.SavedList(ctx, server.Program, SavedTools)
		if err != nil {
			return nil, err
		}
		trusted, err := approvals.Trusted(ctx, approval.LocalPrincipal, server.Program)
		if err != nil {
			return nil, err
		}
		definitions, _ := ParseList(saved) // without a list, the server has a Problem below
		if at := slices.IndexFunc(changes, func(c *approval.Change) bool { return c.ServerDigest == server.Program }); at >= 0 && !server.NoPin {
			markChanges(definitions, changes[at])
		}
		sources[i] = &Source{Server: server, Definitions: definitions, Trusted: trusted || server.Trust}
	}
	savedMasked := func(text string) string { return text }
	servers, err := Standalone(ready, sources...).Describe(ctx, approvals, gate.Principal{Name: approval.LocalPrincipal}, sources, savedMasked)
	for i := range servers {
		if len(sources[i].Definitions) == 0 {
			servers[i].Problem = "its tools are listed once it has run"
		}
	}
	return servers, err
}

func markChanges(definitions []Definition, change *approval.Change) {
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
