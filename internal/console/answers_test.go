package console

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/mcpgate/mcpgate/internal/approval"
)

func TestAnAnswerSaysWhatCameOfIt(t *testing.T) {
	t.Parallel()
	dir, ctx := t.TempDir(), t.Context()
	p, agent := newProcess(t, dir), newProcess(t, dir)
	var tickets []*approval.Ticket
	for i := range 5 {
		q := fileWrite()
		q.Arguments = fmt.Appendf(nil, `{"path":"/srv/%sfile%d.py"}`, strings.Repeat("a-long-folder/", 12), i)
		q.ArgumentsDigest = fmt.Sprint(i)
		tickets = append(tickets, agent.ask(t, q))
	}
	b := openTab(t, must(p.Link(ctx, "")))
	b.await(".queue > :nth-child(5)", "file4.py")
	showing := func(i int) { b.await("[data-id='"+tickets[i].ID()+"']", "") }

	// A no with a reason. What is typed outlasts a newcomer, and the call after the third is the fourth.
	b.click(".queue > :nth-child(3)")
	showing(2)
	b.do(chromedp.SendKeys(chromedp.CSS("[name=note]"), "Use the staging"))
	agent.ask(t, mail(`"Hello"`))
	b.await(".queue", "billing@example.com")
	b.await("[data-choice=no]:not([aria-disabled])", "")
	b.do(chromedp.KeyEvent(" config\r"))
	b.said("file2.py: Refused. The agent is given your reason.")
	if got := must(tickets[2].Collect(ctx)); got.Status != approval.Declined || got.Note != "Use the staging config" {
		t.Errorf("the call got %+v", got)
	}
	showing(3)

	// A yes that no call waits for.
	tickets[3].Leave()
	b.await(".card .note", "stopped waiting")
	b.look("left")
	b.choose("once")
	b.await(".fates", "file3.pyNothing ran")

	// A yes that the call takes and cannot use, and one on which it runs.
	for i, whyNot := range map[int]string{0: "the file has changed", 1: ""} {
		b.click(".queue [value='" + tickets[i].ID() + "']")
		showing(i)
		b.choose("once")
		expect(t, tickets[i], approval.Approved)
		agent.Approvals.Conclude(tickets[i].ID(), whyNot)
	}
	b.await(".fates", "file0.pyNot run: the file has changed.")
	if b.await(".fates p:has([data-group=allowed])", "file1.py"); b.count(".fates [data-group=allowed]") != 1 {
		t.Errorf("one call ran, and the page says: %s", b.text(".fates"))
	}

	// No other call comes under the pointer when one is answered elsewhere.
	b.click(".queue [value='" + tickets[4].ID() + "']")
	showing(4)
	b.pointAt("[data-choice=once]")
	agent.answer(t, tickets[4], approval.No)
	b.await(".stage", "No longer waiting")
	b.look("answered")
	b.click("[name=next]")
	b.await(".card", "mail__send")

	b.click("[name=away]")
	b.pick("[name=duration]", "120")
	b.look("going-away")
	b.click("[name=leave]")
	b.await("[data-mode=away]", "Away until")
	if left := time.Until(must(agent.Approvals.Away(ctx, approval.Owner()))); left < time.Hour || left > 2*time.Hour {
		t.Errorf("away for %s", left)
	}
	b.look("away")
	b.click("[name=back]")
	b.await("[data-page=drafts] h1", "")
	if until := must(agent.Approvals.Away(ctx, approval.Owner())); !until.IsZero() {
		t.Errorf("still away until %s", until)
	}
}
