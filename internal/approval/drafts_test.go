package approval

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/approval/preview"
	"github.com/mcpgate/mcpgate/internal/store"
)

func TestDraftIsSavedOnceAndReleasedOnce(t *testing.T) {
	const params = `{"name":"run", "arguments":{"n":9007199254740995,"s":"<\u0000\ud800>"}}`
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		q := call(`{"n":9007199254740995}`)
		q.Typed = true
		ids := together(9, func(i int) string { return must(c.service(i).SaveDraft(t.Context(), q, []byte(params))).ID })
		drafts := must(c.a.Drafts(t.Context(), alice))
		if len(ids) != 1 || len(drafts) != 1 || drafts[0].State != DraftWaiting {
			t.Fatalf("saved %v, listed %+v", ids, drafts)
		}
		id := drafts[0].ID
		claim := func(d *Service, a Answer) error {
			got, err := d.ClaimDraft(t.Context(), id, a, q)
			if err == nil && string(got) != params {
				return fmt.Errorf("the params came back as %s", got)
			}
			return err
		}
		wantError(t, claim(c.a, Answer{Choice: Once, By: alice}), ErrNotConfirmed)
		wantError(t, claim(c.a, Answer{Choice: No, By: alice}), ErrNotOffered)
		wantError(t, claim(c.a, Answer{Choice: Once, Confirm: q.Tool, By: Person{Name: "bob"}}), ErrNotFound)
		claims := together(9, func(i int) error { return claim(c.service(i), Answer{Choice: Once, Confirm: q.Tool, By: alice}) })
		if claims[nil] != 1 || claims[ErrSettled] != 8 {
			t.Fatalf("claims ended as %v", claims)
		}
		wantError(t, c.b.DiscardDraft(t.Context(), alice, id), ErrSettled)
		wantError(t, c.b.FinishDraft(t.Context(), id, "ok"), nil)
		if d := must(c.c.Draft(t.Context(), alice, id)); d.State != DraftReleased || d.By != "alice" || d.Outcome != "ok" {
			t.Fatalf("the draft is %+v", d)
		}
		if must(c.a.SaveDraft(t.Context(), q, []byte(params))).ID == id {
			t.Fatal("a new call joined a released draft")
		}
	})
}

func TestDiscardedDraftCannotBeReleased(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		id, bob := must(c.a.SaveDraft(t.Context(), call(`{}`), []byte(`{}`))).ID, Person{Name: "bob"}
		if seen := must(c.b.Drafts(t.Context(), bob)); len(seen) != 0 {
			t.Fatalf("bob sees %+v", seen)
		}
		wantError(t, c.b.DiscardDraft(t.Context(), bob, id), ErrNotFound)
		wantError(t, c.b.DiscardDraft(t.Context(), alice, "no\x00such"), ErrNotFound)
		wantError(t, c.b.DiscardDraft(t.Context(), alice, id), nil)
		_, err := c.c.ClaimDraft(t.Context(), id, Answer{Choice: Once, By: alice}, call(`{}`))
		wantError(t, err, ErrSettled)
	})
}

func TestClosedDraftKeepsNoFileAndNoLongArgument(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		q := call(`{"content":"` + strings.Repeat("x", 9998) + `","path":"a.txt"}`)
		q.Preview = preview.Preview{Diff: "-private line", Fingerprint: "f"}
		wantError(t, c.b.DiscardDraft(t.Context(), alice, must(c.a.SaveDraft(t.Context(), q, []byte(`{}`))).ID), nil)
		must(c.b.ClaimDraft(t.Context(), must(c.a.SaveDraft(t.Context(), q, []byte(`{}`))).ID, Answer{Choice: Once, By: alice}, q))
		drafts := must(c.c.Drafts(t.Context(), alice))
		if len(drafts) != 2 {
			t.Fatalf("%d drafts are listed", len(drafts))
		}
		for _, d := range drafts {
			if strings.Contains(string(d.body), "private") || string(d.Arguments) != `{"content":"[10000 bytes, not kept]","path":"a.txt"}` {
				t.Errorf("a %s draft is stored as %.500s", d.State, d.body)
			}
		}
	})
}

func TestOnlyTheLatestClosedDraftsAreKept(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		save := func(n int) string {
			return must(c.a.SaveDraft(t.Context(), call(fmt.Sprintf(`{"n":%d}`, n)), []byte(`{}`))).ID
		}
		waiting, latest := save(-1), ""
		for n := range store.MaxClosedDrafts + 2 {
			latest = save(n)
			wantError(t, c.a.DiscardDraft(t.Context(), alice, latest), nil)
		}
		if drafts := must(c.b.Drafts(t.Context(), alice)); len(drafts) != store.MaxClosedDrafts+1 {
			t.Errorf("%d drafts are listed", len(drafts))
		}
		must(c.b.Draft(t.Context(), alice, waiting))
		must(c.b.Draft(t.Context(), alice, latest))
	})
}

func TestWaitingDraftsAreBoundedInSize(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		first, second := call(`{"n":1}`), call(`{"n":2}`)
		first.Preview.Diff = strings.Repeat("x", store.MaxOpenBytes/8)
		second.Preview.Diff = strings.Repeat(first.Preview.Diff, 7)
		must(c.a.SaveDraft(t.Context(), first, []byte(`{}`)))
		_, err := c.a.SaveDraft(t.Context(), second, []byte(`{}`))
		wantError(t, err, ErrTooManyDrafts)
	})
}
