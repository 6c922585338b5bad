package sessions

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/mcpgate/mcpgate/internal/account"
	"github.com/mcpgate/mcpgate/internal/store"
)

// maxCallFiles is how many of a call's files get a diff in its details.
const maxCallFiles = 20

// Call returns the record with this ID.
func (s *Service) Call(ctx context.Context, id int64) (store.Entry, error) {
	entries, err := s.options.Store.Entries(ctx, id)
	if len(entries) == 0 {
		return store.Entry{}, cmp.Or(err, fmt.Errorf("there is no call %d on record; `mcpgate audit` lists the calls", id))
	}
	return entries[0], nil
}

// CallDiff shows what a call changed, from the checkpoints if they have it, and else as [AskedDiff] does.
func (s *Service) CallDiff(ctx context.Context, e store.Entry) (all Diff, kept bool, err error) {
	session := Session{ID: e.Session, Origin: e.From}
	if e.Session == "" {
		return AskedDiff(e), false, nil
	}
	changes, err := s.Changes(ctx, Selection{Session: session, Call: e.ID})
	if err != nil || len(changes) == 0 {
		return AskedDiff(e), false, err
	}
	differ, err := s.Differ(ctx, session)
	if err != nil {
		return Diff{}, false, err
	}
	for _, c := range changes[:min(len(changes), maxCallFiles)] {
		name := c.Path
		if below, err := filepath.Rel(session.Folder, c.Path); err == nil && filepath.IsLocal(below) {
			name = below
		}
		diff := differ.Diff(ctx, c, name)
		all.Text += diff.Text
		for _, note := range diff.Notes {
			all.Notes = append(all.Notes, differ.masker.Text(name)+": "+note)
		}
	}
	if more := len(changes) - maxCallFiles; more > 0 {
		all.Notes = append(all.Notes, fmt.Sprintf("It changed %d more files: `mcpgate changes --call %d --diff` shows all.", more, e.ID))
	}
	return all, true, ctx.Err()
}

// AskedDiff is the diff that a call's own arguments give. It reads no file.
func AskedDiff(e store.Entry) (diff Diff) {
	if diff.Text = (account.Call{Arguments: e.Arguments, Folder: e.From.Folder}).Diff(); diff.Text != "" {
		diff.Notes = []string{"This is from the call's arguments, so its line numbers may not be the file's."}
	}
	return diff
}
