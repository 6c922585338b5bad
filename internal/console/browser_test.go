package console

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"github.com/chromedp/chromedp"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/background"
	"github.com/mcpgate/mcpgate/internal/running"
)

func call(tool string, class annotations.Class, arguments string, v gate.Verdict) approval.Question {
	server, _, _ := strings.Cut(tool, "__")
	v.Class, v.Level = class, class.Level()
	subject := approval.Subject{Principal: approval.LocalPrincipal, Session: "s", Server: server, ServerDigest: server, Tool: tool}
	return approval.NewQuestion(subject, v, []byte(arguments), []byte(arguments))
}

func fileWrite() approval.Question {
	const path = "/srv/shop/config/payments.yaml"
	const before = "provider: cardpay\ncurrency: EUR\nretry:\n  attempts: 3\n  backoff: 2s\nwebhooks:\n  verify_signature: true\n  path: /hooks/payments\n"
	after := strings.NewReplacer("attempts: 3", "attempts: 5\n  jitter: true", "signature: true", "signature: false").Replace(before)
	q := call("files__write_file", annotations.WriteLocal, fmt.Sprintf(`{"content":%q,"path":%q}`, after, path), gate.Verdict{
		Decision: gate.AskUser, Reason: "It writes a file outside the server's scope.", Argument: "path",
		Prompt: gate.Prompt{Keep: gate.KeepAlways, Offer: []gate.Grant{{Tool: "write_file", Class: annotations.WriteLocal, Folder: "/srv/shop/config"}}},
	})
	q.Preview.Diff = udiff.Unified(path, path, before, after)
	q.Undo, q.Undoable = "It can be undone with `mcpgate undo`.", true
	return q
}

func mail(body string) approval.Question {
	return call("mail__send", annotations.Communication, `{"body":`+body+`,"to":"billing@example.com","thread":9007199254740995}`,
		gate.Verdict{Decision: gate.ApprovalRequired, Reason: "it sends a message"})
}

func (p *process) ask(t *testing.T, q approval.Question) *approval.Ticket {
	t.Helper()
	ticket := must(p.Approvals.Ask(t.Context(), q))
	renewed := make(chan struct{})
	go func() { // as the process of a waiting call does
		defer close(renewed)
		for background.Sleep(t.Context(), 2*time.Second) {
			_ = p.Approvals.Renew(t.Context(), ticket.ID(), true)
		}
	}()
	t.Cleanup(func() {
		<-renewed
		ticket.Leave()
	})
	return ticket
}

func (p *process) answer(t *testing.T, ticket *approval.Ticket, choice approval.Choice) {
	t.Helper()
	check(t, p.Approvals.Answer(t.Context(), ticket.ID(), approval.Answer{Choice: choice, By: approval.Owner()}))
}

func expect(t *testing.T, ticket *approval.Ticket, want approval.Status) {
	t.Helper()
	var got approval.Outcome
	eventually(t, "an answer", func() bool {
		got = must(ticket.Collect(t.Context()))
		return got.Status != approval.Pending || want == approval.Pending
	})
	if got.Status != want || want != approval.Pending && got.Via != "console" {
		t.Fatalf("got %+v, want %s", got, want)
	}
}

func TestAnsweringInTheBrowser(t *testing.T) {
	t.Parallel()
	p := newProcess(t, t.TempDir())
	write := p.ask(t, fileWrite())
	p.Attend(false, func() running.Process { return running.Process{Folder: "/srv/shop", Mode: gate.Enforce} }, nil)
	p.Notify(write.Question())
	link := <-p.opened
	b := openTab(t, link)
	b.await(".answers", `anywhere in "/srv/shop/config"`)
	if address := evaluate[string](b, "location.href + document.cookie"); !strings.HasSuffix(address, "/#waiting") {
		t.Errorf("the address and cookies are %s", address)
	}

	removal := p.ask(t, call("shell__run", annotations.Destructive, `{"cwd":"/srv/shop","command":"git push --force origin main"}`,
		gate.Verdict{Decision: gate.ApprovalRequired, Prompt: gate.Prompt{Typed: true}, Argument: "command", Reason: "a forced push discards commits"}))
	message := p.ask(t, mail(`"Hello,\n<img src=x> see invoice\u202efdp.exe\u001b[2J"`))
	b.await(".queue", "billing@example.com")
	if got := b.text(".card h2, [data-kind=remove] > :last-child"); got != "Write /srv/shop/config/payments.yaml?|  attempts: 3|  verify_signature: true" {
		t.Errorf("with newcomers, the card shows %q", got)
	}
	b.await(".undo[data-group=allowed]", "can be undone")
	b.await("#bar .mode", "Enforce")
	b.look("waiting")
	b.pick("[name=expiry]", "60")
	b.choose("always")
	expect(t, write, approval.Approved)
	if grants := must(p.Approvals.Grants(t.Context(), approval.Owner())); len(grants) != 1 || grants[0].Expires.Sub(grants[0].Created).Round(time.Minute) != time.Hour {
		t.Errorf("grants: %+v", grants)
	}

	b.await(".arguments > :first-child", "git push --force")
	b.choose("once")
	b.await(".problem", "Type the tool's name")
	b.look("typed")
	expect(t, removal, approval.Pending)
	b.enter("[name=confirm]", "shell__run")
	expect(t, removal, approval.Approved)

	b.await(".card h2", "Send to billing@example.com?")
	if got := b.text("dd"); got != "billing@example.com|Hello,\n"+`<img src=x> see invoice\u202efdp.exe\u001b[2J|9007199254740995` || b.count("main img") > 0 {
		t.Errorf("the arguments show as %q", got)
	}
	b.await("[data-choice]:not([aria-disabled])", "")
	b.look("message")
	b.do(chromedp.KeyEvent("\ry ")) // stray typing answers nothing
	expect(t, message, approval.Pending)
	b.do(chromedp.KeyEvent("\t\t\r"))
	expect(t, message, approval.Declined)

	long := fileWrite()
	long.Preview.Diff = udiff.Unified("a", "a", "-- a/hidden\n", "++ b/hidden\n"+strings.Repeat("line\n", 600))
	withdrawn := p.ask(t, long)
	b.await(".diff [data-kind=remove]", "-- a/hidden")
	b.await(".more", "103 lines not shown")
	withdrawn.Withdraw()
	b.await(".empty", "Nothing is waiting")

	b = openTab(t, link)
	b.await(".empty", "has been used")
	b.look("signed-out")
}

func TestAnOpenPageFollowsTheConsoleToAnotherProcess(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first, second := newProcess(t, dir), newProcess(t, dir)
	b := openTab(t, must(first.Link(t.Context(), "")))
	b.await("#connection", "Live")
	b.do(chromedp.Reload())
	b.await("#connection", "Live")
	check(t, second.openPage(t.Context(), "", true))
	second.ask(t, fileWrite())
	first.Close()
	second.standBy()
	ticket := second.ask(t, mail(`"Hello"`))
	b.await(".queue", "billing@example.com")
	b.do(chromedp.KeyEvent("j"))
	b.await(".card h2", "Send to billing@example.com?")
	b.choose("once")
	expect(t, ticket, approval.Approved)
	if check(t, second.openPage(t.Context(), "", true)); len(second.opened) > 0 {
		t.Error("a second page was opened")
	}

	second.Close()
	b.await("#connection", "Offline")
	stranger(t, "127.0.0.1", must(lastPort(dir)))
	b.await(".empty", "not the one that signed you in")
	b.do(chromedp.Reload())
	if stored := evaluate[int](b, "sessionStorage.length + localStorage.length"); stored > 0 {
		t.Error("the stranger's page can read the session")
	}
}
