package proxy_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
)

func TestOnlyAProperYesRuns(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		g := newGated(t, gateSetup{})
		u := g.user(era)
		for i, say := range []string{
			sayNo, `{"action":"decline"}`, `{}`, `{"action":"accept"}`, `{"action":"accept","content":{}}`,
			`{"action":"accept","content":{"choice":true}}`, `{"action":"accept","content":{"choice":"yes"}}`,
			`{"action":"decline","content":{"choice":"once"}}`, sayTrust,
		} {
			u.asked("create_note", fmt.Sprintf(`{"n":%d}`, i), say, "declined")
		}
		const typed = `{"action":"accept","content":{"choice":%q,"confirm":%q}}`
		for _, say := range []string{sayOnce, fmt.Sprintf(typed, "once", "create_note"), fmt.Sprintf(typed, "session", "delete_note")} {
			u.asked("delete_note", `{}`, say, "declined")
		}
		g.ran(0)
		u.asked("delete_note", `{}`, fmt.Sprintf(typed, "once", "delete_note"), "ran")
		u.asked("delete_note", `{}`, sayNo, "declined")
		g.ran(1)
	})
}

func TestFormOffersWhatTheDecisionPermits(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	u := g.user(mcptest.Legacy)
	for _, c := range [][3]string{
		{"create_note", `{}`, `["once","session","always","no"] ["choice"]`},
		{"fetch", `{"url":"https://example.com"}`, `["once","session","no"] ["choice"]`},
		{"delete_note", `{}`, `["once","no"] ["choice"]`},
	} {
		_, prompts := u.replying(func() string { return sayNo }, c[0], c[1])
		schema := prompts[0].Get("requestedSchema")
		g.mentions(fmt.Sprintf("%s %s", schema.Get("properties").Get("choice").Get("enum"), schema.Get("required")), c[2])
		g.omits(string(schema), "default")
		g.mentions(prompts[0].Get("message").Text(), "Server: app", "Tool: "+c[0], "Level: ", "\n  no: refuse")
		if typed := schema.Get("properties").Get("confirm") != nil; typed != (c[0] == "delete_note") || schema.Get("properties").Get("note") == nil {
			t.Errorf("%s has the fields %s", c[0], schema.Get("properties"))
		}
	}
}

func TestPromptThatFailsIsANoOrGoesToTheConsole(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	u := g.user(mcptest.Legacy)
	fail := func(nth int) {
		u.Send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no"}}`, u.Await("elicitation/create", nth).ID))
	}
	call := beginCall(u.Client, "create_note", `{}`)
	fail(1)
	g.is(call.Wait(), "declined")

	g.reload(gateSetup{approval: "via: [elicitation, console]"})
	call = beginCall(u.Client, "create_note", `{}`)
	fail(2)
	g.answerElsewhere(approval.Once)
	g.is(call.Wait(), "ran")
	g.ran(1)
}

func TestInstantDeclineBlamesNobodyAndLeavesAnotherWay(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		g := newGated(t, gateSetup{approval: "via: [elicitation, console]"})
		u := g.user(era)
		var arguments string
		// On a busy machine a decline can take as long as a person's.
		mcptest.Eventually(t, "a decline is quick", func() bool {
			arguments = fmt.Sprintf(`{"at":"%s"}`, time.Now())
			reply, _ := u.replying(func() string { return `{"action":"decline"}` }, "create_note", arguments)
			return strings.Contains(g.is(reply, "declined").Text(), "The client answered the approval prompt at once")
		})
		g.ran(0)
		g.answerElsewhere(approval.Once)
		u.unasked("create_note", arguments, "ran")
	})
}

func TestInstantDeclinesDoNotUseUpTheRoomForQuestions(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{approval: "via: [elicitation, console]"})
	u := g.user(mcptest.Legacy)
	for i := range 105 {
		u.replying(func() string { return sayNo }, "create_note", fmt.Sprintf(`{"n":%d}`, i))
	}
	u.asked("create_note", `{}`, sayOnce, "ran")
}

func TestCallThatNobodyCanBeAskedAboutIsRefused(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		g := newGated(t, gateSetup{})
		g.mentions(g.is(g.mute(era).CallTool("create_note", `{}`), "denied").Text(), "approval.via")
		g.ran(0)
	})
}

func TestDiffIsForThePersonAlone(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		g := newGated(t, gateSetup{})
		u := g.user(era)
		write := argumentsOf("path", g.file("notes.txt", "private words\n"), "content", "new words\n")
		for _, say := range []string{sayNo, sayOnce} {
			reply, prompts := u.replying(func() string { return say }, "write_file", write)
			g.mentions(prompts[0].Get("message").Text(), "-private words", "+new words")
			g.omits(reply.Line, "private words")
		}
		g.reload(gateSetup{approval: "wait: 50ms"})
		g.omits(g.is(g.mute(era).CallTool("write_file", write), "pending").Line, "private words")
		g.omits(g.records()[0].Reason+g.Log(), "private words")
	})
}

func TestFileThatChangesUnderThePromptIsAskedAboutAgain(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		g := newGated(t, gateSetup{})
		path := g.file("notes.txt", "first\n")
		reply, prompts := g.user(era).replying(func() string {
			if err := os.WriteFile(path, []byte("second\n"), 0o600); err != nil {
				t.Error(err)
			}
			return sayOnce
		}, "write_file", argumentsOf("path", path, "content", "third\n"))
		if g.is(reply, "ran"); len(prompts) != 2 {
			t.Fatalf("%d prompts", len(prompts))
		}
		g.mentions(prompts[1].Get("message").Text(), "-second")
		g.recorded("ok")
	})
}

func TestLinkThatTurnsToASecretUnderThePromptIsDenied(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		g := newGated(t, gateSetup{gate: "auto_approve: none"})
		path, secret := g.file("notes.txt", ""), g.file(".env", "")
		reply, _ := g.user(era).replying(func() string {
			if err := errors.Join(os.Remove(path), os.Symlink(secret, path)); err != nil {
				t.Error(err)
			}
			return sayOnce
		}, "read_file", argumentsOf("path", path))
		g.is(reply, "denied")
		g.ran(0)
	})
}

func TestQuickDeclineEndsEveryCallThatSharesThePrompt(t *testing.T) {
	g := newGated(t, gateSetup{approval: "wait: 1h"})
	u := g.user(mcptest.Legacy)
	first, second := beginCall(u.Client, "create_note", `{}`), beginCall(u.Client, "create_note", `{}`)
	u.Await("elicitation/create", 1)
	u.mu.Lock()
	u.reply = func() string { return sayNo } // for a second prompt, if one call was late
	u.mu.Unlock()
	u.answerPrompt(1, sayNo)
	g.is(first.Wait(), "declined")
	g.is(second.Wait(), "declined")
}
