package store

import (
	"context"
)

// SaveList keeps the list of one kind, such as "tools", that the server with this digest last gave.
func (s *Store) SaveList(ctx context.Context, server, kind string, list []byte) error {
	_, err := s.exec(ctx, `INSERT INTO saved_lists VALUES ($1, $2, $3)
		ON CONFLICT (server, kind) DO UPDATE SET list = excluded.list WHERE saved_lists.list IS DISTINCT FROM excluded.list`, server, kind, list)
	return err
}

// SavedList returns what SaveList kept, or nil.
func (s *Store) SavedList(ctx context.Context, server, kind string) ([]byte, error) {
	return value[[]byte](s.reader(ctx), `SELECT list FROM saved_lists WHERE server = $1 AND kind = $2`, server, kind)
}
