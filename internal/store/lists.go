package store

import (
	"context"
	"database/sql"
	"errors"
)

// SaveList keeps the list of one kind, such as "tools", that the server with this digest last gave.
func (s *Store) SaveList(ctx context.Context, server, kind string, list []byte) error {
	_, err := s.exec(ctx, `INSERT INTO saved_lists VALUES ($1, $2, $3)
		ON CONFLICT (server, kind) DO UPDATE SET list = excluded.list WHERE saved_lists.list IS DISTINCT FROM excluded.list`, server, kind, list)
	return err
}

// SavedList returns what SaveList kept, or nil.
func (s *Store) SavedList(ctx context.Context, server, kind string) ([]byte, error) {
	var list []byte
	err := s.queryRow(ctx, `SELECT list FROM saved_lists WHERE server = $1 AND kind = $2`, server, kind).Scan(&list)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return list, err
}

// SavedLists returns every server's list of one kind.
func (s *Store) SavedLists(ctx context.Context, kind string) ([][]byte, error) {
	return collect(ctx, s, func(row scanner) (list []byte, err error) {
		err = row.Scan(&list)
		return list, err
	}, `SELECT list FROM saved_lists WHERE kind = $1 ORDER BY server`, kind)
}
