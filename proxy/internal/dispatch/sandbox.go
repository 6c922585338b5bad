package dispatch

import (
	"fmt"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/autorun"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/launch"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
	"github.com/mcpgate/mcpgate/proxy/internal/upstream"
)

// runner is an instance's latest process, as an [admit.Runner]. A sandbox may be started again just before a call.
type runner struct{ instance *servers.Instance }

func (r runner) Lingering() bool                { return r.instance.Process().Lingering() }
func (r runner) Guards(path string) bool        { return r.instance.Process().Guards(path) }
func (r runner) Settle()                        { r.instance.Process().Settle() }
func (r runner) TakenBack() []autorun.TakenBack { return r.instance.News.TakenBack() }

// enterProcess ties a call to its server's process. What the call may send out of the sandbox passes while it runs.
func (c *call) enterProcess(out *upstream.Call) {
	if source := c.tool.Source; source.Sandbox != nil && source.Workspace != "" && c.admission.Changes() {
		if c.admission.EndWork != nil { // of an earlier attempt
			c.admission.EndWork(true)
		}
		out.Work = new(launch.Work)
		out.Work.TakeBack = source.Facts.Contained && c.tool.Catalog.Config.Gate.Mode != gate.Observe
		out.Work.Named, out.Work.Chosen = c.admission.Named()
		c.admission.EndWork = out.Work.End
	}
	if c.tool.Source.Sandbox != nil && c.exits == nil {
		c.exits = &exits{open: []func() string{c.claimConnections(), c.openPush()}}
	}
}

// exits are a sandbox's ways out, for as long as one call runs.
type exits struct {
	open []func() (note string)
	// notes are what the model should know of them, once they are closed.
	notes []string
}

func (e *exits) close() {
	for _, release := range e.open {
		if note := release(); note != "" {
			e.notes = append(e.notes, note)
		}
	}
	e.open = nil
}

// sandboxNotes say what the sandbox has done to the call.
func (c *call) sandboxNotes(result wire.JSON, failed bool) []string {
	if c.exits == nil {
		return nil
	}
	notes := c.exits.notes
	// A pipe hides a command's failure, but what a read returns may merely speak of one.
	if len(notes) == 0 && c.tool.Source.Workspace != "" && (failed || c.admission.Verdict.Level > annotations.Low) {
		if cause := c.instance.Process().Explain(result); cause != "" {
			notes = append(notes, cause)
		}
	}
	if path := c.instance.News.Restarted(); path != "" {
		notes = append(notes, fmt.Sprintf("The server was started again, as its sandbox had to be made anew for a change to %q. "+
			"That ended the processes that earlier calls had left running, such as a dev server. Start again any that you need.", path))
	}
	if c.admission.TakenBack != "" {
		notes = append(notes, c.admission.TakenBack+" Do not make it another way; if it is needed, ask the user to make it.")
	}
	return notes
}
