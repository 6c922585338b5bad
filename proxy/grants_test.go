package proxy_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/factor"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
)

func (g *gated) revokeAll(want int) {
	g.t.Helper()
	grants, err := g.approvals.Grants(g.t.Context(), approval.Owner())
	if g.must(err); len(grants) != want {
		g.t.Fatalf("grants: %+v, want %d", grants, want)
	}
	for _, grant := range grants {
		g.must(g.approvals.Revoke(g.t.Context(), approval.Owner(), grant.ID))
	}
}

func TestOnceSessionAndAlwaysMeanWhatTheySay(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		g := newGated(t, gateSetup{})
		u := g.user(era)
		u.asked("create_note", `{}`, sayOnce, "ran")
		u.asked("create_note", `{}`, saySession, "ran")
		u.unasked("create_note", `{"other":1}`, "ran")
		g.user(era).asked("create_note", `{}`, sayNo, "declined")
		u.Close()
		mcptest.Eventually(t, "the session's grant is gone", func() bool {
			grants, err := g.approvals.Grants(t.Context(), approval.Owner())
			return err == nil && len(grants) == 0
		})
		g.Close()

		g = g.beside(gateSetup{})
		g.user(era).asked("create_note", `{}`, sayAlways, "ran")
		g.Close()

		users := []*gateUser{g.beside(gateSetup{}).user(era), g.beside(gateSetup{}).user(era)}
		for _, u := range users {
			u.unasked("create_note", `{}`, "ran")
		}
		g.revokeAll(1)
		for _, u := range users {
			u.asked("create_note", `{}`, sayNo, "declined")
		}
	})
}

func TestLateYesForASessionIsNotLeftOverForAnother(t *testing.T) {
	g := newGated(t, gateSetup{approval: "wait: 50ms"})
	c := g.mute(mcptest.Legacy)
	g.is(c.CallTool("create_note", `{}`), "pending")
	g.answerElsewhere(approval.Session)
	g.is(c.CallTool("create_note", `{}`), "ran")
	g.is(g.mute(mcptest.Legacy).CallTool("create_note", `{}`), "pending")
}

func TestTwoProxiesSaveGrantsAtOnce(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	first, second := g.user(mcptest.Legacy), g.beside(gateSetup{}).user(mcptest.Legacy)
	write := argumentsOf("path", g.file("a.txt", ""))
	calls := []*mcptest.Pending{beginCall(first.Client, "create_note", `{}`), beginCall(second.Client, "write_file", write)}
	g.questions(2)
	first.answerPrompt(1, sayAlways)
	second.answerPrompt(1, sayAlways)
	g.mentions(tallyOf(calls), "ran:2")
	first.unasked("write_file", write, "ran")
	second.unasked("create_note", `{}`, "ran")
	first.asked("write_file", argumentsOf("path", g.file("in-another-folder.txt", "")), sayNo, "declined")
}

func TestGrantIsNarrowHoldsNoOperandsAndNeverBeatsADeny(t *testing.T) {
	t.Parallel()
	setup := gateSetup{gate: "auto_approve: none, matrix: {process_execution: ask_user}"}
	g := newGated(t, setup)
	u := g.user(mcptest.Legacy)
	g.mentions(u.asked("run_command", `{"command":"git log"}`, sayAlways, "ran"), `from now on let the agent, without asking, run "git log", with any arguments`)
	u.asked("run_command", argumentsOf("command", "git commit -m 'dummy-token\n*'"), sayAlways, "ran")
	g.Close()

	g = g.beside(setup)
	u = g.user(mcptest.Legacy)
	u.unasked("run_command", `{"command":"git log -3 && git commit -m x"}`, "ran")
	u.asked("run_command", `{"command":"git push"}`, sayNo, "declined")
	grants, err := g.approvals.Grants(t.Context(), approval.Owner())
	g.must(err)
	g.omits(fmt.Sprintf("%+v", grants), "dummy-token")
	g.omits(fmt.Sprintf("%+v", grants), "*")

	g.reload(gateSetup{gate: "rules: [{command: git log, decision: deny}]"})
	u.unasked("run_command", `{"command":"git log"}`, "denied")
}

func TestTrustGivenAtAPromptHoldsEverywhereUntilRevoked(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		untrusted := gateSetup{server: "trust: false"}
		g := newGated(t, untrusted)
		u, other := g.user(era), g.beside(untrusted).user(era)
		other.unasked("get_secret", `{}`, "denied")
		g.mentions(u.asked("create_note", `{}`, sayTrust, "ran"), "not trusted", "2 of them would then run unasked")
		u.unasked("get_note", `{}`, "ran")
		mcptest.Eventually(t, "the other proxy trusts the server", func() bool {
			reply, _ := other.replying(func() string { return sayNo }, "get_note", `{}`)
			return statusOfCall(reply) == "ran"
		})
		other.unasked("get_note", `{}`, "ran")
		u.asked("create_note", `{}`, sayNo, "declined")
		g.revokeAll(1)
		u.asked("get_note", `{}`, sayNo, "declined")
		other.asked("get_note", `{}`, sayNo, "declined")
	})
}

func TestTheCallThatGaveTrustIsOnRecordAsUntrusted(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		g := newGated(t, gateSetup{server: "trust: false"})
		u := g.user(era)
		u.asked("get_note", `{}`, sayTrust, "ran")
		u.unasked("get_note", `{}`, "ran")
		records := g.records()
		g.omits(string(records[0].Facts), "stored_trust")
		g.mentions(string(records[1].Facts), `"policy":"allow"`, "stored_trust")
	})
}

func TestTrustBelongsToACommandAndNotToAName(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{server: "trust: false"})
	u := g.user(mcptest.Legacy)
	u.asked("get_note", `{}`, sayTrust, "ran")
	g.reload(gateSetup{server: fmt.Sprintf("trust: false, cwd: %q", t.TempDir())})
	u.asked("get_note", `{}`, sayNo, "declined")
}

func TestStrongerAuthNeedsAFreshCode(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{approval: "wait: 50ms"})
	u := g.user(mcptest.Legacy)
	g.mentions(u.unasked("send_payment", `{}`, "denied").Text(), "mcpgate enroll")

	code := g.enroll()
	u.unasked("send_payment", `{}`, "pending")
	id, yes := g.questions(1)[0].ID, approval.Answer{Choice: approval.Once, Confirm: "send_payment", By: approval.Owner(), Via: "terminal"}
	if err := g.approvals.Answer(t.Context(), id, yes); !errors.Is(err, approval.ErrStrongerAuth) {
		t.Fatalf("a yes without a code: %v", err)
	}
	var err error
	yes.Proof, err = factor.New(g.store).CheckCode(t.Context(), approval.LocalPrincipal, code)
	g.must(err)
	g.must(g.approvals.Answer(t.Context(), id, yes))
	u.unasked("send_payment", `{}`, "ran")
	u.unasked("send_payment", `{}`, "pending")
	g.ran(1)
}

// enroll adds one-time codes, and returns the next.
func (g *gated) enroll() string {
	g.t.Helper()
	key, err := factor.NewTOTP(approval.LocalPrincipal)
	g.must(err)
	now := time.Now()
	code, err := totp.GenerateCode(key.Secret(), now)
	g.must(err)
	g.must(factor.New(g.store).AddTOTP(g.t.Context(), approval.LocalPrincipal, key.Secret(), code, nil))
	code, err = totp.GenerateCode(key.Secret(), now.Add(30*time.Second))
	g.must(err)
	return code
}

func TestAlwaysDoesNotAnswerWhatIsKeptForASessionAtMost(t *testing.T) {
	g := newGated(t, gateSetup{gate: `rules: [{when: 'has(args.prod)', decision: approval_required}]`})
	u := g.user(mcptest.Legacy)
	u.asked("create_note", `{}`, sayAlways, "ran")
	u.unasked("create_note", `{"other":1}`, "ran")
	u.asked("create_note", `{"prod":true}`, sayNo, "declined")
}
