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
func (s *Service) Revision(ctx context.Context) (int64, error) {
	if ends := s.trustEnds.Load(); ends != 0 && s.now().UnixMicro() >= ends && s.trustEnds.CompareAndSwap(ends, 0) {
		s.trustEnded.Add(1)
	}
	stored, err := s.storedRevision(ctx)
	return stored + s.trustEnded.Load(), err
}

func (s *Service) storedRevision(ctx context.Context) (int64, error) {
	last := s.revision.Load()
	switch {
	case s.store.Stalled():
		return 0, store.ErrUnavailable
	case last != nil && time.Since(last.began) < revisionLease:
		return last.revision, nil
	}
	read := &revisionRead{began: time.Now()}
	limited, cancel := context.WithTimeout(ctx, revisionWait)
	defer cancel()
	var err error
	if read.revision, err = s.store.ApprovalRevision(limited); err != nil {
		return 0, err
	}
	s.revision.CompareAndSwap(last, read)
	return read.revision, nil
}

// publishRevision returns when no process relies on a revision read before the call.
func (s *Service) publishRevision() {
	s.revision.Store(nil)
	time.Sleep(revisionLease)
}

// Trusted reads whether principal has chosen to trust the server with this digest.
func (s *Service) Trusted(ctx context.Context, principal, serverDigest string) (bool, error) {
	rows, err := s.store.GrantsLike(ctx, store.Grant{Principal: principal, ServerDigest: serverDigest}, []string{""}, s.now())
	for _, row := range rows {
		if isTrust(row) {
			s.noteExpiry(row.Expires)
			return true, nil
		}
	}
	return false, err
}

func (s *Service) noteExpiry(expires time.Time) {
	for !expires.IsZero() {
		first := s.trustEnds.Load()
		if first != 0 && first <= expires.UnixMicro() || s.trustEnds.CompareAndSwap(first, expires.UnixMicro()) {
			return
		}
	}
}

func isTrust(row store.Grant) bool { return Choice(row.Choice) == Trust }
