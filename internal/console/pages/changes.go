package pages

import (
	"context"

	"github.com/mcpgate/mcpgate/internal/approval"
)

// changesFor gives others than the owner none, as pins hold for everyone.
func (s *site) changesFor(ctx context.Context, viewer approval.Person) ([]*approval.Change, error) {
	if !viewer.Owner {
		return nil, nil
	}
	return s.Approvals.Changes(ctx)
}

// changes names each by its digest, so that an approval is of the definitions that were shown.
func (s *site) changes(r userRequest, _ none) ([]card, error) {
	changes, err := s.changesFor(r.Context(), r.person)
	cards := make([]card, len(changes))
	for i, change := range changes {
		cards[i] = cardOf(change.Question(r.person.Name, ""), r.person)
		cards[i].ID = change.Digest()
	}
	return cards, err
}

func (s *site) acceptChange(r userRequest, in answerBody) (none, error) {
	if in.Choice != approval.Once {
		return none{}, approval.ErrNotOffered
	}
	changes, err := s.changesFor(r.Context(), r.person)
	if err != nil {
		return none{}, err
	}
	for _, change := range changes {
		if change.Digest() == r.PathValue("id") {
			return none{}, s.Approvals.Accept(r.Context(), change)
		}
	}
	return none{}, approval.ErrOutdated
}
