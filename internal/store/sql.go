package store

import (
	"context"
	"database/sql"
	"strings"
)

// querier is the store itself or one of its transactions. Errors that come from
// it are classified; a missing row is still sql.ErrNoRows.
type querier interface {
	// exec runs a statement and returns the number of rows that it changed.
	exec(ctx context.Context, query string, args ...any) (int64, error)
	// queryRow reads one row. Run a write with RETURNING inside transact.
	queryRow(ctx context.Context, query string, args ...any) scanner
	// each calls visit for every row. visit must not run other queries.
	each(ctx context.Context, query string, args []any, visit func(scanner) error) error
}

// scanner is one row of a result.
type scanner interface{ Scan(dest ...any) error }

// collect reads every row of a query through scan.
func collect[T any](ctx context.Context, q querier, scan func(scanner) (T, error), query string, args ...any) ([]T, error) {
	var all []T
	err := q.each(ctx, query, args, func(row scanner) error {
		item, err := scan(row)
		all = append(all, item)
		return err
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

func (s *Store) exec(ctx context.Context, query string, args ...any) (changed int64, err error) {
	err = s.use(ctx, writing, func(ctx context.Context, db *database) (err error) {
		changed, err = rowsChanged(db.ExecContext(ctx, s.dialect.bind(query), args...))
		return err
	})
	return changed, err
}

// queryRow runs its query at Scan, so that one deadline spans both.
func (s *Store) queryRow(ctx context.Context, query string, args ...any) scanner {
	return scanFunc(func(dest ...any) error {
		return s.use(ctx, reading, func(ctx context.Context, db *database) error {
			return classify(db.QueryRowContext(ctx, s.dialect.bind(query), args...).Scan(dest...))
		})
	})
}

type scanFunc func(dest ...any) error

func (f scanFunc) Scan(dest ...any) error { return f(dest...) }

func (s *Store) each(ctx context.Context, query string, args []any, visit func(scanner) error) error {
	return s.use(ctx, reading, func(ctx context.Context, db *database) error {
		rows, err := db.QueryContext(ctx, s.dialect.bind(query), args...)
		if err != nil {
			return classify(err)
		}
		return visitRows(rows, visit)
	})
}

// txn is an open transaction. While it lasts, write only through it, never through the Store.
type txn struct {
	// ctx has the transaction's deadline, and stands in for the context that a statement is given.
	ctx     context.Context
	tx      *sql.Tx
	dialect dialect
	// prepared, if set, saves compiling the same statements again.
	prepared statements
}

// transact runs do in a write transaction, which is durable once transact
// returns nil. SQLite runs one at a time. Postgres runs many, so one that
// writes on the strength of what it read must call txn.lock first.
func (s *Store) transact(ctx context.Context, do func(*txn) error) error {
	return s.use(ctx, writing, func(ctx context.Context, db *database) error { return s.inTransaction(ctx, db, writing, do) })
}

// snapshot runs do on one unchanging view of the database, without blocking writers.
func (s *Store) snapshot(ctx context.Context, do func(*txn) error) error {
	return s.use(ctx, reading, func(ctx context.Context, db *database) error { return s.inTransaction(ctx, db, reading, do) })
}

func (s *Store) inTransaction(ctx context.Context, db *database, kind access, do func(*txn) error) error {
	options := &sql.TxOptions{ReadOnly: kind == reading}
	if s.dialect.postgres && kind == reading {
		options.Isolation = sql.LevelRepeatableRead
	}
	tx, err := db.BeginTx(ctx, options)
	if err != nil {
		return classify(err)
	}
	defer func() { _ = tx.Rollback() }()
	if err := do(&txn{ctx: ctx, tx: tx, dialect: s.dialect}); err != nil {
		return err
	}
	return classify(tx.Commit())
}

// lock makes transactions that name the same key run one after another. A replica that
// freezes or is cut off loses the lock in seconds, where TCP would take hours.
func (t *txn) lock(ctx context.Context, key string) error {
	if !t.dialect.postgres {
		return nil
	}
	_, err := t.exec(ctx, `SELECT set_config('idle_in_transaction_session_timeout', '5s', true), pg_advisory_xact_lock(hashtextextended($1, 0))`, key)
	return err
}

func (t *txn) exec(_ context.Context, query string, args ...any) (int64, error) {
	if stmt := t.prepared.find(query); stmt != nil {
		return rowsChanged(t.tx.StmtContext(t.ctx, stmt).ExecContext(t.ctx, args...))
	}
	return rowsChanged(t.tx.ExecContext(t.ctx, t.dialect.bind(query), args...))
}

func (t *txn) queryRow(_ context.Context, query string, args ...any) scanner {
	if stmt := t.prepared.find(query); stmt != nil {
		return classifiedRow{t.tx.StmtContext(t.ctx, stmt).QueryRowContext(t.ctx, args...)}
	}
	return classifiedRow{t.tx.QueryRowContext(t.ctx, t.dialect.bind(query), args...)}
}

func (t *txn) each(_ context.Context, query string, args []any, visit func(scanner) error) error {
	rows, err := t.tx.QueryContext(t.ctx, t.dialect.bind(query), args...)
	if err != nil {
		return classify(err)
	}
	return visitRows(rows, visit)
}

// statements holds one goroutine's prepared statements. A nil entry is wanted but not yet prepared.
type statements map[string]*sql.Stmt

func (p statements) find(query string) *sql.Stmt {
	stmt, known := p[query]
	if !known && p != nil {
		p[query] = nil
	}
	return stmt
}

// prepareWanted runs between transactions, as within one it would take a second connection.
func (p statements) prepareWanted(ctx context.Context, db *database, d dialect) {
	for query, stmt := range p {
		if stmt == nil {
			p[query], _ = db.PrepareContext(ctx, d.bind(query)) // It also runs unprepared.
		}
	}
}

// bind respells $1 as ?1 for SQLite.
func (d dialect) bind(query string) string {
	if d.postgres {
		return query
	}
	return strings.ReplaceAll(query, "$", "?")
}

type classifiedRow struct{ row *sql.Row }

func (r classifiedRow) Scan(dest ...any) error { return classify(r.row.Scan(dest...)) }

func rowsChanged(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, classify(err)
	}
	return result.RowsAffected()
}

func visitRows(rows *sql.Rows, visit func(scanner) error) error {
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return classify(rows.Err())
}

// storable makes text fit for a TEXT column: Postgres refuses NUL and invalid UTF-8.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
