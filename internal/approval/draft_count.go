package approval

import "context"

// WaitingDrafts counts those that viewer may see. It is cheap enough for a page to ask every second.
func (s *Service) WaitingDrafts(ctx context.Context, viewer Person) (int, error) {
	if viewer.Owner {
		return s.store.CountWaitingDrafts(ctx)
	}
	rows, err := s.store.WaitingDrafts(ctx)
	drafts, err := decodeAll(rows, err, draftFrom)
	count := 0
	for _, draft := range drafts {
		if viewer.sees(draft.Question) {
			count++
		}
	}
	return count, err
}
