package approval

import (
	"errors"
	"log/slog"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

func TestStalledStoreIsGivenUpOnAndLeftAlone(t *testing.T) {
	db := storetest.Postgres(t)
	desk, holder := New(db.Open(t), slog.New(slog.DiscardHandler)), must(pgx.Connect(t.Context(), db.URL))
	must(holder.Exec(t.Context(), "BEGIN; LOCK TABLE approval_revision"))
	_, err := desk.Revision(t.Context())
	if closeErr := holder.Close(t.Context()); err == nil || closeErr != nil {
		t.Fatalf("the read ended with %v, and the lock with %v", err, closeErr)
	}
	stalled := desk.revision.Load()
	if stalled == nil || !stalled.stalled {
		t.Fatalf("the stall was not noted: %v", err)
	}
	stalled.began = stalled.began.Add(10 * revisionPause)
	if _, err := desk.Revision(t.Context()); !errors.Is(err, store.ErrUnavailable) {
		t.Fatalf("during the pause: %v", err)
	}
	stalled.began = stalled.began.Add(-11 * revisionPause)
	if _, err := desk.Revision(t.Context()); err != nil {
		t.Fatalf("after the pause: %v", err)
	}
}
