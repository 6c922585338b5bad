package store

import "context"

// WaitingDrafts lists everyone's drafts that are neither released nor discarded.
func (s *Store) WaitingDrafts(ctx context.Context) ([]Draft, error) {
	return collect(s.reader(ctx), scanDraft, selectDraft+`WHERE subject IS NOT NULL`)
}

// CountWaitingDrafts counts those without reading them.
func (s *Store) CountWaitingDrafts(ctx context.Context) (int, error) {
	return value[int](s.reader(ctx), `SELECT count(*) FROM drafts WHERE subject IS NOT NULL`)
}
