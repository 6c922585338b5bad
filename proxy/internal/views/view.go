package views

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/compiled"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
)

// View is the servers that some clients see, as they were at one moment. It never changes.
type View struct {
	Catalog *catalog.Catalog
	Sources []*Source

	tools map[string]*Tool
	// list is the result of tools/list by era, and digest stands for both.
	list   map[bool]func() wire.JSON
	digest func() [sha256.Size]byte
	// followsStore means that a person's answer elsewhere could change the view.
	followsStore bool
}

// Source is one server in a view.
type Source struct {
	*catalog.Source
	Instance *servers.Instance
	Listing  *servers.Listing
}

func newSource(server *compiled.Server, in *servers.Instance, trusted bool) *Source {
	l := in.Listing()
	return &Source{&catalog.Source{
		Server: server, Definitions: l.Tools, Change: l.Change, Trusted: trusted, Roots: in.Roots(), Place: *in.Place(),
	}, in, l}
}

// current reports whether the server is up, and is what the view has of it.
func (s *Source) current() bool {
	return s.Instance.Ready() && s.Instance.Listing() == s.Listing && s.Instance.Place().Digest == s.Place.Digest
}

// Tool is a listed tool, with what forwarding needs of its definition.
type Tool struct {
	*catalog.Tool
	From *Source
	// HeaderSchema is that of the arguments which are repeated in HTTP headers, if any are.
	HeaderSchema []byte
	OutputSchema wire.JSON
	// RequiresTask means that the server runs the tool only as a task.
	RequiresTask bool
}

// Same reports whether other, from a later view, is still this tool.
func (t *Tool) Same(other *Tool) bool {
	return other != nil && other.From.Instance.Pool == t.From.Instance.Pool &&
		other.Definition.Changed == t.Definition.Changed && bytes.Equal(other.Definition.Raw, t.Definition.Raw)
}

func newView(cfg *compiled.Config, levels *catalog.Levels, sources []*Source) *View {
	v := &View{Sources: sources, tools: map[string]*Tool{}}
	from, plain := map[*catalog.Source]*Source{}, make([]*catalog.Source, len(sources))
	for i, src := range sources {
		from[src.Source], plain[i] = src, src.Source
		v.followsStore = v.followsStore || !src.Trust || src.Listing.AwaitsReview()
	}
	v.Catalog = catalog.New(cfg, levels, plain...)
	for _, t := range v.Catalog.Tools {
		l, raw := from[t.Source].Listing, t.Definition.Raw
		hasTasks := !l.Modern && l.Capabilities.Get("tasks").Get("requests").Get("tools").Get("call") != nil
		v.tools[t.Name] = &Tool{
			Tool: t, From: from[t.Source], HeaderSchema: wire.Mirrored(t.Definition.InputSchema), OutputSchema: raw.Get("outputSchema"),
			RequiresTask: hasTasks && raw.Get("execution").Get("taskSupport").Is("required"),
		}
	}
	v.list = map[bool]func() wire.JSON{
		false: sync.OnceValue(func() wire.JSON { return v.encode(false) }),
		true:  sync.OnceValue(func() wire.JSON { return v.encode(true) }),
	}
	v.digest = sync.OnceValue(func() [sha256.Size]byte {
		hash := sha256.New()
		for _, t := range v.Catalog.Tools {
			_, _ = fmt.Fprintf(hash, "%q %q %s\n", t.Source.Name, t.Name, []byte(t.Definition.Raw)) // a hash takes everything
		}
		return [sha256.Size]byte(hash.Sum(nil))
	})
	return v
}

// Tool returns the listed tool of this name, or nil.
func (v *View) Tool(name string) *Tool { return v.tools[name] }

// Source returns the first source that matches, or nil.
func (v *View) Source(matches func(*Source) bool) *Source {
	if i := slices.IndexFunc(v.Sources, matches); i >= 0 {
		return v.Sources[i]
	}
	return nil
}

func (v *View) encode(modern bool) wire.JSON {
	shared := v.sharedApps()
	listed := make([]wire.JSON, len(v.Catalog.Tools))
	for i, t := range v.Catalog.Tools {
		listed[i] = v.acceptable(v.tools[t.Name], modern).WithText("name", t.Name)
		if uri := appOf(t.Definition.Raw); shared[uri] {
			listed[i] = bytes.ReplaceAll(listed[i], wire.Quote(uri), wire.Quote(tagged(uri, t.Source.Name)))
		}
	}
	return wire.Object("tools", wire.Array(listed...))
}

// acceptable returns a definition that cannot cost the client other servers' tools.
// Clients reject a whole list for one schema that is not of an object, which only
// a modern outputSchema may be.
func (v *View) acceptable(t *Tool, modern bool) wire.JSON {
	raw, merged := t.Definition.Raw, len(v.Sources) > 1
	if input := wire.JSON(t.Definition.InputSchema); merged && !input.Get("type").Is("object") {
		raw = raw.With("inputSchema", input.With("type", wire.Quote("object")))
	}
	mayBeModern := t.From.Listing.Modern || !t.From.Listing.Live
	if !modern && (merged || mayBeModern) && !t.OutputSchema.Get("type").Is("object") {
		raw = raw.Without("outputSchema")
	}
	return raw
}
