package proxy_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/redact"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/proxy"
)

func sayWithNote(choice, note string) string {
	return `{"action":"accept","content":` + argumentsOf("choice", choice, "note", note) + `}`
}

// afterThought answers no sooner than a person could.
func afterThought(say string) func() string {
	return func() string {
		time.Sleep(450 * time.Millisecond)
		return say
	}
}

func TestNoWithAReasonReachesTheModelAndHoldsInItsSession(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		g := newGated(t, gateSetup{server: withSecret})
		u := g.user(era)
		const note = "use \"staging\", <b>not</b> this 🙂"
		reply, _ := u.replying(func() string { return sayWithNote("no", note+" "+dummySecret) }, "delete_note", `{"id":1}`)
		g.mentions(g.is(reply, "declined").Text(), "The user said no. In their words: “"+note+" "+redact.Mask)
		g.mentions(reply.Decision().Get("note").Text(), note)

		g.mentions(u.unasked("delete_note", `{ "id": 1 }`, "declined").Text(), "already said no", note)
		u.asked("delete_note", `{"id":2}`, sayNo, "declined")
		g.beside(gateSetup{server: withSecret}).user(era).asked("delete_note", `{"id":1}`, sayNo, "declined")
		g.editStore("UPDATE refusals SET expires = expires - 600000000")
		u.asked("delete_note", `{"id":1}`, sayNo, "declined")
		g.ran(0)

		first := g.records()[0]
		g.mentions(first.Approver+" "+first.Reason, "local (elicitation, no)", note)
		g.omits(g.stored(), dummySecret)
	})
}

func TestNoHoldsAgainstALaterGrant(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	u := g.user(mcptest.Legacy)
	u.asked("create_note", `{"id":1}`, sayWithNote("no", ""), "declined")
	u.asked("create_note", `{"id":2}`, saySession, "ran")
	u.unasked("create_note", `{"id":3}`, "ran")
	u.unasked("create_note", `{"id":1}`, "declined")
}

func TestNoThatAClientBringsBackIsKeptWhateverHasHappenedMeanwhile(t *testing.T) {
	for name, meanwhile := range map[string]func(*gated, *gateUser){
		"a grant": func(_ *gated, u *gateUser) { u.asked("create_note", `{"id":2}`, saySession, "ran") },
		"a yes":   func(g *gated, _ *gateUser) { g.answerElsewhere(approval.Once) },
		"away": func(g *gated, _ *gateUser) {
			g.editStore("DELETE FROM questions")
			g.setAway(time.Hour)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newGated(t, gateSetup{})
			u := g.user(mcptest.Modern)
			state := gateState(u, "create_note", `{"id":1}`)
			meanwhile(g, u)
			g.is(comeBackWith(u, "create_note", `{"id":1}`, state, sayWithNote("no", "")), "declined")
			u.unasked("create_note", `{"id":1}`, "declined")
			g.questions(0)
			g.setAway(0)
			g.beside(gateSetup{}).user(mcptest.Modern).asked("create_note", `{"id":1}`, sayNo, "declined")
		})
	}
}

func TestNoteWithAYesFollowsTheResult(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		g := newGated(t, gateSetup{})
		u := g.user(era)
		reply, _ := u.replying(func() string { return sayWithNote("once", "and only this one") }, "create_note", `{}`)
		g.mentions(g.is(reply, "ran").Line, "in their words: “and only this one”")
		reply, _ = u.replying(func() string { return sayWithNote("once", " ") }, "create_note", `{}`)
		g.omits(g.is(reply, "ran").Line, "mcpgate:")
	})
}

func TestEachWayOfNotSayingYesIsToldApart(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		g := newGated(t, gateSetup{})
		u := g.user(era)
		for i, c := range []struct {
			say, text string
			kept      bool
		}{
			{`{"action":"decline"}`, "The user said no.", true},
			{`{"action":"cancel"}`, "closed without an answer", false},
			{`{"action":"accept","content":{"choice":"once","confirm":"delete"}}`, "the name that they typed", false},
		} {
			arguments := fmt.Sprintf(`{"id":%d}`, i)
			reply, _ := u.replying(afterThought(c.say), "delete_note", arguments)
			g.mentions(g.is(reply, "declined").Text(), c.text)
			g.omits(reply.Text(), "no prompt was shown")
			if _, prompts := u.replying(func() string { return sayNo }, "delete_note", arguments); (len(prompts) == 0) != c.kept {
				t.Errorf("after %s, the same call prompted %d times", c.say, len(prompts))
			}
		}
		g.ran(0)
	})
}

func TestQuestionOutlastsItsTimeWhileItsCallWaits(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{approval: "wait: 2h"})
	call := beginCall(g.mute(mcptest.Legacy), "create_note", `{}`)
	g.questions(1)
	g.editStore("UPDATE questions SET expires = created")
	g.answerElsewhere(approval.Once) // once it is listed again
	g.is(call.Wait(), "ran")
}

func TestLateYesIsJudgedAfresh(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	modern, legacy := g.user(mcptest.Modern), g.user(mcptest.Legacy)
	state := gateState(modern, "create_note", `{}`)
	g.editStore("UPDATE questions SET expires = created")
	g.is(comeBackWith(modern, "create_note", `{}`, state, sayOnce), "ran")

	state = gateState(modern, "create_note", `{}`)
	g.editStore("DELETE FROM questions")
	g.mentions(comeBackWith(modern, "create_note", `{}`, state, sayOnce).Line, "input_required")

	call := beginCall(legacy.Client, "create_note", `{"legacy":true}`)
	legacy.Await("elicitation/create", 1)
	g.editStore("UPDATE questions SET expires = created")
	legacy.answerPrompt(1, sayOnce)
	g.is(call.Wait(), "ran")
	g.ran(2)
}

func TestQuestionThatAClientShowsIsAnnouncedOnceAfterHalfAMinute(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		posts := make(chan string, 8)
		receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			posts <- string(body)
		}))
		defer receiver.Close()
		g := newGated(t, gateSetup{})
		g.must(g.Proxy.Reload(g.Config(g.yaml(gateSetup{approval: "via: [elicitation], wait: 50ms"}) + fmt.Sprintf("\nwebhook: {url: %q, secret: 0123456789abcdef0123456789abcdef}", receiver.URL))))
		u := g.user(era)
		ask := func() { gateState(u, "create_note", `{}`) }
		if era == mcptest.Legacy {
			ask = func() { g.is(u.CallTool("create_note", `{}`), "pending") }
		}
		// A question that another process opened half a minute ago.
		other := g.beside(gateSetup{approval: "wait: 1ms"})
		g.is(other.mute(era).CallTool("create_note", `{}`), "pending")
		created := g.questions(1)[0].Created
		g.editStore(fmt.Sprintf("UPDATE questions SET body = CAST(json_set(CAST(body AS TEXT), '$.created', '%s') AS BLOB)", created.Add(-30*time.Second).Format(time.RFC3339Nano)))
		ask()
		ask()
		g.mentions(<-posts, "create_note")
		if g.Close(); len(posts) > 0 {
			t.Errorf("it was announced again: %s", <-posts)
		}
	})
}

func (g *gated) setAway(lasts time.Duration) {
	g.t.Helper()
	g.must(g.approvals.SetAway(g.t.Context(), approval.Owner(), lasts))
}

func TestAwaySavesWhatWouldAskAndChangesNothingElse(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		g := newGated(t, gateSetup{})
		u := g.user(era)
		g.setAway(time.Hour)
		write := argumentsOf("path", g.file("notes.txt", "old\n"), "content", "new\n")
		g.mentions(u.unasked("write_file", write, "drafted").Text(), "The user is away", "Go on with")
		g.mentions(g.onlyDraft().Preview.Diff, "-old", "+new")
		u.unasked("get_note", `{}`, "ran")
		u.unasked("get_secret", `{}`, "denied")
		g.questions(0)

		g.editStore("UPDATE away SET expires = 1")
		u.asked("write_file", write, sayOnce, "ran")
		if draft := g.onlyDraft(); draft.State != approval.DraftDiscarded {
			t.Errorf("the draft of a call that has run is %s", draft.State)
		}
	})
}

func TestAwayFreesAWaitingCallAndKeepsAYesThatWasLeft(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{approval: "wait: 1ms"})
	c := g.mute(mcptest.Legacy)
	g.is(c.CallTool("create_note", `{"n":1}`), "pending")
	g.answerElsewhere(approval.Once)
	g.reload(gateSetup{approval: "wait: 2h"})
	call := beginCall(c, "create_note", `{"n":2}`)
	g.questions(1)
	g.setAway(time.Hour)
	g.is(call.Wait(), "drafted")
	g.questions(0)
	g.is(c.CallTool("create_note", `{"n":1}`), "ran")
	g.ran(1)
}

func TestPersonHearsWhatCameOfTheirAnswer(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{approval: "wait: 2h"})
	c := g.mute(mcptest.Legacy)
	latest := func(want approval.Fate, text string) {
		t.Helper()
		mcptest.Eventually(t, "the fate is "+string(want), func() bool {
			list, err := g.approvals.Answered(t.Context(), approval.Owner())
			return err == nil && list[0].Fate == want && strings.Contains(list[0].Result(), text)
		})
	}
	beginCall(c, "create_note", `{}`)
	g.answerElsewhere(approval.Once)
	latest(approval.FateRan, "goes ahead")

	path := g.file("notes.txt", "old\n")
	beginCall(c, "write_file", argumentsOf("path", path, "content", "new\n"))
	g.questions(1)
	g.must(os.WriteFile(path, []byte("edited\n"), 0o600))
	g.answerElsewhere(approval.Once)
	latest(approval.FateVoid, "Not run: a file that it writes has changed")
	g.answerElsewhere(approval.No)
	latest(approval.FateRefused, "Refused")

	g.reload(gateSetup{approval: "wait: 1ms"})
	g.is(c.CallTool("create_note", `{"n":2}`), "pending")
	g.answerElsewhere(approval.Once)
	latest(approval.FateUncollected, "Nothing ran")
	g.is(c.CallTool("create_note", `{"n":2}`), "ran")
	latest(approval.FateRan, "goes ahead")
}

func TestSessionIsNotOfferedOnceItHasEnded(t *testing.T) {
	t.Parallel()
	for _, killed := range []bool{false, true} {
		g := newGated(t, gateSetup{approval: "wait: 1ms"})
		g.is(g.mute(mcptest.Legacy).CallTool("create_note", `{}`), "pending")
		q := g.questions(1)[0]
		if g.Close(); killed {
			g.editStore(fmt.Sprintf("UPDATE questions SET session = '%s', attended = created", q.Session))
		}
		err := g.approvals.Answer(t.Context(), q.ID, approval.Answer{Choice: approval.Session, By: approval.Owner()})
		g.mentions(fmt.Sprint(q.Choices, g.questions(1)[0].Choices, err), "[once session always] [once always] the session that made this call has ended")
	}
}

func TestPromptNamesTheBrowsersPageAndHoldsOnlyThere(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{gate: "rules: [{tool: browser_navigate, decision: allow}]"})
	g.server.Tool(gatedTool("browser_click", "Perform click on a web page", "ref"), mcptest.Echo)
	g.server.Tool(gatedTool("browser_navigate", "Navigate to a URL", "url"), func(c *mcptest.Call) {
		c.ReplyText("### Page\n- Page URL: " + c.Params.Get("arguments").Get("url").Text() + "/landed\n- Page Title: x")
	})
	u := g.user(mcptest.Legacy)
	u.unasked("browser_navigate", `{"url":"https://shop.example"}`, "ran")
	call := beginCall(u.Client, "browser_click", `{"ref":"e1"}`)
	lines := strings.Split(u.Await("elicitation/create", 1).Params.Get("message").Text(), "\n")
	g.mentions(lines[1], "On page: https://shop.example/landed")
	g.is(u.CallTool("browser_navigate", `{"url":"https://bank.example"}`), "ran")
	u.answerPrompt(1, sayOnce)
	g.mentions(u.Await("elicitation/create", 2).Line, "On page: https://bank.example/landed")
	u.answerPrompt(2, sayNo)
	g.is(call.Wait(), "declined")
}

func TestFirstLinesOfAPromptLeaveOutWhatTheClassSays(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	prompt := g.user(mcptest.Legacy).asked("write_file", argumentsOf("path", g.file("notes.txt", ""), "content", "x"), sayNo, "declined")
	lines := strings.Split(prompt, "\n")
	g.mentions(lines[1]+lines[2], "| path: ", "notes.txt", "| content: ")
	g.mentions(prompt, `Its class: Its name says "write"`, `use "write_file" to change files anywhere in "`)
}

func TestReleaseKeepsItsClientAndRevisesTheNextDraftOnTheFile(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	path := g.file("notes.txt", "zero\n")
	g.server.Tool(gatedTool("write_file", "Write a file to disk.", "path", "content"), func(c *mcptest.Call) {
		c.ReplyText(fmt.Sprint(os.WriteFile(path, []byte(c.Params.Get("arguments").Get("content").Text()), 0o600)))
	})
	u := g.user(mcptest.Legacy)
	g.setAway(time.Hour)
	first := u.unasked("write_file", argumentsOf("path", path, "content", "one\n"), "drafted").Decision().Get("draft").Text()
	second := u.unasked("write_file", argumentsOf("path", path, "content", "two 👩\u200d💻\n"), "drafted").Decision().Get("draft").Text()
	_, err := g.Proxy.ReleaseDraft(t.Context(), first, proxy.Answer{Choice: "once"})
	g.must(err)
	next, err := g.approvals.Draft(t.Context(), approval.Owner(), second)
	g.must(err)
	g.mentions(next.Text(approval.Layout{}), "| -one\n| +two 👩\u200d💻\n")
	if records := g.records(); records[2].From.Client != records[0].From.Client {
		t.Errorf("the call is from %+v, and its release from %+v", records[0].From, records[2].From)
	}
}
