package inspect

import (
	"cmp"
	"slices"

	"github.com/mcpgate/mcpgate/internal/files"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// CallAsAny is [Inspector.Call] for arguments that a server may read in several ways. The parts of
// all of them count. unlisted, unless empty, is a key that the tool's schema does not list.
func (t *Inspector) CallAsAny(parts []Part, readings []wire.JSON, unlisted string, disk files.Disk) ([]Part, Result) {
	if unlisted != "" { // it may say how to read the rest
		inspector, traits := *t, *t.Traits
		traits.HasContext, inspector.Traits, t = true, &traits, &inspector
	}
	parts, all := t.Call(parts, readings[0], disk)
	for _, reading := range readings[1:] {
		var one Result
		parts, one = t.Call(parts, reading, disk)
		all.add(one)
	}
	if unlisted != "" {
		all.Unread, all.OnlyFiles = notRead(unlisted, notListed), false
	}
	return parts, all
}

func (r *Result) add(other Result) {
	r.Unread, r.Stop, r.OnlyFiles = cmp.Or(r.Unread, other.Unread), cmp.Or(r.Stop, other.Stop), r.OnlyFiles && other.OnlyFiles
	r.Mentioned, r.Folders = append(r.Mentioned, other.Mentioned...), append(r.Folders, other.Folders...)
	if !slices.EqualFunc(r.Changes, other.Changes, Change.same) {
		r.Changes = append(r.Changes, other.Changes...)
		for i, change := range r.Changes {
			r.Changes[i] = Change{File: change.File} // what becomes of it depends on the reading
		}
	}
}

func (c Change) same(other Change) bool {
	return c.Edit == other.Edit && slices.Equal(c.File.Forms, other.File.Forms) &&
		(c.From == other.From || c.From != nil && other.From != nil && slices.Equal(c.From.Forms, other.From.Forms))
}
