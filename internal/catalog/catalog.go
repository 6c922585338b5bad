// Package catalog gives servers' tools their listed names, binds them to the policy,
// and keeps the registry of levels in step with them.
package catalog

import (
	"iter"
	"maps"
	"slices"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/place"
	"github.com/mcpgate/mcpgate/internal/compiled"
	"github.com/mcpgate/mcpgate/internal/names"
)

// Catalog is the merged tools of some servers. It never changes.
type Catalog struct {
	Config *compiled.Config
	// Tools is in the order listed, and leaves out those that the config hides.
	Tools  []*Tool
	byName map[string]*Tool
	levels *Levels
}

// Source is one server and its tools, as one caller has them.
type Source struct {
	*compiled.Server
	Definitions []Definition
	// Change is how the definitions differ from their pins, if they do.
	Change *approval.Change
	// Trusted is by the config or by a person's stored answer.
	Trusted bool
	// Roots are the folders that a client has given to the server.
	Roots []string
	Place place.Place
}

// NewSource is a server as the config alone has it.
func NewSource(server config.Server, definitions []Definition) *Source {
	return &Source{Server: compiled.NewServer(server), Definitions: definitions, Trusted: server.Trust}
}

// GateFacts describes the source to the gate.
func (s *Source) GateFacts() gate.Server {
	facts := s.Facts
	facts.Trusted = s.Trusted
	if facts.Local || facts.Loopback {
		facts.Dirs = slices.Concat(facts.Dirs, s.Roots)
	}
	return facts
}

// New merges sources. The tools' levels come from levels, which the caller feeds.
func New(cfg *compiled.Config, levels *Levels, sources ...*Source) *Catalog {
	c := &Catalog{Config: cfg, levels: levels, byName: map[string]*Tool{}}
	var items []names.Item
	for _, src := range sources {
		for _, def := range src.Definitions {
			t := &Tool{Catalog: c, Source: src, Definition: def, Settings: src.Tool(def.Name)}
			item := names.Item{Server: src.Name, Prefix: src.Prefix, Name: def.Name, Alias: t.Settings.Alias}
			if t.Settings.Hidden {
				t.Name, c.byName[item.Full()] = item.Full(), t
				continue
			}
			c.Tools, items = append(c.Tools, t), append(items, notBuiltIn(item))
		}
	}
	for i, name := range names.Assign(items, cfg.MaxName) {
		t := c.Tools[i]
		t.Name, c.byName[name] = name, t
		t.gate = t.bind(t.Source.Trusted && !t.Definition.Unaccepted)
		t.Budgets = t.gate.Budgets()
		if level, known := t.gate.Level(); known {
			t.level = level
		}
	}
	return c
}

// Standalone is [New] with a registry of its own, for decisions outside a running proxy.
func Standalone(cfg *compiled.Config, sources ...*Source) *Catalog {
	c := New(cfg, NewLevels(), sources...)
	c.levels.Feed(c)
	return c
}

// Tool returns the tool of this name, or nil. A hidden one has the name that it would want.
func (c *Catalog) Tool(name string) *Tool { return c.byName[name] }

// Names returns the tools' names in order, hidden ones too.
func (c *Catalog) Names() []string { return slices.Sorted(maps.Keys(c.byName)) }

// ToolsOf yields the listed tools of src, in order.
func (c *Catalog) ToolsOf(src *Source) iter.Seq[*Tool] {
	return func(yield func(*Tool) bool) {
		for _, t := range c.Tools {
			if t.Source == src && !yield(t) {
				return
			}
		}
	}
}

// AllowedIfTrusted counts the tools of src that trust would let run unasked.
func (c *Catalog) AllowedIfTrusted(src *Source, who gate.Principal) (count int) {
	for t := range c.ToolsOf(src) {
		if !t.Definition.Unaccepted && t.bind(true).Baseline(t.classified(gate.Call{Principal: who})).Decision == gate.Allow {
			count++
		}
	}
	return count
}
