package approval

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval/place"
	"github.com/mcpgate/mcpgate/internal/approval/preview"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// cluster is three processes on one database, with a clock that a test can move.
type cluster struct {
	a, b, c *Service
	ahead   atomic.Int64
}

func onEachDatabase(t *testing.T, test func(*testing.T, *cluster)) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		c := &cluster{}
		for _, service := range []**Service{&c.a, &c.b, &c.c} {
			*service = New(db.Open(t), slog.New(slog.DiscardHandler))
			(*service).now = func() time.Time { return time.Now().Add(time.Duration(c.ahead.Load())) }
		}
		test(t, c)
	})
}

func (c *cluster) pass(d time.Duration) { c.ahead.Add(int64(d)) }

func (c *cluster) service(i int) *Service { return []*Service{c.a, c.b, c.c}[i%3] }

var (
	alice     = Person{Name: "alice"}
	shell     = Subject{Principal: "alice", Session: "s1", Server: "sh", ServerDigest: "d1", Place: place.Place{Digest: "p1"}, Tool: "sh__run", Definition: "def1"}
	gitLog    = gate.Grant{Tool: "run", Class: annotations.ProcessExecution, Command: "git log"}
	askToKeep = gate.Verdict{
		Decision: gate.AskUser, Class: annotations.ProcessExecution, Level: annotations.High, Reason: "it runs a program",
		Prompt: gate.Prompt{Keep: gate.KeepAlways, Offer: []gate.Grant{gitLog}, OffersTrust: true},
	}
)

func call(arguments string) Question {
	return NewQuestion(shell, askToKeep, []byte(arguments), []byte(arguments))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

func ask(t *testing.T, d *Service, q Question) *Ticket {
	t.Helper()
	ticket, err := d.Ask(t.Context(), q)
	wantError(t, err, nil)
	return ticket
}

func say(t *testing.T, d *Service, ticket *Ticket, choice Choice) {
	t.Helper()
	wantError(t, d.Answer(t.Context(), ticket.ID(), Answer{Choice: choice, By: alice, Via: "console"}), nil)
}

func wantStatus(t *testing.T, ticket *Ticket, want Status) {
	t.Helper()
	if got, err := ticket.Collect(t.Context()); got.Status != want || err != nil {
		t.Fatalf("collected %+v, %v; want %s", got, err, want)
	}
}

func wantOpen(t *testing.T, d *Service, viewer Person, want int) {
	t.Helper()
	if got := must(d.Questions(t.Context(), viewer)); len(got) != want {
		t.Fatalf("%q sees %d open questions, want %d", viewer.Name, len(got), want)
	}
}

// together runs n functions at once and counts their results.
func together[K comparable](n int, do func(i int) K) map[K]int {
	var (
		mu     sync.Mutex
		wg     sync.WaitGroup
		counts = map[K]int{}
	)
	for i := range n {
		wg.Go(func() {
			result := do(i)
			mu.Lock()
			defer mu.Unlock()
			counts[result]++
		})
	}
	wg.Wait()
	return counts
}

func TestLateYesIsCollectedOnceOnAThirdProcess(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		first := ask(t, c.a, call(`{"a":1,"b":2}`))
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		_, err := first.Wait(ctx)
		wantError(t, err, context.DeadlineExceeded)
		first.Leave()
		say(t, c.b, first, Once)
		wantStatus(t, first, Withdrawn)

		wantStatus(t, ask(t, c.c, call(`{"a":1,"b":2.0}`)), Pending)
		repeat := ask(t, c.c, call(`{ "b": 2, "a": 1 }`))
		got := must(repeat.Collect(t.Context()))
		want := Outcome{Status: Approved, Question: repeat.ID(), Choice: Once, By: "alice", Via: "console", At: got.At}
		if got != want || repeat.Opened() {
			t.Fatalf("got %+v, opened %v; want %+v", got, repeat.Opened(), want)
		}
		wantStatus(t, repeat, Superseded)
		wantStatus(t, ask(t, c.a, call(`{"a":1,"b":2}`)), Pending)
	})
}

func TestIdenticalCallsShareAQuestion(t *testing.T) {
	const calls = 24
	for choice, want := range map[Choice]map[Status]int{Once: {Approved: 1, Superseded: calls - 1}, No: {Declined: calls}} {
		onEachDatabase(t, func(t *testing.T, c *cluster) {
			tickets := make([]*Ticket, calls)
			opened := together(calls, func(i int) bool {
				tickets[i] = must(c.service(i).Ask(t.Context(), call(`{}`)))
				return tickets[i].Opened()
			})
			if opened[true] != 1 {
				t.Fatalf("%d questions were opened", opened[true])
			}
			results := make(chan map[Status]int)
			go func() {
				results <- together(calls, func(i int) Status { return must(tickets[i].Wait(t.Context())).Status })
			}()
			time.Sleep(20 * time.Millisecond) // so that most learn of the answer while they wait
			say(t, c.a, tickets[0], choice)
			if got := <-results; fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("after %s: %v, want %v", choice, got, want)
			}
			wantStatus(t, ask(t, c.b, call(`{}`)), Pending)
		})
	}
}

func TestFirstAnswerWins(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		ticket := ask(t, c.a, call(`{}`))
		got := together(12, func(i int) error {
			return c.service(i).Answer(t.Context(), ticket.ID(), Answer{Choice: []Choice{Always, No}[i%2], By: alice})
		})
		if got[nil] != 1 || got[ErrSettled] != 11 {
			t.Fatalf("answers ended as %v", got)
		}
		approved := must(ticket.Collect(t.Context())).Status == Approved
		if granted := len(must(c.b.GrantsFor(t.Context(), shell, []gate.Grant{gitLog}))) == 1; granted != approved {
			t.Fatalf("approved %v but granted %v", approved, granted)
		}
	})
}

func TestNoGivenWhileNobodyWaitedIsCollectedOnce(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		ticket := ask(t, c.a, call(`{}`))
		ticket.Leave()
		say(t, c.b, ticket, No)
		wantStatus(t, ask(t, c.c, call(`{}`)), Declined)
		wantStatus(t, ask(t, c.c, call(`{}`)), Pending)
	})
}

func TestQuestionsAndLateYesesExpire(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		unanswered, late := ask(t, c.a, call(`{"n":1}`)), ask(t, c.a, call(`{"n":2}`))
		late.Leave()
		say(t, c.b, late, Once)
		c.pass(lifetime)
		wantOpen(t, c.b, alice, 0)
		wantError(t, c.b.Answer(t.Context(), unanswered.ID(), Answer{Choice: Once, By: alice}), ErrSettled)
		wantError(t, unanswered.Answer(t.Context(), Answer{Choice: Once, By: alice}), ErrSettled)
		wantStatus(t, ask(t, c.c, call(`{"n":2}`)), Pending)

		c.pass(2 * time.Hour)
		ask(t, c.a, call(`{}`))
		wantError(t, c.b.Answer(t.Context(), late.ID(), Answer{Choice: Once, By: alice}), ErrNotFound)
	})
}

func TestWithdraw(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		first, second := ask(t, c.a, call(`{}`)), ask(t, c.b, call(`{}`))
		defer time.AfterFunc(10*time.Millisecond, first.Withdraw).Stop()
		if got := must(first.Wait(t.Context())); got.Status != Withdrawn {
			t.Fatalf("got %+v", got)
		}
		first.Withdraw()
		wantOpen(t, c.c, alice, 1)
		second.Withdraw()
		wantOpen(t, c.c, alice, 0)
		wantError(t, c.c.Answer(t.Context(), first.ID(), Answer{Choice: Once, By: alice}), ErrSettled)

		cancelled := ask(t, c.a, call(`{}`))
		say(t, c.b, cancelled, Once)
		cancelled.Withdraw()
		wantStatus(t, ask(t, c.a, call(`{}`)), Pending)
	})
}

func TestOpenQuestionsAreLimitedPerPrincipal(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		joined := ask(t, c.a, call(`{}`))
		got := together(maxOpen+19, func(i int) error {
			_, err := c.service(i).Ask(t.Context(), call(fmt.Sprintf(`{"n":%d}`, i)))
			return err
		})
		if got[nil] != maxOpen-1 || got[ErrTooManyQuestions] != 20 {
			t.Fatalf("asks ended as %v", got)
		}
		if ask(t, c.b, call(`{}`)).ID() != joined.ID() {
			t.Fatal("an identical call could not join at the limit")
		}
		other := call(`{}`)
		other.Principal = "bob"
		ask(t, c.b, other)
	})
}

func TestYesIsBoundToWhatWasShown(t *testing.T) {
	changes := map[string]func(*Question){
		"principal":     func(q *Question) { q.Principal = "bob" },
		"server":        func(q *Question) { q.ServerDigest = "d2" },
		"tool":          func(q *Question) { q.Tool = "sh__other" },
		"definition":    func(q *Question) { q.Definition = "def2" },
		"kind":          func(q *Question) { q.Kind = KindSampling },
		"level":         func(q *Question) { q.Level = annotations.Critical },
		"typed":         func(q *Question) { q.Typed = true },
		"stronger auth": func(q *Question) { q.StrongerAuth = true },
		"approvers":     func(q *Question) { q.Approvers = []string{"ops"} },
		"self-approval": func(q *Question) { q.NoSelfApproval = true },
		"fingerprint":   func(q *Question) { q.Preview.Fingerprint = "other" },
	}
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		for name, change := range changes {
			q := call(fmt.Sprintf(`{"case":%q}`, name))
			ticket := ask(t, c.a, q)
			ticket.Leave()
			say(t, c.a, ticket, Once)
			change(&q)
			if got := must(ask(t, c.b, q).Collect(t.Context())); got.Status != Pending {
				t.Errorf("with another %s: %+v", name, got)
			}
		}
	})
}

func TestYesHoldsWhenTermsLoosen(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		q := call(`{}`)
		ticket := ask(t, c.a, q)
		ticket.Leave()
		say(t, c.a, ticket, Trust)
		q.Level, q.Session, q.Choices = annotations.Medium, "s2", []Choice{Once}
		wantStatus(t, ask(t, c.b, q), Approved)
	})
}

func TestChangedFileVoidsTheYes(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		dir := t.TempDir()
		path := filepath.Join(dir, "a.txt")
		put := func(text string) { wantError(t, os.WriteFile(path, []byte(text), 0o600), nil) }
		write := func() Question {
			q := call(`{"content":"new"}`)
			q.Preview = preview.Build(preview.Call{
				Writes: []gate.Write{{Files: []string{path}}}, WantsDiff: true, Readable: []string{dir}, Mask: strings.Clone,
			})
			return q
		}
		waiting := ask(t, c.a, write())
		put("one")
		say(t, c.b, waiting, Once)
		wantStatus(t, waiting, Approved)
		if waiting.Question().StaleReason(write()) == "" {
			t.Fatal("the yes holds for a changed file")
		}

		late := ask(t, c.a, write())
		late.Leave()
		say(t, c.b, late, Once)
		put("two")
		ask(t, c.a, write()).Leave()
		put("one")
		last := ask(t, c.a, write())
		wantStatus(t, last, Pending)
		wantOpen(t, c.b, alice, 1)
		say(t, c.b, last, Once)
		wantStatus(t, last, Approved)
	})
}

func TestWatchFollowsOtherProcesses(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		next, stop := iter.Pull2(c.a.Watch(t.Context(), alice))
		defer stop()
		wantNext := func(want int) {
			t.Helper()
			if open, err, _ := next(); len(open) != want || err != nil {
				t.Fatalf("got %d questions, %v; want %d", len(open), err, want)
			}
		}
		wantNext(0)
		ticket := ask(t, c.b, call(`{}`))
		wantNext(1)
		say(t, c.c, ticket, No)
		wantNext(0)
	})
}
