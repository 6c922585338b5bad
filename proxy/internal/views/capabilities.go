package views

import (
	"fmt"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// TasksExtension is that of tasks, in the modern era.
const TasksExtension = "io.modelcontextprotocol/tasks"

// handshakeWait is how long after its start a server can hold up a client's handshake.
const handshakeWait = 250 * time.Millisecond

// offered is what we can serve of each capability that a server may claim.
var offered = []struct{ name, value string }{
	{"prompts", `{"listChanged":true}`},
	{"resources", `{"listChanged":true}`},
	{"logging", `{}`},
	{"completions", `{}`},
}

// Capabilities returns those of the merged server, and its instructions, without waiting for slow
// servers. One that we know nothing of yet may have anything, and a client cannot be told so later.
func (w *Viewer) Capabilities(wait Waiter) (capabilities, instructions wire.JSON) {
	v := w.Settled(wait, handshakeWait)
	capabilities = wire.JSON(`{"tools":{"listChanged":true}}`)
	for _, src := range v.Sources {
		l := src.Listing
		unknown := !l.Known() && src.Instance.Failure() == nil
		for _, capability := range offered {
			if (unknown || l.Has(capability.name)) && capabilities.Get(capability.name) == nil {
				capabilities = capabilities.With(capability.name, wire.JSON(capability.value))
			}
		}
		if unknown || l.Capabilities.Get("resources").Get("subscribe").IsTrue() {
			capabilities = capabilities.With("resources", capabilities.Get("resources").With("subscribe", wire.True))
		}
		if !w.modern && !l.Modern && (unknown || l.Has("tasks")) {
			capabilities = capabilities.With("tasks", wire.JSON(`{"list":{},"cancel":{},"requests":{"tools":{"call":{}}}}`))
		}
		for _, name := range []string{AppsExtension, TasksExtension} { // those whose messages we carry
			if value := l.Capabilities.Get("extensions").Get(name); value != nil {
				capabilities = capabilities.With("extensions", capabilities.Get("extensions").With(name, value))
			}
		}
	}
	return capabilities, v.instructions()
}

// instructions joins what the servers want a model to know.
func (v *View) instructions() wire.JSON {
	var parts []string
	for _, src := range v.Sources {
		raw := src.Listing.Instructions
		switch {
		case raw.Text() == "":
		case src.Prefix != "":
			parts = append(parts, fmt.Sprintf("# %s (its tools start with %s__)\n\n%s", src.Name, src.Prefix, raw.Text()))
		case len(v.Sources) == 1:
			return raw
		default:
			parts = append(parts, fmt.Sprintf("# %s\n\n%s", src.Name, raw.Text()))
		}
	}
	if parts == nil {
		return nil
	}
	return wire.Quote(strings.Join(parts, "\n\n"))
}
