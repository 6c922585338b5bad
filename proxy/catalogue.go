package proxy

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/names"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// catalogue is the merged set of tools that some clients see. It never changes.
type catalogue struct {
	settings *settings
	sources  []*source
	tools    []*tool // in the order listed
	byName   map[string]*tool
	registry *annotations.Registry
	// list is the result of tools/list by era, and digest stands for it.
	list   [2]func() wire.JSON
	digest func() [sha256.Size]byte
	// followsStore means that a person's answer elsewhere could change the catalogue.
	followsStore bool
	published    sync.Once
}

// source is one server as a catalogue has it.
type source struct {
	*backend
	instance *instance
	listing  *listing
	// trusted is by the config or by a person's stored answer.
	trusted bool
	roots   []string
}

func (src *source) currentFacts() gate.Server {
	facts := src.facts
	facts.Trusted = src.trusted
	if facts.Local || facts.Loopback {
		facts.Dirs = slices.Concat(facts.Dirs, src.roots)
	}
	return facts
}

// tool is one listed tool, bound to the policy.
type tool struct {
	name     string
	source   *source
	def      definition
	settings config.Tool
	gate     *gate.Tool
	budgets  []gate.Budget
	// mirrored is the schema of the arguments that are repeated in HTTP headers, if any are.
	mirrored []byte
	// outputSchema is what altered results are checked against.
	outputSchema wire.JSON
	facts        factsCache
}

func newCatalogue(s *settings, sources []*source) *catalogue {
	c := &catalogue{settings: s, sources: sources, registry: annotations.NewRegistry(nil)}
	var items []names.Item
	for _, src := range sources {
		c.followsStore = c.followsStore || !src.Trust || src.listing.awaitsPerson()
		for _, def := range src.listing.tools {
			if own := src.Tool(def.Name); !own.Hidden {
				c.tools = append(c.tools, &tool{source: src, def: def, settings: own})
				items = append(items, names.Item{Server: src.Name, Prefix: src.Prefix, Name: def.Name, Alias: own.Alias})
			}
		}
	}
	c.byName = make(map[string]*tool, len(c.tools))
	for i, name := range names.Assign(items, s.MaxName) {
		t := c.tools[i]
		t.name, c.byName[name] = name, t
		t.mirrored = wire.Mirrored(t.def.InputSchema)
		t.gate = t.bind(s.gate, t.source.trusted && !t.def.unaccepted)
		t.budgets = t.gate.Budgets()
		t.outputSchema = t.def.raw.Get("outputSchema")
		if level, known := t.gate.Level(); known {
			_ = c.registry.Register(name, level) // a gate gives only valid levels
		}
	}
	for _, modern := range []bool{false, true} {
		c.list[eraIndex(modern)] = sync.OnceValue(func() wire.JSON { return c.encode(modern) })
	}
	c.digest = sync.OnceValue(c.sum)
	return c
}

func (t *tool) bind(g *gate.Gate, trusted bool) *gate.Tool {
	facts := t.source.currentFacts()
	facts.Trusted = trusted
	return g.Bind(t.name, t.def.Tool, facts, t.settings.Override)
}

// level is the tool's entry in the registry, or 0 if it has none.
func (c *catalogue) level(t *tool) annotations.Level {
	if level, explicit := c.registry.ClassifyExplicit(t.name); explicit {
		return level
	}
	return 0
}

func (c *catalogue) encode(modern bool) wire.JSON {
	shared := c.sharedApps()
	listed := make([]wire.JSON, len(c.tools))
	for i, t := range c.tools {
		listed[i] = renamed(c.acceptable(t, modern), "name", t.name)
		if uri := appOf(t.def.raw); shared[uri] {
			listed[i] = bytes.ReplaceAll(listed[i], wire.Quote(uri), wire.Quote(tagged(uri, t.source.Name)))
		}
	}
	return wire.Object("tools", wire.Array(listed...))
}

// sum stands for the tools, whichever era they are listed in.
func (c *catalogue) sum() [sha256.Size]byte {
	hash := sha256.New()
	for _, t := range c.tools {
		_, _ = fmt.Fprintf(hash, "%q %q %s\n", t.source.Name, t.name, []byte(t.def.raw)) // a hash takes everything
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

// subject is what a person's answers about the tool are bound to.
func (t *tool) subject(s *session) approval.Subject {
	subject := s.subject(t.source)
	subject.Tool, subject.Definition = t.name, wire.Digest(t.def.raw)
	return subject
}

// sameAs reports whether other, from a later catalogue, is still this tool.
func (t *tool) sameAs(other *tool) bool {
	return other != nil && other.source.pool == t.source.pool && other.def.changed == t.def.changed &&
		bytes.Equal(other.def.raw, t.def.raw)
}

// keyOf is equal for sources that make the same catalogue.
func keyOf(s *settings, sources []*source) string {
	key := fmt.Appendf(nil, "%p", s)
	for _, src := range sources {
		key = fmt.Appendf(key, " %p:%d:%t:%q", src.instance, src.listing.id, src.trusted, src.roots)
	}
	return string(key)
}
