package approval

import (
	"log/slog"
	"slices"
	"testing"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval/place"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

func TestReleasedGrantsAndDraftsAreConfirmedOnce(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		db.LoadReleased(t)
		d, here := New(db.Open(t), slog.New(slog.DiscardHandler)), place.Place{Digest: "here"}

		before := must(d.Grants(t.Context(), Owner()))
		old := before[slices.IndexFunc(before, func(g Grant) bool { return g.Choice == Always })]
		q, needs := call(`{}`), []gate.Grant{old.Scope}
		q.Subject, q.Place = old.Subject, here
		wantGrants(t, d, q.Subject)
		q.OfferToConfirm(must(d.UnconfirmedFor(t.Context(), q.Subject, needs)))
		wantError(t, ask(t, d, q).Answer(t.Context(), Answer{Choice: Always, By: Owner()}), nil)
		wantGrants(t, d, q.Subject, old.Scope)
		if after := must(d.Grants(t.Context(), Owner())); len(after) != len(before) {
			t.Errorf("%d grants became %d", len(before), len(after))
		}

		drafts := must(d.Drafts(t.Context(), Owner()))
		now := drafts[slices.IndexFunc(drafts, func(d Draft) bool { return d.State == DraftWaiting })].Question
		now.Place = here
		yes := Answer{Choice: Once, Confirm: now.Tool, By: Owner()}
		_, err := d.ClaimDraft(t.Context(), now.ID, yes, now)
		wantError(t, err, ErrDraftChanged)
		yes.Revision = must(d.Draft(t.Context(), Owner(), now.ID)).Revision
		_, err = d.ClaimDraft(t.Context(), now.ID, yes, now)
		wantError(t, err, nil)
	})
}
