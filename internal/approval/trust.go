package approval

import (
	"context"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
)

// revisionLease is how long a process relies on the revision that it last read. Whoever changes the revision waits
// as long before reporting success, so the change then holds everywhere, yet calls seldom touch the store.
const revisionLease = 50 * time.Millisecond

// revisionWait is short, since all calls wait for it. Once the store has stalled, none does.
const revisionWait = 2 * time.Second

type revisionRead struct {
	revision int64
	began    time.Time
}

// Revision is a positive number that changes when trust is given, is revoked or expires, or changed tools are
// accepted, in any process. It is meant for every call: it reads the store at most 20 times a second. When it has
// changed, ask [Service.Trusted] again, and [Service.Pin] again for the servers that have a Change outstanding.
func (d *Service) Revision(ctx context.Context) (int64, error) {
	if ends := d.trustEnds.Load(); ends != 0 && d.now().UnixMicro() >= ends && d.trustEnds.CompareAndSwap(ends, 0) {
		d.trustEnded.Add(1)
	}
	stored, err := d.storedRevision(ctx)
	return stored + d.trustEnded.Load(), err
}

func (d *Service) storedRevision(ctx context.Context) (int64, error) {
	last := d.revision.Load()
	switch {
	case d.store.Stalled():
		return 0, store.ErrUnavailable
	case last != nil && time.Since(last.began) < revisionLease:
		return last.revision, nil
	}
	read := &revisionRead{began: time.Now()}
	limited, cancel := context.WithTimeout(ctx, revisionWait)
	defer cancel()
	var err error
	if read.revision, err = d.store.ApprovalRevision(limited); err != nil {
		return 0, err
	}
	d.revision.CompareAndSwap(last, read)
	return read.revision, nil
}

// publishRevision returns when no process relies on a revision read before the call.
func (d *Service) publishRevision() {
	d.revision.Store(nil)
	time.Sleep(revisionLease)
}

// Trusted reads whether principal has chosen to trust the server with this digest.
func (d *Service) Trusted(ctx context.Context, principal, serverDigest string) (bool, error) {
	rows, err := d.store.GrantsLike(ctx, store.Grant{Principal: principal, ServerDigest: serverDigest}, []string{""}, d.now())
	for _, row := range rows {
		if isTrust(row) {
			d.noteExpiry(row.Expires)
			return true, nil
		}
	}
	return false, err
}

func (d *Service) noteExpiry(expires time.Time) {
	for !expires.IsZero() {
		first := d.trustEnds.Load()
		if first != 0 && first <= expires.UnixMicro() || d.trustEnds.CompareAndSwap(first, expires.UnixMicro()) {
			return
		}
	}
}

func isTrust(row store.Grant) bool { return Choice(row.Choice) == Trust }
