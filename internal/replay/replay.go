// Package replay decides recorded calls again, under another config, and from that suggests rules.
package replay

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/admit"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/compiled"
	"github.com/mcpgate/mcpgate/internal/store"
)

// A Gap says why a record cannot be replayed.
type Gap string

// The gaps.
const (
	NotJudged    Gap = "not a call of a known tool"
	NoServer     Gap = "the server is not in this config, or is disabled"
	NoDefinition Gap = "the server no longer lists the tool"
	Cut          Gap = "the arguments were too long to keep"
	Masked       Gap = "the arguments held a mask, which the record cannot tell from a secret"
)

// Change is a call that the config decides differently.
type Change struct {
	store.Entry
	// Was is what the config of the time decided, before grants and budgets.
	Was gate.Decision
	Now gate.Verdict
}

// Summary counts the records of a replay.
type Summary struct {
	Replayed, Changed int
	Skipped           map[Gap]int
}

type replayer struct {
	store   *store.Store
	cfg     *compiled.Config
	dry     *admit.DryRun
	servers []config.Server
	tools   map[toolSet]map[string]*catalog.Tool
	builtIn map[builtInTool]*catalog.Tool
	// contacted holds each session's hosts and recipients, which records leave out.
	contacted map[string]map[string]bool
}

// builtInTool is a client's own tool, where the client worked.
type builtInTool struct {
	name string
	in   catalog.Folders
}

// toolSet is one saved list, as one of the config's servers would have it.
type toolSet struct {
	server  int
	digest  string
	trusted bool
	// noSandbox means that the machine had none to give.
	noSandbox bool
}

func newReplayer(s *store.Store, cfg *config.Config) (*replayer, error) {
	under, err := compiled.New(cfg, nil)
	if err != nil {
		return nil, err
	}
	return &replayer{
		store: s, cfg: under, dry: admit.NewDryRun(under), tools: map[toolSet]map[string]*catalog.Tool{}, contacted: map[string]map[string]bool{},
		builtIn: map[builtInTool]*catalog.Tool{},
		servers: slices.DeleteFunc(slices.Clone(cfg.Servers), func(s config.Server) bool { return s.Disabled && s.Problem == nil }),
	}, nil
}

// Run decides the records that filter picks under cfg, oldest first, and hands
// visit those that come out differently. It starts no server.
func Run(ctx context.Context, s *store.Store, cfg *config.Config, filter store.Filter, visit func(Change)) (Summary, error) {
	summary := Summary{Skipped: map[Gap]int{}}
	r, err := newReplayer(s, cfg)
	if err != nil {
		return summary, err
	}
	err = s.Each(ctx, filter, func(e store.Entry) error {
		change, gap, err := r.replay(ctx, e)
		switch {
		case err != nil:
			return err
		case gap != "":
			summary.Skipped[gap]++
			return nil
		case change.Now.Decision != change.Was:
			summary.Changed++
			visit(change)
		}
		summary.Replayed++
		return nil
	})
	return summary, err
}

func (r *replayer) replay(ctx context.Context, e store.Entry) (Change, Gap, error) {
	var facts admit.Facts
	if json.Unmarshal(e.Facts, &facts) != nil || facts.Policy == "" {
		return Change{}, NotJudged, nil
	}
	if e.CutFrom > 0 {
		return Change{}, Cut, nil
	}
	server, tool, gap, err := r.find(ctx, e, facts)
	if gap != "" {
		return Change{}, gap, err
	}
	var now gate.Verdict
	var ok bool
	if e.Tool == gate.ConnectionTool {
		now, ok = r.dry.ReplayConnection(r.cfg.Policy, catalog.NewSource(server, nil), tool, e, facts, r.contacted[e.Session])
	} else {
		now, ok = r.dry.Replay(tool, e, facts, r.contacted[e.Session])
	}
	if !ok {
		return Change{}, Masked, nil
	}
	r.noteContacts(e, now.Outbound)
	return Change{Entry: e, Was: facts.Policy, Now: now}, "", nil
}

// find returns a record's server and tool as the config has them. A connection may have no tool.
func (r *replayer) find(ctx context.Context, e store.Entry, facts admit.Facts) (config.Server, *catalog.Tool, Gap, error) {
	if catalog.IsBuiltIn(e.Tool) {
		key := builtInTool{e.Tool, facts.Folders}
		if r.builtIn[key] == nil {
			r.builtIn[key] = catalog.BuiltIn(r.cfg, e.Tool, facts.Folders)
		}
		return config.Server{}, r.builtIn[key], "", nil
	}
	index := r.serverOf(e.Server, facts.Digest)
	if index < 0 {
		return config.Server{}, nil, NoServer, nil
	}
	server := r.servers[index]
	trusted := (server.Trust || facts.StoredTrust && server.Digest() == facts.Digest) && (!facts.Unaccepted || server.NoPin)
	tools, err := r.toolsOf(ctx, toolSet{index, facts.Digest, trusted, facts.NoSandbox})
	tool := tools[facts.Name]
	if err != nil || tool == nil && (e.Tool != gate.ConnectionTool || facts.Name != "") {
		return server, nil, NoDefinition, err
	}
	return server, tool, "", nil
}

// serverOf finds a server by name, or if it has been renamed by what it runs.
func (r *replayer) serverOf(name, digest string) int {
	if i := slices.IndexFunc(r.servers, func(s config.Server) bool { return s.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(r.servers, func(s config.Server) bool { return s.Digest() == digest })
}

// toolsOf returns a set's tools by their server's own names.
func (r *replayer) toolsOf(ctx context.Context, set toolSet) (map[string]*catalog.Tool, error) {
	if tools, ok := r.tools[set]; ok {
		return tools, nil
	}
	saved, err := r.store.SavedList(ctx, set.digest, catalog.SavedTools)
	if err != nil {
		return nil, err
	}
	definitions, _ := catalog.ParseList(saved) // without a list, each call is a gap
	server := r.servers[set.server]
	if set.noSandbox && server.Sandbox != nil && server.Sandbox.Optional {
		server.Sandbox = nil
	}
	source := catalog.NewSource(server, definitions)
	source.Trusted = set.trusted
	c, tools := catalog.Standalone(r.cfg, source), map[string]*catalog.Tool{}
	for _, name := range c.Names() {
		tools[c.Tool(name).Definition.Name] = c.Tool(name)
	}
	r.tools[set] = tools
	return tools, nil
}

func (r *replayer) noteContacts(e store.Entry, targets []string) {
	forwarded := []string{store.OutcomeOK, store.OutcomeToolError, store.OutcomeError, store.OutcomeCancelled, store.OutcomeUnknown, store.OutcomeTask}
	if len(targets) == 0 || !slices.Contains(forwarded, e.Outcome) {
		return
	}
	if r.contacted[e.Session] == nil {
		r.contacted[e.Session] = map[string]bool{}
	}
	for _, target := range targets {
		r.contacted[e.Session][target] = true
	}
}
