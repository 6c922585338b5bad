package approval

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval/factor"
)

func TestAnswerIsHeldToTheTerms(t *testing.T) {
	var (
		bob      = Person{Name: "bob"}
		operator = Person{Name: "olga", Groups: []string{"ops"}}
		aliceOps = Person{Name: "alice", Groups: []string{"ops"}}

		plain    = func(*Question) {}
		onlyOnce = func(q *Question) { q.Choices = []Choice{Once} }
		typed    = func(q *Question) { q.Typed = true }
		byOps    = func(q *Question) { q.Approvers = []string{"ops"} }
		fourEyes = func(q *Question) { q.Approvers, q.NoSelfApproval = []string{"ops"}, true }
	)
	cases := []struct {
		name   string
		terms  func(*Question)
		answer Answer
		want   error
	}{
		{"empty form", plain, Answer{By: alice}, ErrNotOffered},
		{"not offered", onlyOnce, Answer{Choice: Always, By: alice}, ErrNotOffered},
		{"negative expiry", plain, Answer{Choice: Always, For: -1, By: alice}, ErrBadExpiry},
		{"expiring once", plain, Answer{Choice: Once, For: time.Hour, By: alice}, ErrBadExpiry},
		{"not typed", typed, Answer{Choice: Once, By: alice}, ErrNotConfirmed},
		{"mistyped", typed, Answer{Choice: Once, Confirm: "run", By: alice}, ErrNotConfirmed},
		{"typed", typed, Answer{Choice: Once, Confirm: "sh__run", By: alice}, nil},
		{"no needs no typing", typed, Answer{Choice: No, By: alice}, nil},
		{"nobody", plain, Answer{Choice: Once}, ErrNotFound},
		{"stranger's yes", plain, Answer{Choice: Once, By: bob}, ErrNotFound},
		{"stranger's no", byOps, Answer{Choice: No, By: bob}, ErrNotFound},
		{"group not named", plain, Answer{Choice: Once, By: operator}, ErrNotFound},
		{"owner", plain, Answer{Choice: Once, By: Owner()}, nil},
		{"owner outside the group", byOps, Answer{Choice: Once, By: Owner()}, ErrNotApprover},
		{"caller outside the group", byOps, Answer{Choice: Once, By: alice}, ErrNotApprover},
		{"caller in the group", byOps, Answer{Choice: Once, By: aliceOps}, nil},
		{"self-approval", fourEyes, Answer{Choice: Once, By: aliceOps}, ErrSelfApproval},
		{"caller's own no", fourEyes, Answer{Choice: No, By: alice}, nil},
		{"second person", fourEyes, Answer{Choice: Once, By: operator}, nil},
	}
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		for _, tc := range cases {
			q := call(fmt.Sprintf(`{"case":%q}`, tc.name))
			tc.terms(&q)
			ticket := ask(t, c.a, q)
			if err := c.b.Answer(t.Context(), ticket.ID(), tc.answer); !errors.Is(err, tc.want) {
				t.Errorf("%s: got %v, want %v", tc.name, err, tc.want)
			}
			if open := must(ticket.Collect(t.Context())).Status == Pending; open != (tc.want != nil) {
				t.Errorf("%s: still open is %v", tc.name, open)
			}
			ticket.Withdraw()
		}

		q := call(`{}`)
		byOps(&q)
		ask(t, c.a, q)
		ask(t, c.a, call(`{"private":true}`))
		wantOpen(t, c.b, bob, 0)
		wantOpen(t, c.b, operator, 1)
		wantOpen(t, c.b, alice, 2)
		wantOpen(t, c.b, Owner(), 2)
	})
}

func TestStrongerAuthTakesTheAnswerersOwnProofOnce(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		keeper, key := factor.New(c.a.store), []byte("key")
		prove := func(name string) *factor.Proof {
			wantError(t, keeper.AddPasskey(t.Context(), name, key, key, nil), nil)
			return must(keeper.UsePasskey(t.Context(), name, key, key))
		}
		answer := func(arguments, confirm string, proof *factor.Proof) error {
			v := gate.Verdict{Decision: gate.RequireStrongerAuth, Prompt: gate.Prompt{Typed: true}}
			ticket := ask(t, c.a, NewQuestion(shell, v, []byte(arguments), nil))
			return ticket.Answer(t.Context(), Answer{Choice: Once, Confirm: confirm, By: alice, Proof: proof})
		}
		proof := prove("alice")
		wantError(t, answer(`{}`, shell.Tool, nil), ErrStrongerAuth)
		wantError(t, answer(`{}`, shell.Tool, new(factor.Proof)), ErrStrongerAuth)
		wantError(t, answer(`{}`, shell.Tool, prove("bob")), ErrStrongerAuth)
		wantError(t, answer(`{}`, "typo", proof), ErrNotConfirmed)
		wantError(t, answer(`{}`, shell.Tool, proof), nil)
		wantError(t, answer(`{"n":2}`, shell.Tool, proof), ErrStrongerAuth)
	})
}

func TestChoicesFollowTheVerdict(t *testing.T) {
	offer := []gate.Grant{gitLog}
	for _, tc := range []struct {
		verdict gate.Verdict
		want    []Choice
	}{
		{gate.Verdict{Prompt: gate.Prompt{Keep: gate.KeepNever, Offer: offer}}, []Choice{Once}},
		{gate.Verdict{Prompt: gate.Prompt{Keep: gate.KeepAlways}}, []Choice{Once}},
		{gate.Verdict{Prompt: gate.Prompt{Keep: gate.KeepSession, Offer: offer}}, []Choice{Once, Session}},
		{askToKeep, []Choice{Once, Session, Always, Trust}},
	} {
		if got := NewQuestion(shell, tc.verdict, nil, nil).Choices; !slices.Equal(got, tc.want) {
			t.Errorf("got %v, want %v", got, tc.want)
		}
	}
}
