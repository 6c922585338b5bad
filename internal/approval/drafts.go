package approval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval/preview"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// maxDrafts bounds one principal's waiting drafts.
	maxDrafts = 1000
	// maxKeptArguments bounds, in bytes, the arguments that a closed draft keeps.
	maxKeptArguments = 4 << 10
)

// DraftState is how far a draft has come.
type DraftState string

// A draft leaves DraftWaiting once.
const (
	DraftWaiting   DraftState = "waiting"
	DraftReleased  DraftState = "released"
	DraftDiscarded DraftState = "discarded"
)

// Draft is a call that was saved for a person to release or discard. It does not expire.
type Draft struct {
	// Question shows the call and sets the terms of its release.
	Question
	State DraftState `json:"state"`
	// By is who released or discarded it.
	By string `json:"by,omitempty"`
	// Outcome is what came of the release. While it is empty, a released call may or may not have run.
	Outcome string `json:"outcome,omitempty"`

	body []byte // as stored
}

// SaveDraft saves a call with its exact params, which are stored unmasked until it is released or discarded.
// If an identical call is waiting, it returns that draft.
func (s *Service) SaveDraft(ctx context.Context, q Question, params []byte) (Draft, error) {
	q = asDraft(q, newID(), s.now())
	body, err := encode(q)
	if err != nil {
		return Draft{}, err
	}
	row, err := s.store.SaveDraft(ctx, store.Draft{
		ID: q.ID, Subject: q.identity(), Principal: q.Principal, State: string(DraftWaiting),
		Created: q.Created, Body: body, Params: params,
	}, maxDrafts)
	if errors.Is(err, store.ErrOverLimit) {
		return Draft{}, ErrTooManyDrafts
	}
	if err != nil {
		return Draft{}, err
	}
	return draftFrom(row)
}

func asDraft(q Question, id string, created time.Time) Question {
	q.ID, q.Created, q.Expires = id, created, time.Time{}
	q.Choices, q.Offer = []Choice{Once}, nil
	return q
}

// Drafts lists the drafts that viewer may see, in every state, oldest first.
func (s *Service) Drafts(ctx context.Context, viewer Person) ([]Draft, error) {
	rows, err := s.store.Drafts(ctx)
	drafts, err := decodeAll(rows, err, draftFrom)
	return slices.DeleteFunc(drafts, func(draft Draft) bool { return !viewer.sees(draft.Question) }), err
}

// Draft reads one draft that viewer may see.
func (s *Service) Draft(ctx context.Context, viewer Person, id string) (Draft, error) {
	row, err := s.store.Draft(ctx, id)
	if err != nil {
		return Draft{}, ifMissing(err, ErrNotFound)
	}
	draft, err := draftFrom(row)
	if err == nil && !viewer.sees(draft.Question) {
		return Draft{}, ErrNotFound
	}
	return draft, err
}

// DiscardDraft drops a waiting draft that by may see.
func (s *Service) DiscardDraft(ctx context.Context, by Person, id string) error {
	draft, err := s.Draft(ctx, by, id)
	if err == nil {
		_, err = s.closeDraft(ctx, draft.Question, DraftDiscarded, by)
	}
	return err
}

// DropDraftOf discards the waiting draft of a call that by has now approved, so that it is not done twice.
func (s *Service) DropDraftOf(ctx context.Context, q Question, by string) error {
	row, err := s.store.WaitingDraft(ctx, q.identity())
	if err != nil {
		return ifMissing(err, nil)
	}
	draft, err := draftFrom(row)
	if err == nil {
		_, err = s.closeDraft(ctx, draft.Question, DraftDiscarded, Person{Name: by})
	}
	if err != nil {
		return err
	}
	return s.FinishDraft(ctx, draft.ID, "the same call was approved")
}

// closeDraft keeps enough of a draft to tell which it was, and nothing that was read from files.
func (s *Service) closeDraft(ctx context.Context, q Question, state DraftState, by Person) (params []byte, err error) {
	q.Preview, q.Arguments = preview.Preview{}, keptArguments(q)
	body, err := encode(q)
	if err != nil {
		return nil, err
	}
	params, err = s.store.CloseDraft(ctx, store.Draft{ID: q.ID, Principal: q.Principal, State: string(state), ClosedBy: by.Name, Body: body}, s.now())
	return params, ifMissing(err, ErrSettled)
}

// keptArguments returns as many of q's arguments as fit, in reading order. A long one is replaced by its size.
func keptArguments(q Question) json.RawMessage {
	if len(q.Arguments) <= maxKeptArguments {
		return q.Arguments
	}
	var kept wire.JSON
	for _, a := range InReadingOrder(wire.JSON(q.Arguments), q.Argument) {
		if len(a.Value) > maxKeptArguments/4 {
			a.Value = fmt.Appendf(nil, `"[%d bytes, not kept]"`, len(a.Value))
		}
		more := kept.With(a.Name, a.Value)
		if len(more) > maxKeptArguments {
			break
		}
		kept = more
	}
	return json.RawMessage(kept)
}

// ReviseDraft brings a waiting draft up to date, if an approval of it would not hold for now: the question that its call
// would raise at this moment. It returns the draft as it then is, and why it changed, if it did.
func (s *Service) ReviseDraft(ctx context.Context, by Person, id string, now Question) (draft Draft, why string, err error) {
	if draft, err = s.Draft(ctx, by, id); err != nil {
		return draft, "", err
	}
	if draft.State != DraftWaiting {
		return draft, "", ErrSettled
	}
	if why = draft.StaleReason(now); why == "" {
		return draft, "", nil
	}
	now = asDraft(now, id, draft.Created)
	now.Session, now.Groups, now.Client, now.ClientFolder = draft.Session, draft.Groups, draft.Client, draft.ClientFolder
	now.Config, now.Unconfirmed, now.Revision = draft.Config, draft.Unconfirmed, draft.Revision+1
	body, err := encode(now)
	if err != nil {
		return draft, "", err
	}
	err = s.store.ReviseDraft(ctx, id, draft.body, body)
	draft.Question, draft.body = now, body
	return draft, why, ifMissing(err, ErrDraftChanged)
}

// ClaimDraft releases a draft on the answer Once, and returns its params. It succeeds once; after that it returns
// ErrSettled. A draft that must be revised for now, or has been since the person saw it, gives ErrDraftChanged.
// After it, run the call and tell [Service.FinishDraft].
func (s *Service) ClaimDraft(ctx context.Context, id string, a Answer, now Question) (params []byte, err error) {
	if a.Choice != Once {
		return nil, ErrNotOffered
	}
	draft, why, err := s.ReviseDraft(ctx, a.By, id, now)
	switch {
	case err != nil:
		return nil, err
	case why != "":
		return nil, fmt.Errorf("%w: %s", ErrDraftChanged, why)
	case a.Revision != draft.Revision:
		return nil, fmt.Errorf("%w: it has changed since it was shown", ErrDraftChanged)
	}
	if err := a.check(draft.Question); err != nil {
		return nil, err
	}
	return s.closeDraft(ctx, draft.Question, DraftReleased, a.By)
}

// FinishDraft records what came of a claimed draft.
func (s *Service) FinishDraft(ctx context.Context, id, outcome string) error {
	return ifMissing(s.store.SetDraftOutcome(ctx, id, outcome), ErrNotFound)
}

func draftFrom(row store.Draft) (Draft, error) {
	draft := Draft{State: DraftState(row.State), By: row.ClosedBy, Outcome: row.Outcome, body: row.Body}
	err := json.Unmarshal(row.Body, &draft.Question)
	draft.Unconfirmed = draft.Unconfirmed || draft.Place.Digest == ""
	return draft, err
}
