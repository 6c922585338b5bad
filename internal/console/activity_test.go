package console

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/mcpgate/mcpgate/internal/sessions/sessionstest"
	"github.com/mcpgate/mcpgate/internal/store"
)

func TestActivityIsAnAccountOfTwoProjects(t *testing.T) {
	t.Parallel()
	state, ctx, shop := t.TempDir(), t.Context(), must(filepath.EvalSymlinks(t.TempDir()))
	first, second := newProcess(t, state), newProcess(t, state)
	blog := func(ago time.Duration, tool, class, level, decision, outcome, arguments string) store.Record {
		return store.Record{
			Time: time.Now().Add(-ago), Principal: "local", Session: "BLOG5RBDK7QW2ZPM", Origin: &store.Origin{Client: "claude-code", Folder: "/home/ann/blog"},
			Tool: tool, Class: class, Level: level, Decision: decision, Outcome: outcome, Arguments: []byte(arguments), Reason: "A reason for " + decision + ".",
		}
	}
	for i := range 100 {
		second.Store.Append(blog(time.Duration(100-i)*30*time.Minute-10*time.Minute, "claude-code:Read", "read_only", "low", "allow", "ok", fmt.Sprintf(`{"file_path":"/home/ann/blog/posts/%d.md"}`, i)))
	}
	edit := blog(9*time.Minute, "files__edit_file", "write_local", "medium", "ask_user", "ok",
		`{"path":"/home/ann/blog/src/pricing.py","edits":[{"oldText":"free = True\n","newText":"free = False\n"}],"n":9007199254740995}`)
	mail := blog(8*time.Minute, "mail__send_email", "communication", "high", "approval_required", "declined", `{"to":"a@example.com","subject":"<img src=x> 価格"}`)
	test := blog(7*time.Minute, "claude-code:Bash", "process_execution", "high", "allow", "tool_error", `{"command":"npm test"}`)
	edit.Approver, mail.Approver, test.Error = "local (console, once)", "local (terminal, no)", "Exit code 1\n2 failing: TOKEN=[masked]"
	for _, r := range []store.Record{
		edit, mail, test,
		blog(6*time.Minute, "claude-code:Read", "security_sensitive", "critical", "deny", "denied", `{"file_path":"/home/ann/blog/.env"}`),
		blog(5*time.Minute, "claude-code:Bash", "destructive", "critical", "deny", "ok", `{"command":"echo '`+strings.Repeat("tidying up ", 20)+`' && rm -r drafts"}`),
	} {
		second.Store.Append(r)
	}
	check(t, second.Store.Flush(ctx))
	write := func(text string) error { return os.WriteFile(filepath.Join(shop, "pricing.py"), []byte(text), 0o600) }
	check(t, write("rate = 1\n"))
	agent := sessionstest.Agent{Store: first.Store, StateDir: state, Session: "SHOP4XHT5RBDK7QW", Workspace: shop}
	changed := must(agent.Call(ctx, `{"command":"sed -i s/1/2/ pricing.py"}`, func() error { return write("rate = 2\n") }))

	b := openTab(t, must(first.Link(ctx, "activity")))
	listed := func(want int, chart string) {
		t.Helper()
		b.await(".chart figcaption", chart)
		eventually(t, fmt.Sprint(want, " records under ", chart), func() bool {
			return b.count(".record") == want && strings.Contains(b.text(".chart figcaption"), chart)
		})
	}
	open := func(id int64) { b.click(fmt.Sprintf(`[data-row="%d"] > summary`, id)) }
	listed(50, "102allowed2asked1denied1only observedAll time")
	b.await(".session", "editor"+shop)
	b.await(".session", "claude-code/home/ann/blog")
	b.await(`[data-row="101"]`, "edited src/pricing.pymediumaskedapproved in the console")
	b.await(`[data-row="102"]`, "send mail to a@example.com “<img src=x> 価格”highaskedrefused in the terminal")
	b.await(`[data-row="105"]`, "… +rmcriticalwould have been denied")
	b.look("activity")

	b.click("[name=older]")
	b.await(".paging", "Page 2")
	b.click("[name=older]")
	b.await(".paging", "Page 3")
	listed(6, "102allowed")
	b.pick("[name=hours]", "24")
	listed(50, "50allowed2asked1denied1only observedLast day")
	b.pick("[name=handling]", "asked")
	listed(2, "0allowed2asked0deniedLast day")
	b.pick("[name=handling]", "")

	b.enter("[name=search]", "PRICING.py")
	listed(2, "1allowed1asked0denied")
	b.do(chromedp.Reload())
	listed(2, "1allowed1asked0deniedLast day")
	open(changed)
	b.await("[data-kind=add]", "rate = 2")
	open(101)
	b.await("[data-kind=add]", "free = False")
	b.await(".arguments", "9007199254740995")
	b.await(".facts", "local (console, once)")
	b.look("activity-search")

	// Another process's call comes by itself, and what was open stays so.
	ref := must(second.Store.Begin(ctx, blog(0, "claude-code:Bash", "process_execution", "high", "allow", "", `{"command":"python pricing.py"}`)))
	b.await(".record", "run python pricing.pyhighallowedno outcome yet")
	second.Store.Fail(ref, store.OutcomeToolError, time.Second, "ZeroDivisionError")
	b.await(".record", "ran python pricing.pyhighallowedtool error")
	if b.count(".record[open] .diff") != 2 || b.count("main img") > 0 {
		t.Errorf("the page says: %s", b.text("main"))
	}
	b.click(`[data-row="session SHOP4XHT5RBDK7QW"] [name=only]`)
	listed(1, "1allowed0asked")
	b.click("[name=only]")
	b.enter("[name=search]", "2 failing")
	listed(1, "1allowed0asked0denied")
	b.await(".record", "ran npm test")
	open(103)
	b.await(".failure", "Exit code 1")
	b.look("activity-error")

	b.enter("[name=search]", "tidying")
	open(105)
	b.await(".note", "was not stopped")
	for range 60 {
		second.Store.Append(blog(0, "claude-code:Bash", "read_only", "low", "allow", "ok", `{"command":"echo tidying"}`))
	}
	check(t, second.Store.Flush(ctx))
	listed(51, "60allowed")
}
