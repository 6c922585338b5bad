package approval

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

func TestStalledStoreIsGivenUpOnAndLeftAlone(t *testing.T) {
	db := storetest.Postgres(t)
	service, holder := New(db.Open(t), slog.New(slog.DiscardHandler)), must(pgx.Connect(t.Context(), db.URL))
	must(holder.Exec(t.Context(), "BEGIN; LOCK TABLE approval_revision"))
	if _, err := service.Revision(t.Context()); !errors.Is(err, store.ErrUnavailable) || !service.store.Stalled() {
		t.Fatalf("the stall was not noted: %v", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := service.Revision(ended); !errors.Is(err, store.ErrUnavailable) {
		t.Fatalf("the stalled store was asked: %v", err)
	}
	if err := holder.Close(t.Context()); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(10 * time.Second); service.store.Stalled() && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	if _, err := service.Revision(t.Context()); err != nil {
		t.Fatalf("after the stall: %v", err)
	}
}
