//go:build unix

package main

import (
	"context"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/pquerna/otp/totp"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// deskRig plays the proxy, on the store that the commands under test use.
type deskRig struct {
	*testing.T
	approvals *approval.Service
	env       []string
	// dir is where commands run, if not in our own folder.
	dir string
}

func newDeskRig(t *testing.T) deskRig {
	t.Parallel()
	db, home := storetest.SQLite(t), t.TempDir()
	env := append(mcptest.Isolate(t.TempDir()), "HOME="+home, "XDG_CONFIG_HOME="+home, "MCPGATE_STATE_DIR="+db.StateDir)
	return deskRig{t, approval.New(db.Open(t), slog.New(slog.DiscardHandler)), env, ""}
}

func (r deskRig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r deskRig) question(v gate.Verdict, arguments string) approval.Question {
	s := approval.Subject{Principal: approval.LocalPrincipal, Session: "s", Server: "sh", ServerDigest: "d", Tool: "sh__run"}
	return approval.NewQuestion(s, v, []byte(arguments), []byte(arguments))
}

func (r deskRig) ask(v gate.Verdict, arguments string) *approval.Ticket {
	r.Helper()
	ticket, err := r.approvals.Ask(r.Context(), r.question(v, arguments))
	r.check(err)
	return ticket
}

func (r deskRig) wantStatus(ticket *approval.Ticket, want approval.Status) {
	r.Helper()
	if got, err := ticket.Collect(r.Context()); got.Status != want {
		r.Fatalf("got %+v, %v; want %s", got, err, want)
	}
}

// piped runs a command as a script would, with a yes on its input.
func (r deskRig) piped(code int, want string, args ...string) {
	r.Helper()
	cmd := exec.Command("mcpgate", args...)
	cmd.Dir, cmd.Env, cmd.Stdin = r.dir, r.env, strings.NewReader("once\nyes\n")
	if out, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != code || !strings.Contains(string(out), want) {
		r.Fatalf("%v: %v, want exit %d and %q in\n%s", args, err, code, want, out)
	}
}

// ptyScreen is a command running in a pseudo-terminal.
type ptyScreen struct {
	deskRig
	tty    *os.File
	unread string
}

func (r deskRig) start(args ...string) *ptyScreen {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
	cmd := exec.CommandContext(ctx, "mcpgate", args...)
	cmd.Dir, cmd.Env = r.dir, r.env
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 120})
	r.Cleanup(cancel)
	r.check(err)
	r.Cleanup(func() { _, _ = tty.Close(), cmd.Wait() })
	return &ptyScreen{deskRig: r, tty: tty}
}

// expect reads up to and including text, and returns what came before it.
func (s *ptyScreen) expect(text string) string {
	s.Helper()
	for buffer := make([]byte, 4096); !strings.Contains(s.unread, text); {
		n, err := s.tty.Read(buffer)
		if s.unread += string(buffer[:n]); err != nil {
			s.Fatalf("no %q in\n%s", text, s.unread)
		}
	}
	var before string
	before, s.unread, _ = strings.Cut(s.unread, text)
	return before
}

// wait reads until the command has ended.
func (s *ptyScreen) wait() { _, _ = io.Copy(io.Discard, s.tty) }

func (s *ptyScreen) reply(prompt, keys string) {
	s.Helper()
	s.expect(prompt)
	_, err := s.tty.WriteString(keys)
	s.check(err)
}

var keepableVerdict = gate.Verdict{
	Decision: gate.AskUser, Level: annotations.Medium, Prompt: gate.Prompt{Keep: gate.KeepAlways, Offer: []gate.Grant{{Tool: "run", Command: "git log"}}},
}

func TestOnlyATerminalApproves(t *testing.T) {
	r := newDeskRig(t)
	r.piped(0, "Nothing is waiting", "approvals")
	ticket := r.ask(keepableVerdict, `{"n":9007199254740995}`)
	r.piped(0, ticket.ID(), "approvals")
	r.piped(0, `"arguments":{"n":9007199254740995}`, "approvals", "--json")
	r.piped(0, "| n: 9007199254740995", "approvals", "show", ticket.ID())
	r.piped(1, "nothing is waiting", "approvals", "show", "nope")
	r.piped(2, "needs a real terminal", "approvals", "watch")
	r.piped(2, "needs a real terminal", "enroll")
	r.wantStatus(ticket, approval.Pending)
}

func TestWatchGrantsAndRevoke(t *testing.T) {
	r := newDeskRig(t)
	screen := r.start("approvals", "watch")
	screen.expect("Waiting for calls")
	ticket := r.ask(keepableVerdict, `{"command":"git log"}`)
	screen.expect(`| command: "git log"`)
	screen.reply("/view]", "\n")
	screen.reply("/view]", "always 8h\n")
	screen.expect("The grant is kept.")
	r.wantStatus(ticket, approval.Approved)

	grants, err := r.approvals.Grants(t.Context(), approval.Owner())
	if err != nil || len(grants) != 1 || grants[0].Expires.Sub(grants[0].Created) != 8*time.Hour {
		t.Fatalf("grants are %+v, %v", grants, err)
	}
	r.piped(0, "git log", "grants")
	r.piped(1, "Revoked "+grants[0].ID, "grants", "revoke", "nope", grants[0].ID)
	r.piped(0, "There are no grants", "grants")
}

func TestWatchTakesANoWithAReason(t *testing.T) {
	r := newDeskRig(t)
	ticket := r.ask(keepableVerdict, `{}`)
	screen := r.start("approvals", "watch")
	screen.reply("/view]", "No, use Staging: it's safer\n")
	screen.expect("The agent is given your reason")
	if got, err := ticket.Collect(t.Context()); err != nil || got.Status != approval.Declined || got.Note != "use Staging: it's safer" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestHalfTypedAnswerDoesNotReachTheNextQuestion(t *testing.T) {
	r := newDeskRig(t)
	first, second := r.ask(keepableVerdict, `{"n":1}`), r.ask(keepableVerdict, `{"n":2}`)
	screen := r.start("approvals", "watch")
	screen.reply("/view]", "once")
	first.Withdraw()
	screen.reply("Press Enter", "\n")
	screen.expect("| n: 2")
	screen.reply("/view]", "n\n")
	screen.expect("Refused")
	r.wantStatus(second, approval.Declined)
}

func TestEnrollAndApproveWithACode(t *testing.T) {
	r := newDeskRig(t)
	ticket := r.ask(gate.Verdict{Decision: gate.RequireStrongerAuth, Level: annotations.Critical, Prompt: gate.Prompt{Typed: true}}, `{}`)
	watch := r.start("approvals", "watch")
	watch.reply("/view]", "o\n")
	watch.reply("to confirm:", "run\n")
	watch.reply("/view]", "o\n")
	watch.reply("to confirm:", "sh__run\n")
	watch.expect("mcpgate enroll")

	enroll := r.start("enroll")
	enroll.expect("█▀▀▀▀▀█")
	enroll.expect("secret: ")
	secret := enroll.expect("\r\n")
	code := func(ahead time.Duration) string {
		code, err := totp.GenerateCode(secret, time.Now().Add(ahead))
		r.check(err)
		return code + "\n"
	}
	enroll.reply("shows:", "12\n")
	enroll.reply("shows:", code(0))
	enroll.expect("Enrolled.")

	replace := r.start("enroll")
	replace.reply("--reset`):", "12\n")
	replace.expect("mcpgate: wrong one-time code")

	r.wantStatus(ticket, approval.Pending)
	watch.reply("/view]", "o\n")
	watch.reply("to confirm:", "sh__run\n")
	watch.reply("One-time code:", code(30*time.Second))
	watch.expect("Approved")
	r.wantStatus(ticket, approval.Approved)
}

func TestReviewAcceptsOnlyAtATerminal(t *testing.T) {
	r := newDeskRig(t)
	for _, title := range []string{"old", "new"} {
		_, err := r.approvals.Pin(t.Context(), "sh", "d", []wire.JSON{wire.JSON(`{"name":"run","title":"` + title + `"}`)})
		r.check(err)
	}
	r.piped(1, `| +title: "new"`, "review")
	r.piped(0, `"old":{"name":"run","title":"old"}`, "review", "--json")
	r.piped(0, "No change is waiting", "review", "other")
	for _, turn := range [][2]string{{"\n", "Not accepted."}, {"yes\n", "Accepted."}} {
		screen := r.start("review")
		screen.reply("[once/no]", turn[0])
		screen.expect(turn[1])
	}
	r.piped(0, "No change is waiting", "review")
}

func TestDraftsAreListedAndDiscarded(t *testing.T) {
	r := newDeskRig(t)
	draft, err := r.approvals.SaveDraft(t.Context(), r.question(keepableVerdict, `{"to":"a@example.com"}`), []byte(`{}`))
	r.check(err)
	r.piped(0, draft.ID, "drafts")
	r.piped(0, `| to: "a@example.com"`, "drafts", "show", draft.ID)
	r.piped(0, "Discarded", "drafts", "discard", draft.ID)
	r.piped(1, "too late", "drafts", "discard", draft.ID)
	r.piped(0, "No draft is waiting", "drafts")
	r.piped(0, `"state":"discarded"`, "drafts", "--all", "--json")
}
