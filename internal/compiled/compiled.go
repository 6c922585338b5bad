// Package compiled turns a config into what serves it on this machine. Its values
// never change: a reload makes new ones and swaps them in.
package compiled

import (
	"cmp"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/identity"
	"github.com/mcpgate/mcpgate/internal/machine"
	"github.com/mcpgate/mcpgate/internal/names"
)

// ConsolePath is where the HTTP front serves a team's console.
const ConsolePath = "/console"

// Config is one load of the config.
type Config struct {
	*config.Config
	Policy *gate.Gate
	// Enabled holds the servers to run.
	Enabled []*Server
	// Callers checks the HTTP front's tokens.
	Callers *identity.Checker
	// Guarded means that requests need a token, and Team that tokens tell callers apart.
	// A reload clears neither, so removing the last key revokes it and does not let everybody in.
	Guarded, Team bool
}

// New compiles cfg. On a reload, previous is the config that it replaces.
func New(cfg *config.Config, previous *Config) (*Config, error) {
	policy, err := gate.New(cfg.Gate, machine.Host(cfg))
	if err != nil {
		return nil, err
	}
	previous = cmp.Or(previous, &Config{})
	c := &Config{
		Config: cfg, Policy: policy, Team: previous.Team || identity.Team(cfg),
		Guarded: previous.Guarded || identity.Configured(cfg) || cfg.PublicURL != "",
	}
	c.Callers = identity.New(cfg, c.Team, previous.Callers)
	for _, server := range cfg.Servers {
		if !server.Disabled {
			c.Enabled = append(c.Enabled, NewServer(server))
		}
	}
	return c, nil
}

// Advise picks the words for someone at this machine, or those for a team's
// members, who cannot run mcpgate's commands.
func (c *Config) Advise(owner, member string) string {
	if c.Team {
		return member
	}
	return owner
}

// ConsoleURL is where a team's members sign in, or "".
func (c *Config) ConsoleURL() string {
	if c.OIDC == nil || c.OIDC.ClientID == "" {
		return ""
	}
	return c.PublicURL + ConsolePath + "/"
}

// Server is one server of the config.
type Server struct {
	config.Server
	// Program is the [config.Server.Digest], to which trust and pins are bound.
	Program string
	Facts   gate.Server
}

// NewServer looks up what the gate must know of s.
func NewServer(s config.Server) *Server {
	return &Server{Server: s, Program: s.Digest(), Facts: machine.Server(s)}
}

// CouldList reports whether the server might have a tool that is listed as name.
func (s *Server) CouldList(name string) bool {
	for _, tool := range s.Tools {
		if tool.Alias == name {
			return true
		}
	}
	return names.CouldOwn(s.Prefix, name)
}
