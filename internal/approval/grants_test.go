package approval

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval/place"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

func wantGrants(t *testing.T, d *Service, s Subject, want ...gate.Grant) {
	t.Helper()
	sameScope := func(got, want gate.Grant) bool {
		want.Always = got.Always // the proxy's tests hold a grant to how long it was given for
		return got == want
	}
	if got := must(d.GrantsFor(t.Context(), s, append([]gate.Grant{gitLog}, want...))); !slices.EqualFunc(got, want, sameScope) {
		t.Fatalf("grants for %+v are %+v, want %+v", s, got, want)
	}
}

func inSession(session string) Subject {
	s := shell
	s.Session = session
	return s
}

func TestOnceSessionAndAlwaysMeanWhatTheySay(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		say(t, c.a, ask(t, c.a, call(`{"n":1}`)), Once)
		wantGrants(t, c.b, shell)

		say(t, c.b, ask(t, c.a, call(`{"n":2}`)), Session)
		wantGrants(t, c.c, shell, gitLog)
		wantGrants(t, c.c, inSession("s2"))
		wantError(t, c.a.EndSession(t.Context(), "s1"), nil)
		wantGrants(t, c.c, shell)

		say(t, c.b, ask(t, c.a, call(`{"n":3}`)), Always)
		wantError(t, c.a.EndSession(t.Context(), "s1"), nil)
		wantError(t, c.a.EndSession(t.Context(), ""), nil)
		c.pass(1000 * time.Hour)
		wantGrants(t, c.c, inSession("s2"), gitLog)

		others := []Subject{shell, shell, shell, shell, shell}
		others[4].Place.Digest = "p2"
		others[0].Principal, others[1].ServerDigest, others[2].Tool, others[3].Definition = "bob", "d2", "sh__other", "def2"
		for _, other := range others {
			wantGrants(t, c.c, other)
		}
	})
}

func TestSessionGrantGoesToTheSessionThatAnswers(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		q := call(`{}`)
		first := ask(t, c.a, q)
		q.Session = "s2"
		ask(t, c.b, q)
		wantError(t, first.Answer(t.Context(), Answer{Choice: Session, By: alice}), nil)
		wantGrants(t, c.c, shell, gitLog)
		wantGrants(t, c.c, inSession("s2"))
	})
}

func TestProcessesSaveGrantsAtOnce(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		got := together(18, func(i int) error {
			q := call(fmt.Sprintf(`{"n":%d}`, i))
			q.Offer = []gate.Grant{{Tool: "run", Command: fmt.Sprint("make ", i%6)}}
			return must(c.service(i).Ask(t.Context(), q)).Answer(t.Context(), Answer{Choice: Always, By: alice})
		})
		if saved := must(c.a.Grants(t.Context(), alice)); got[nil] != 18 || len(saved) != 6 {
			t.Fatalf("answers ended as %v, and saved %+v", got, saved)
		}
	})
}

func TestGrantKeepsItsScopeAndNoArguments(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		q := call(`{"command":"ls *\nTOKEN=dummy-secret"}`)
		q.Offer = []gate.Grant{{Tool: "run", Command: "ls *\n\x00[a-z]", Folder: `C:\a*`}}
		say(t, c.a, ask(t, c.a, q), Always)
		wantGrants(t, c.b, shell, q.Offer...)
		if rows := must(c.b.store.Grants(t.Context(), time.Now())); strings.Contains(fmt.Sprintf("%v %s", rows, rows[0].Scope), "dummy-secret") {
			t.Fatalf("a grant holds the arguments: %+v", rows)
		}
	})
}

func TestGrantExpires(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		wantError(t, ask(t, c.a, call(`{}`)).Answer(t.Context(), Answer{Choice: Always, For: time.Hour, By: alice}), nil)
		wantGrants(t, c.b, shell, gitLog)
		c.pass(time.Hour)
		wantGrants(t, c.b, shell)
	})
}

func TestRevokeTakesTheUncollectedYesToo(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		ticket := ask(t, c.a, call(`{}`))
		ticket.Leave()
		say(t, c.b, ticket, Always)
		id, bob := must(c.b.Grants(t.Context(), alice))[0].ID, Person{Name: "bob"}
		if seen := must(c.b.Grants(t.Context(), bob)); len(seen) != 0 {
			t.Fatalf("bob sees %+v", seen)
		}
		wantError(t, c.b.Revoke(t.Context(), bob, id), ErrNotFound)
		wantError(t, c.b.Revoke(t.Context(), Owner(), id), nil)
		wantError(t, c.b.Revoke(t.Context(), Owner(), id), ErrNotFound)
		wantGrants(t, c.a, shell)
		wantStatus(t, ask(t, c.a, call(`{}`)), Pending)
	})
}

func TestTrustAndItsRevocationReachEveryProcessAtOnce(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		ticket := ask(t, c.a, call(`{}`))
		before := must(c.c.Revision(t.Context()))
		say(t, c.b, ticket, Trust)
		trusted := must(c.c.Revision(t.Context()))
		if trusted == before || !must(c.c.Trusted(t.Context(), "alice", "d1")) {
			t.Fatal("trust did not take effect")
		}
		if must(c.c.Trusted(t.Context(), "bob", "d1")) || must(c.c.Trusted(t.Context(), "alice", "d2")) {
			t.Fatal("trust reached another principal or server")
		}
		wantGrants(t, c.c, Subject{Principal: "alice", ServerDigest: "d1"})

		wantError(t, c.b.Revoke(t.Context(), alice, must(c.b.Grants(t.Context(), alice))[0].ID), nil)
		if must(c.c.Revision(t.Context())) == trusted || must(c.c.Trusted(t.Context(), "alice", "d1")) {
			t.Fatal("the revocation did not take effect")
		}
	})
}

func BenchmarkRevision(b *testing.B) {
	d := New(storetest.SQLite(b).Open(b), slog.New(slog.DiscardHandler))
	b.ReportAllocs()
	for b.Loop() {
		must(d.Revision(b.Context()))
	}
}

func TestTrustEndsAtItsTimeLimit(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		wantError(t, ask(t, c.a, call(`{}`)).Answer(t.Context(), Answer{Choice: Trust, For: time.Hour, By: alice}), nil)
		before := must(c.b.Revision(t.Context()))
		if !must(c.b.Trusted(t.Context(), "alice", "d1")) || must(c.b.Revision(t.Context())) != before {
			t.Fatal("trust ended early")
		}
		c.pass(time.Hour)
		if must(c.b.Revision(t.Context())) == before || must(c.b.Trusted(t.Context(), "alice", "d1")) {
			t.Fatal("trust outlived its limit")
		}
	})
}

func TestGrantWithoutAPlaceIsKeptAndConfirmedOnce(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		old, needs := call(`{"n":1}`), []gate.Grant{gitLog}
		old.Place = place.Place{}
		say(t, c.a, ask(t, c.a, old), Always)
		wantGrants(t, c.b, shell)
		if listed := must(c.b.Grants(t.Context(), alice)); len(listed) != 1 || !strings.Contains(listed[0].Covers(), "unconfirmed") {
			t.Fatalf("listed: %+v", listed)
		}
		if other := must(c.b.UnconfirmedFor(t.Context(), shell, []gate.Grant{{Tool: "run", Command: "git push"}})); len(other) != 0 {
			t.Fatalf("offered for another command: %+v", other)
		}
		q := call(`{"n":2}`)
		q.OfferToConfirm(must(c.b.UnconfirmedFor(t.Context(), shell, needs)))
		say(t, c.b, ask(t, c.b, q), Always)
		wantGrants(t, c.c, shell, gitLog)
		if listed := must(c.c.Grants(t.Context(), alice)); len(listed) != 1 || listed[0].Place.Digest != shell.Place.Digest {
			t.Fatalf("listed: %+v", listed)
		}
	})
}

func BenchmarkGrantsFor(b *testing.B) {
	for _, count := range []int{1, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			d, q := New(storetest.SQLite(b).Open(b), slog.New(slog.DiscardHandler)), call(`{}`)
			q.Offer = nil
			for i := range count {
				q.Offer = append(q.Offer, gate.Grant{Tool: "run", Folder: fmt.Sprint("/home/you/work/", i)})
			}
			if err := must(d.Ask(b.Context(), q)).Answer(b.Context(), Answer{Choice: Always, By: alice}); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if len(must(d.GrantsFor(b.Context(), shell, q.Offer[:1]))) != 1 {
					b.Fatal("the grant was not found alone")
				}
			}
		})
	}
}
