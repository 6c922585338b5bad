package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
	"github.com/mcpgate/mcpgate/internal/testing/need"
)

func TestFullDiskRefusesCallsAndRecordsTheGap(t *testing.T) {
	s := storetest.SQLite(t).Open(t)
	s.UseOneConnection()
	running := beginCall(t, s, store.Record{Tool: "running"})
	noError(t, s.Exec(t.Context(), `PRAGMA max_page_count = 1`))

	big := store.Record{Tool: "big", Outcome: "ok", Arguments: make([]byte, store.MaxArguments)}
	if _, err := s.Begin(t.Context(), big); !errors.Is(err, store.ErrFull) {
		t.Fatalf("Begin on a full disk: %v", err)
	}
	const appended = 400
	for range appended {
		s.Append(big)
	}
	s.Finish(running, store.OutcomeOK, 0)
	if err := s.Flush(t.Context()); !errors.Is(err, store.ErrFull) {
		t.Fatalf("Flush on a full disk: %v", err)
	}

	noError(t, s.Exec(t.Context(), `PRAGMA max_page_count = 1000000`))
	kept := len(allRecords(t, s, store.Filter{Tool: "big"}))
	gaps := allRecords(t, s, store.Filter{Outcome: store.OutcomeDropped})
	if kept < 250 || len(gaps) != 1 || !strings.HasPrefix(gaps[0].Reason, fmt.Sprint(appended-kept, " records")) {
		t.Errorf("kept %d, gaps %+v", kept, gaps)
	}
	if unknown := allRecords(t, s, store.Filter{Outcome: store.OutcomeUnknown}); len(unknown) != 0 {
		t.Errorf("%d calls have no outcome", len(unknown))
	}
	wantWhole(t, s, kept+2)
}

func TestAbandonedBeginGivesOneRecord(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s, begun := db.Open(t), 0
		for i := range 100 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*10*time.Microsecond)
			if ref, err := s.Begin(ctx, store.Record{}); err == nil {
				begun++
			} else {
				s.Refuse(ref, store.Record{Outcome: store.OutcomeCancelled})
			}
			cancel()
		}
		if got := allRecords(t, s, store.Filter{Outcome: store.OutcomeUnknown}); len(got) != begun {
			t.Errorf("%d calls are unknown, but %d began", len(got), begun)
		}
		wantWhole(t, s, 100)
	})
}

// flakyLink relays to the test's Postgres server, and can fail.
type flakyLink struct {
	down atomic.Bool
	// frozen, while it is locked, holds back all answers.
	frozen sync.RWMutex
	// loseCommit drops the connection in place of the answer to the next COMMIT.
	loseCommit atomic.Bool
}

func throughFlakyLink(t *testing.T, db storetest.Database) (*flakyLink, storetest.Database) {
	address, err := url.Parse(db.URL)
	noError(t, err)
	if address.Port() == "" {
		need.Available(t, "Postgres over TCP", errors.New("MCPGATE_TEST_POSTGRES names no port"))
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	noError(t, err)
	link, server := new(flakyLink), address.Host
	var relays sync.WaitGroup
	t.Cleanup(func() {
		_ = listener.Close()
		relays.Wait()
	})
	relays.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			relays.Go(func() { link.relay(client, server) })
		}
	})
	query := address.Query()
	query.Set("sslmode", "disable")
	address.Host, address.RawQuery = listener.Addr().String(), query.Encode()
	db.URL = address.String()
	return link, db
}

func (l *flakyLink) relay(client net.Conn, address string) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	for answer := make([]byte, 64<<10); ; {
		n, err := server.Read(answer)
		if err != nil || l.down.Load() || bytes.Contains(answer[:n], []byte("COMMIT")) && l.loseCommit.Swap(false) {
			return
		}
		l.frozen.RLock()
		_, _ = client.Write(answer[:n])
		l.frozen.RUnlock()
	}
}

func TestPostgresOutage(t *testing.T) {
	link, db := throughFlakyLink(t, storetest.Postgres(t))
	s := db.Open(t)
	running := beginCall(t, s, store.Record{Tool: "before"})

	link.down.Store(true)
	s.Append(store.Record{Tool: "during", Outcome: "ok"})
	s.Finish(running, store.OutcomeOK, 0)
	_, err := s.Begin(t.Context(), store.Record{Tool: "refused"})
	if !errors.Is(err, store.ErrUnavailable) || !errors.Is(s.Ping(t.Context()), store.ErrUnavailable) {
		t.Fatalf("Begin while the database is down: %v", err)
	}

	link.down.Store(false)
	beginCall(t, s, store.Record{Tool: "after"})
	wantWhole(t, s, 3)
	if got := allRecords(t, s, store.Filter{Outcome: "ok"}); len(got) != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestCommitThatWentUnheardIsNotRepeated(t *testing.T) {
	link, db := throughFlakyLink(t, storetest.Postgres(t))
	s := db.Open(t)
	link.loseCommit.Store(true)
	s.Append(store.Record{Tool: "read", Outcome: "ok"})
	s.Finish(beginCall(t, s, store.Record{Tool: "write"}), store.OutcomeOK, 0)
	wantWhole(t, s, 2)
	if got := allRecords(t, s, store.Filter{Outcome: "ok"}); len(got) != 2 || link.loseCommit.Load() {
		t.Errorf("got %+v; the commit was heard: %t", got, link.loseCommit.Load())
	}
}
