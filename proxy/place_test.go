package proxy_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy"
)

func (g *gated) release(yes proxy.Answer) error {
	yes.Choice = "once"
	_, err := g.Proxy.ReleaseDraft(g.t.Context(), g.onlyDraft().ID, yes)
	return err
}

func (g *gated) review() proxy.Question {
	g.t.Helper()
	q, err := g.Proxy.ReviewDraft(g.t.Context(), g.onlyDraft().ID)
	g.must(err)
	return q
}

func (g *gated) fails(err, want error) {
	g.t.Helper()
	if !errors.Is(err, want) {
		g.t.Fatalf("got %v, want %v", err, want)
	}
}

func databaseAt(host, password string) gateSetup {
	return gateSetup{server: fmt.Sprintf("env: {DB_URL: 'postgres://app:%s@%s/app'}", password, host), approval: "wait: 50ms"}
}

func TestAYesIsForOneEnvironmentWhateverItsPassword(t *testing.T) {
	t.Parallel()
	g := newGated(t, databaseAt("staging.test", "q8Zr2LmX0vTb71Kd"))
	staging, production := g.mute(mcptest.Legacy), g.beside(databaseAt("production.test", "q8Zr2LmX0vTb71Kd")).mute(mcptest.Legacy)
	rotated := g.beside(databaseAt("staging.test", "Hn4Wc9YpE3sJ65Ua")).mute(mcptest.Legacy)

	g.is(staging.CallTool("create_note", `{}`), "pending")
	folder, err := filepath.EvalSymlinks(".")
	g.must(err)
	folder, err = filepath.Abs(folder)
	g.must(err)
	g.mentions(g.questions(1)[0].Text(approval.Layout{}), "Client: mcptest", "Runs in: "+folder)
	g.answerElsewhere(approval.Always)
	g.is(production.CallTool("create_note", `{}`), "pending")
	g.is(rotated.CallTool("create_note", `{"other":1}`), "ran")
	g.ran(1)
	g.omits(g.stored(), "q8Zr2LmX0vTb71Kd")
}

func TestGrantStoredWithoutAPlaceAsksOnce(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	u := g.user(mcptest.Legacy)
	u.asked("create_note", `{}`, sayAlways, "ran")
	g.editStore(`UPDATE grants SET place = '', folder = '', lookup = ''`)
	g.mentions(u.asked("create_note", `{}`, sayAlways, "ran"), "An earlier grant covers this call")
	u.unasked("create_note", `{}`, "ran")
}

func TestDraftIsNotReleasedInAnotherEnvironment(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{server: "env: {STAGE: test}", gate: draftsNotes})
	g.user(mcptest.Legacy).unasked("create_note", `{}`, "drafted")
	g.mentions(fmt.Sprint(g.beside(gateSetup{server: "env: {STAGE: live}", gate: draftsNotes}).release(proxy.Answer{})), "another folder, env")
	g.ran(0)
	g.must(g.release(proxy.Answer{}))
	g.ran(1)
}

func TestDraftStoredWithoutAPlaceIsShownItsPlaceFirst(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{gate: draftsNotes})
	g.user(mcptest.Legacy).unasked("create_note", `{}`, "drafted")
	g.editStore(`UPDATE drafts SET body = CAST(json_remove(CAST(body AS TEXT), '$.place') AS BLOB)`)
	other := g.beside(gateSetup{server: "env: {STAGE: live}", gate: draftsNotes})
	other.fails(other.release(proxy.Answer{}), proxy.ErrDraftChanged)
	g.ran(0)

	shown := g.review() // an attempt elsewhere has not tied it down
	g.mentions(shown.Text, "Runs in: ", "not on record")
	g.must(g.release(proxy.Answer{Revision: shown.Revision}))
	g.ran(1)
}

func TestReleaseOfADeleteTakesTheTypedName(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{gate: "matrix: {destructive: run_as_draft_only}"})
	g.user(mcptest.Legacy).unasked("delete_note", `{}`, "drafted")
	g.fails(g.release(proxy.Answer{}), approval.ErrNotConfirmed)
	g.must(g.release(proxy.Answer{Confirm: "delete_note"}))
}

func TestDraftWhoseFileHasChangedAsksAgain(t *testing.T) {
	relinkTo := func(name string) func(*gated, string) {
		return func(g *gated, path string) {
			g.must(os.Remove(path))
			if err := os.Symlink(g.file(name, "old\n"), path); err != nil {
				g.t.Skip(err)
			}
		}
	}
	for name, change := range map[string]func(*gated, string){
		"edited":               func(g *gated, path string) { g.must(os.WriteFile(path, []byte("a person's edit\n"), 0o600)) },
		"linked to its like":   relinkTo("b.txt"),
		"linked to a start-up": relinkTo(".bashrc"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newGated(t, gateSetup{gate: "rules: [{tool: write_file, decision: run_as_draft_only}]"})
			path := g.file("a.txt", "old\n")
			g.user(mcptest.Legacy).unasked("write_file", argumentsOf("path", path, "content", "new\n"), "drafted")
			g.mentions(g.onlyDraft().Preview.Diff, "-old", "+new")
			change(g, path)
			for range 2 { // the same yes, sent again, is no better
				g.fails(g.release(proxy.Answer{}), proxy.ErrDraftChanged)
			}
			g.ran(0)
			g.must(g.release(proxy.Answer{Revision: g.review().Revision, Confirm: "write_file"}))
			g.ran(1)
		})
	}
}

func TestTrustWithATimeLimitEnds(t *testing.T) {
	t.Parallel()
	setup := gateSetup{server: "trust: false", approval: "wait: 50ms"}
	g := newGated(t, setup)
	c := g.mute(mcptest.Legacy)
	g.is(c.CallTool("get_note", `{}`), "pending")
	g.must(g.approvals.Answer(t.Context(), g.questions(1)[0].ID, approval.Answer{Choice: approval.Trust, For: time.Hour, By: approval.Owner()}))
	g.is(c.CallTool("get_note", `{"n":1}`), "ran")

	g.editStore(fmt.Sprintf(`UPDATE grants SET expires = %d`, time.Now().Add(time.Second).UnixMicro()))
	c = g.beside(setup).mute(mcptest.Legacy) // which has not seen the later end
	mcptest.Eventually(t, "a read asks again", func() bool { return statusOfCall(c.CallTool("get_note", `{"n":2}`)) == "pending" })
}

func TestDraftWhoseFileHasChangedAsksAgainThoughItWouldRunUnasked(t *testing.T) {
	for _, edited := range []bool{true, false} {
		t.Run(fmt.Sprint("edited ", edited), func(t *testing.T) {
			t.Parallel()
			g := newGated(t, gateSetup{gate: "rules: [{tool: write_file, decision: run_as_draft_only}]"})
			path := g.file("a.txt", "old\n")
			g.user(mcptest.Legacy).unasked("write_file", argumentsOf("path", path, "content", "new\n"), "drafted")
			g.reload(gateSetup{server: fmt.Sprintf("scope: [%q]", filepath.Dir(path))})
			var yes proxy.Answer
			if edited {
				g.must(os.WriteFile(path, []byte("a person's edit\n"), 0o600))
				g.fails(g.release(yes), proxy.ErrDraftChanged)
				shown := g.review()
				g.mentions(shown.Text, "-a person's edit")
				yes.Revision = shown.Revision
			}
			g.must(g.release(yes))
			g.ran(1)
		})
	}
}

func TestAGrantDoesNotStandInForTheLapsedYesThatGaveIt(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{approval: "wait: 1m"})
	path, c := g.file("a.txt", "old\n"), g.mute(mcptest.Legacy)
	var calling sync.WaitGroup
	defer calling.Wait()
	calling.Go(func() { g.is(c.CallTool("write_file", argumentsOf("path", path, "content", "new\n")), "declined") })
	g.questions(1)
	g.must(os.WriteFile(path, []byte("a person's edit\n"), 0o600))
	g.answerElsewhere(approval.Always)
	g.mentions(g.questions(1)[0].Preview.Diff, "-a person's edit")
	g.answerElsewhere(approval.No)
}

func TestDraftIsReleasedForTheProjectThatItWasMadeFor(t *testing.T) {
	for _, elsewhere := range []string{"", t.TempDir()} {
		setup := gateSetup{gate: draftsNotes}
		t.Setenv("CLAUDE_PROJECT_DIR", t.TempDir())
		g := newGated(t, setup)
		g.user(mcptest.Legacy).unasked("create_note", `{}`, "drafted")
		t.Setenv("CLAUDE_PROJECT_DIR", elsewhere)
		g.must(g.beside(setup).release(proxy.Answer{}))
		g.ran(1)
	}
}

func TestHistoryOutlivesAReconnect(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		setup := gateSetup{gate: "auto_approve: high"}
		g := newGated(t, setup)
		u := g.user(era)
		u.unasked("fetch", `{"url":"https://news.test/"}`, "ran")
		u.unasked("get_note", `{}`, "ran")
		u.asked("fetch", `{"url":"https://approved.test/"}`, sayOnce, "ran")
		g.Close()

		g = g.beside(setup)
		u = g.user(era)
		u.asked("fetch", `{"url":"https://new.test/"}`, sayNo, "declined")
		u.unasked("fetch", `{"url":"https://approved.test/"}`, "ran")
		g.Close()

		g.editStore(`UPDATE history SET expires = 1`)
		g.beside(setup).user(era).unasked("fetch", `{"url":"https://new.test/"}`, "ran")
	})
}

func TestRootsAreKeptFromACallThatTheyWouldSendElsewhere(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{era: mcptest.Modern})
	roots := fmt.Sprintf(`{"roots":[{"uri":%q}]}`, "file://"+filepath.ToSlash(t.TempDir()))
	client := g.Connect(mcptest.Stdio, mcptest.ClientOptions{Era: mcptest.Legacy, Answer: func(method string, _ wire.JSON) string {
		return map[string]string{"roots/list": roots, "elicitation/create": sayOnce}[method]
	}})
	client.Tools()
	g.server.Handle("tools/call", func(c *mcptest.Call) {
		if _, ok := c.Ask("roots/list", `{}`); ok {
			c.ReplyText("written")
		}
	})
	g.mentions(client.CallTool("write_file", `{"path":"a.txt","content":""}`).Line, "no longer allowed")
	g.mentions(client.CallTool("write_file", `{"path":"a.txt","content":""}`).Line, "written")
}
