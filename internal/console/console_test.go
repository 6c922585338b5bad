package console

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/console/ports"
	"github.com/mcpgate/mcpgate/internal/store"
)

// process stands for one mcpgate process, with a desktop that only records.
type process struct {
	*Console
	Options
	opened, notified chan string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newProcess(t *testing.T, stateDir string) *process {
	t.Helper()
	s, log := must(store.Open(t.Context(), stateDir, "")), slog.New(slog.DiscardHandler)
	approvals := approval.New(s, log)
	release := func(ctx context.Context, id string, a approval.Answer) (json.RawMessage, error) {
		draft, err := approvals.Draft(ctx, a.By, id)
		if err != nil {
			return nil, err
		}
		if _, err := approvals.ClaimDraft(ctx, id, a, draft.Question); err != nil {
			return nil, err
		}
		return json.RawMessage(`{"content":[{"type":"text","text":"Sent."}]}`), approvals.FinishDraft(ctx, id, store.OutcomeOK)
	}
	p := &process{Options: Options{stateDir, s, approvals, log, release, func() []string { return nil }, nil}, opened: make(chan string, 99), notified: make(chan string, 99)}
	p.Console = New(p.Options)
	p.open = func(link string) error { p.opened <- link; return nil }
	p.notify = func(_, text string) error { p.notified <- text; return nil }
	t.Cleanup(func() {
		p.Close()
		check(t, s.Close())
	})
	return p
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

func TestAnUnusedConsoleTouchesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	New(Options{StateDir: dir}).Close()
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the state folder: %v", err)
	}
}

func TestProcessesShareOneConsoleAndOpenItOnce(t *testing.T) {
	dir := t.TempDir()
	a, b := newProcess(t, dir), newProcess(t, dir)
	q := approval.Question{ID: "q", Subject: approval.Subject{Tool: "send"}}
	for range 5 {
		a.Notify(q)
		b.Notify(q)
	}
	eventually(t, "a page and a notice", func() bool { return len(a.opened)+len(b.opened) > 0 && len(a.notified)+len(b.notified) > 0 })
	check(t, errors.Join(a.openPage(t.Context(), "", true), b.openPage(t.Context(), "", true)))
	if pages, notices := len(a.opened)+len(b.opened), len(a.notified)+len(b.notified); pages != 1 || notices != 1 || a.Serving() == b.Serving() {
		t.Errorf("%d pages, %d notices, serving %t and %t", pages, notices, a.Serving(), b.Serving())
	}
	if host := must(url.Parse(must(b.Link(t.Context(), "")))).Host; !slices.Contains(ports.Addresses(dir), host) {
		t.Errorf("%s is not among %v", host, ports.Addresses(dir))
	}
	if b.Serving() {
		a, b = b, a
	}
	a.Close()
	eventually(t, "the takeover", b.Serving)
}

func TestAPageGetsTimeToFindTheNextProcess(t *testing.T) {
	for _, comesBack := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			dir := t.TempDir()
			newOpenPages(dir).seen()
			next := newOpenPages(dir)
			if comesBack {
				time.AfterFunc(reconnectTime-time.Second, next.seen)
			}
			if next.needsPage(t.Context()) == comesBack {
				t.Errorf("the page came back: %t; another was opened: %[1]t", comesBack)
			}
		})
	}
}

// stranger is another program on one of the console's ports, which echoes what it gets.
func stranger(t *testing.T, host string, port int) *httptest.Server {
	t.Helper()
	listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		t.Skip(err)
	}
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("a session went to a stranger")
		}
		if r.URL.Path == "/api/hello" {
			r.Body = io.NopCloser(strings.NewReader(`{"token":"AAAA"}`))
		}
		if r.URL.Path == "/worker.js" {
			w.Header().Set("Content-Type", "text/javascript")
		}
		_, _ = io.Copy(w, r.Body)
	})
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: echo}}
	server.Start()
	t.Cleanup(server.Close)
	return server
}

func TestATakenPortIsPassedOverEvenAfterItIsFreed(t *testing.T) {
	for _, host := range []string{"127.0.0.1", "::1"} {
		t.Run(host, func(t *testing.T) {
			dir := t.TempDir()
			ports := ports.Of(dir)
			other := stranger(t, host, ports[0])
			for range 2 {
				p := newProcess(t, dir)
				link := must(p.Link(t.Context(), ""))
				if !slices.ContainsFunc(ports[1:], func(port int) bool { return strings.HasPrefix(link, urlOf(port)) }) {
					t.Errorf("got %s, want one of the ports %d", link, ports[1:])
				}
				p.Close()
				other.Close()
			}
		})
	}
}

func TestAStrangerOnTheLastPortIsNotTakenForTheConsole(t *testing.T) {
	p := newProcess(t, t.TempDir())
	port := ports.Of(p.StateDir)[0]
	stranger(t, "127.0.0.1", port)
	check(t, os.WriteFile(filepath.Join(p.StateDir, portFile), []byte(strconv.Itoa(port)), 0o600))
	if _, _, err := shakeHands(t.Context(), p.Options, true); !errors.Is(err, errNotConsole) {
		t.Errorf("got %v", err)
	}
}
