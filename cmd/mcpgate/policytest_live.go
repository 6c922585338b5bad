package main

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/dryrun"
	"github.com/mcpgate/mcpgate/proxy"
)

// liveSources starts servers to get their tools. One that fails has none.
func (a *app) liveSources(cmd *cobra.Command, cfg config.Config, servers []config.Server) (sources []dryrun.Source, err error) {
	ctx := cmd.Context()
	cfg.Servers, cfg.Store = slices.Clone(servers), ""
	for i := range cfg.Servers {
		cfg.Servers[i].Access = nil // a test may be for any principal
	}
	// The user's state holds logins, and a sandbox has to know where it is to hide it.
	if !slices.ContainsFunc(servers, func(s config.Server) bool { return s.URL != "" || s.Sandbox != nil }) {
		if cfg.StateDir, err = os.MkdirTemp("", "mcpgate-test-"); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(cfg.StateDir)) }()
	}
	err = withProxy(ctx, &cfg, proxy.Options{Logger: a.debugLog(ctx)}, func(p *proxy.Proxy) error {
		running, err := p.Servers(ctx)
		if err != nil {
			return err
		}
		warnOfServers(cmd, &cfg, running)
		for _, server := range servers {
			tools, err := ownTools(server.Name, running)
			if err != nil {
				return err
			}
			sources = append(sources, dryrun.Source{Server: server, Tools: tools})
		}
		return nil
	})
	return sources, err
}

// ownTools returns one server's definitions. A hidden tool needs only its name.
func ownTools(server string, running []proxy.Server) (tools []annotations.Tool, err error) {
	i := slices.IndexFunc(running, func(s proxy.Server) bool { return s.Name == server })
	if i < 0 {
		return nil, nil
	}
	for _, tool := range running[i].Tools {
		def, err := annotations.ParseTool(tool.Definition)
		if err != nil {
			return nil, err
		}
		tools = append(tools, def)
	}
	for _, name := range running[i].Hidden {
		tools = append(tools, annotations.Tool{Name: name})
	}
	return tools, nil
}
