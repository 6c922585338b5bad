package admit

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/checkpoint"
	"github.com/mcpgate/mcpgate/internal/files"
)

// Warm begins each workspace's first checkpoint in the background, so that the first write need not wait for it.
func (a *Admitter) Warm() {
	var begun []string
	for _, server := range a.options.Config().Enabled {
		if workspace := workspaceOf(&server.Facts); workspace != "" && !slices.Contains(begun, workspace) {
			begun = append(begun, workspace)
			a.options.Tasks.Go(func() {
				ctx := a.options.Tasks.Context()
				if err := a.options.Checkpoints.Warm(ctx, workspace); err != nil && ctx.Err() == nil {
					a.options.Masker.Log.Warn("no checkpoint can be made, so calls that change the workspace will ask", "workspace", workspace, "error", err)
				}
			})
		}
	}
}

// workspaceOf is the real path of a server's workspace, or "".
func workspaceOf(server *gate.Server) string {
	if len(server.Workspace) == 0 {
		return ""
	}
	return server.Workspace[len(server.Workspace)-1]
}

// target is what the call may change on this machine, and false if no checkpoint could cover any of it.
func (c *Call) target() (checkpoint.Target, bool) {
	v, source := &c.Verdict, c.Tool.Source
	if !c.Changes() {
		return checkpoint.Target{}, false
	}
	t := checkpoint.Target{Workspace: workspaceOf(&source.Facts), Exact: v.OnlyWrites}
	for _, write := range v.Writes {
		if t.Workspace == "" || !makesExistingFolder(write) {
			t.Paths = append(t.Paths, write.Paths...)
		}
	}
	if c.Tool.RunsNoProgram() {
		t.Exact = true
		return t, len(t.Paths) > 0
	}
	if source.Sandbox != nil { // elsewhere it refuses the write, or has files of its own
		t.Paths = overlap(t.Paths, slices.Concat(source.Facts.Workspace, source.Facts.Writable))
	}
	return t, t.Workspace != "" || len(t.Paths) > 0
}

// makesExistingFolder spares "mkdir -p build" the copy of all that the folder holds.
func makesExistingFolder(w gate.Write) bool {
	return len(w.Edits) > 0 && !slices.ContainsFunc(w.Edits, func(e gate.Edit) bool { return e.Kind != gate.EditMakeFolder }) &&
		!slices.ContainsFunc(w.Paths, func(path string) bool {
			info, err := os.Stat(path)
			return err != nil || !info.IsDir()
		})
}

// overlap lists what lies at or below both one of paths and one of folders.
func overlap(paths, folders []string) (both []string) {
	for _, path := range paths {
		for _, folder := range folders {
			if files.Within(folder, path) {
				both = append(both, path)
			} else if files.Within(path, folder) {
				both = append(both, folder)
			}
		}
	}
	return slices.Compact(both)
}

// failedCheckpoint is why a target could not be kept.
type failedCheckpoint struct{ target, reason string }

// checkpoint keeps what the call may change. If it cannot, a call that was allowed
// or approved as one that can be undone is decided again as one that cannot.
func (c *Call) checkpoint() error {
	s := c.session
	target, covered := c.target()
	if !covered {
		return nil
	}
	ctx := c.caller.Detach()
	if c.Runner != nil {
		c.Runner.Settle()
	}
	pending, err := s.options.Checkpoints.Begin(ctx, s.id(), target)
	if err == nil {
		c.pending = pending
		s.failedCheckpoint.Store(nil)
		s.unscanned.Add(s)
		return nil
	} else if ctx.Err() != nil {
		return context.Canceled
	}
	c.noCheckpoint = s.options.Masker.Text(err.Error())
	s.failedCheckpoint.Store(&failedCheckpoint{fmt.Sprint(target), c.noCheckpoint})
	if c.approved == nil || c.approved.Undoable {
		c.voidApproval("it can no longer be undone")
		if err := c.decide(); err != nil {
			return err
		}
		if err := c.untilApproved(); err != nil {
			return err
		}
	}
	s.options.Masker.Log.Warn("a call runs with no checkpoint, and cannot be undone", "tool", c.Name, "cause", c.noCheckpoint)
	return nil
}

// label gives the checkpoint the id of the call's record, by which a person picks it.
func (c *Call) label() error {
	if c.pending == nil {
		return nil
	}
	return c.pending.Start(c.record.stored.ID())
}

// Scans reports whether [Call.Finish] will look at files, and so block.
func (c *Call) Scans() bool { return c.pending != nil || c.EndWork != nil }

// undoOutlook is what a question says of undoing its call.
type undoOutlook struct {
	sentence string
	undoable bool
}

// foreseeUndo finds out whether the call could be undone if it ran now.
func (c *Call) foreseeUndo() {
	v, facts := &c.Verdict, &c.Tool.Source.Facts
	target, covered := c.target()
	cause := ""
	if covered && c.pending == nil {
		cause = c.whyNoCheckpoint(target)
	}
	switch {
	case !covered && v.Level == annotations.Low:
		c.undo = undoOutlook{sentence: "It only reads, so there is nothing to undo."}
	case !covered || !facts.Local:
		c.undo = undoOutlook{sentence: "This call cannot be undone."}
	case cause != "":
		c.undo = undoOutlook{sentence: "This call cannot be undone: " + cause + "."}
	case v.OnlyWrites || v.StaysInWorkspace:
		c.undo = undoOutlook{"This call can be undone, with `mcpgate undo`.", true}
	case target.Workspace != "":
		c.undo = undoOutlook{"This call cannot be undone, apart from its changes to files in the workspace.", true}
	default:
		c.undo = undoOutlook{"This call cannot be undone, apart from its changes to the files that it names.", true}
	}
}

// whyNoCheckpoint trusts a failure over a forecast. A client that comes back with
// its answer makes a new call, which would otherwise be promised an undo again.
func (c *Call) whyNoCheckpoint(target checkpoint.Target) string {
	s := c.session
	if failed := s.failedCheckpoint.Load(); failed != nil && failed.target == fmt.Sprint(target) {
		return failed.reason
	}
	if c.noCheckpoint != "" {
		return c.noCheckpoint
	}
	if err := s.options.Checkpoints.Check(c.caller.Detach(), target); err != nil {
		return s.options.Masker.Text(err.Error())
	}
	return ""
}
