package main

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/proxy"
)

// liveSources starts servers to get their tools. One that fails has none.
func (a *app) liveSources(cmd *cobra.Command, cfg config.Config, servers []config.Server) (sources []*catalog.Source, err error) {
	cfg.Servers, cfg.Store = servers, ""
	// The user's state holds logins, and a sandbox has to know where it is to hide it.
	if !slices.ContainsFunc(servers, func(s config.Server) bool { return s.URL != "" || s.Sandbox != nil }) {
		if cfg.StateDir, err = os.MkdirTemp("", "mcpgate-test-"); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(cfg.StateDir)) }()
	}
	running, err := a.inspectServers(cmd.Context(), cfg)
	if err != nil {
		return nil, err
	}
	warnOfServers(cmd, &cfg, running)
	for _, server := range servers {
		tools, err := ownTools(serverNamed(server.Name, running))
		if err != nil {
			return nil, err
		}
		sources = append(sources, catalog.NewSource(server, tools))
	}
	return sources, nil
}

// ownTools returns a server's definitions. A hidden tool needs only its name.
func ownTools(server proxy.Server) (tools []catalog.Definition, err error) {
	for _, tool := range server.Tools {
		def, err := annotations.ParseTool(tool.Definition)
		if err != nil {
			return nil, err
		}
		tools = append(tools, catalog.Definition{Tool: def})
	}
	for _, name := range server.Hidden {
		tools = append(tools, catalog.Definition{Tool: annotations.Tool{Name: name}})
	}
	return tools, nil
}
