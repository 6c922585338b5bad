package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

func init() {
	for name, program := range map[string]func() error{"audit-seed": seedAudit, "audit-sql": editAudit} {
		scriptPrograms[name] = func() {
			if err := program(); err != nil {
				log.Fatal(err)
			}
		}
	}
}

// seedAudit records four calls: two from 2020 and two from now.
func seedAudit() error {
	s, err := store.Open(context.Background(), os.Getenv("MCPGATE_STATE_DIR"), "")
	if err != nil {
		return err
	}
	old := time.Date(2020, 3, 1, 9, 0, 0, 0, time.UTC)
	s.Append(store.Record{Time: old, Principal: "local", Server: "files", Tool: "files__read", Class: "read_only", Level: "low",
		Decision: "allow", Outcome: "ok", Arguments: []byte(`{"n": 9007199254740993}`), Duration: 1500 * time.Microsecond})
	s.Append(store.Record{Time: old.Add(time.Hour), Server: "sheet", Tool: "=1+1", Level: "critical", Decision: "deny",
		Reason: "red\x1b[31m", Outcome: "denied", Arguments: []byte(`{"a":"` + strings.Repeat("x", 70000) + `"}`)})
	write := store.Record{Server: "files", Tool: "files__write", Class: "write_local", Level: "medium", Decision: "ask_user",
		Approver: "local (console, once)", Session: "ABCD", Origin: &store.Origin{Client: "editor", Folder: "/shop"},
		Arguments: []byte(`{"path":"/shop/a/long/way/down/among/the/folders/src/pricing.py","edits":[{"oldText":"a\nb","newText":"a\nc"}]}`)}
	ref, first := s.Begin(context.Background(), write)
	_, second := s.Begin(context.Background(), write)
	s.Fail(ref, store.OutcomeToolError, time.Second, "EACCES: 100%\x1b[2J")
	return errors.Join(first, second, s.Close())
}

func editAudit() error {
	db, err := sqlite3.Open(filepath.Join(os.Getenv("MCPGATE_STATE_DIR"), "mcpgate.db"))
	if err != nil {
		return err
	}
	return errors.Join(db.Exec(os.Args[1]), db.Close())
}

func TestFollowPrintsARunningCallOnceWithItsOutcome(t *testing.T) {
	s := storetest.SQLite(t).Open(t)
	s.Append(store.Record{Tool: "earlier", Outcome: "ok"})
	ref, err := s.Begin(t.Context(), store.Record{Tool: "running"})
	if err != nil {
		t.Fatal(err)
	}
	reader, writer := io.Pipe()
	cmd := new(cobra.Command)
	cmd.SetOut(writer)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	go func() { writer.CloseWithError(followAudit(ctx, s, store.Filter{}, newAuditPrinter(cmd))) }()

	lines := bufio.NewScanner(reader)
	expect := func(want string) {
		t.Helper()
		lines.Scan()
		var cells []string
		for _, cell := range strings.Fields(lines.Text()) {
			if cell != "-" {
				cells = append(cells, cell)
			}
		}
		if got := fmt.Sprint(cells); !strings.HasSuffix(got, want+"]") {
			t.Fatalf("got %s (%v), want it to end in %q", got, lines.Err(), want)
		}
	}
	expect("WHY")
	expect("ok earlier")
	s.Finish(ref, store.OutcomeToolError, 0)
	expect("tool_error running")
	s.Append(store.Record{Tool: "later", Outcome: "denied"})
	expect("denied later")
	stop()
	if lines.Scan() || lines.Err() != nil {
		t.Fatalf("after the interruption: %q, %v", lines.Text(), lines.Err())
	}
}

func TestAnAgeMayBeZeroButNotMistyped(t *testing.T) {
	for text, valid := range map[string]bool{"0": true, "0s": true, "0d": true, "0h0m": true, "0dd": false, "0hms": false, "": false} {
		if age, err := parseAge(text); age != 0 || (err == nil) != valid {
			t.Errorf("%q gives %s, %v", text, age, err)
		}
	}
}
