package approval

import (
	"fmt"
	"testing"
)

func TestDraftIsSavedOnceAndReleasedOnce(t *testing.T) {
	const params = `{"name":"run", "arguments":{"n":9007199254740995,"s":"<\u0000\ud800>"}}`
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		q := call(`{"n":9007199254740995}`)
		q.Typed = true
		ids := together(9, func(i int) string { return must(c.desk(i).SaveDraft(t.Context(), q, []byte(params))).ID })
		drafts := must(c.a.Drafts(t.Context(), alice))
		if len(ids) != 1 || len(drafts) != 1 || drafts[0].State != DraftWaiting {
			t.Fatalf("saved %v, listed %+v", ids, drafts)
		}
		id := drafts[0].ID
		claim := func(d *Desk, a Answer) error {
			got, err := d.ClaimDraft(t.Context(), id, a, q)
			if err == nil && string(got) != params {
				return fmt.Errorf("the params came back as %s", got)
			}
			return err
		}
		wantError(t, claim(c.a, Answer{Choice: Once, By: alice}), ErrNotConfirmed)
		wantError(t, claim(c.a, Answer{Choice: No, By: alice}), ErrNotOffered)
		wantError(t, claim(c.a, Answer{Choice: Once, Confirm: q.Tool, By: Person{Name: "bob"}}), ErrNotFound)
		claims := together(9, func(i int) error { return claim(c.desk(i), Answer{Choice: Once, Confirm: q.Tool, By: alice}) })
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
