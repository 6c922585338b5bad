package store

import (
	"cmp"
	"context"
	"database/sql"
	"strings"
	"time"
)

// A querier is a transaction, or the store outside one. Its errors are classified.
type querier interface {
	// each calls visit for every row. visit must not run other queries.
	each(query string, args []any, visit func(scanner) error) error
}

// scanner is one row of a result.
type scanner interface{ Scan(dest ...any) error }

// collect reads every row of a query through scan.
func collect[T any](q querier, scan func(scanner) (T, error), query string, args ...any) ([]T, error) {
	var all []T
	err := q.each(query, args, func(row scanner) error {
		item, err := scan(row)
		all = append(all, item)
		return err
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// column reads a query of one column.
func column[T any](q querier, query string, args ...any) ([]T, error) {
	return collect(q, func(row scanner) (v T, err error) {
		err = row.Scan(&v)
		return v, err
	}, query, args...)
}

// value reads a query of one column and at most one row. With no row it returns the zero value.
func value[T any](q querier, query string, args ...any) (v T, err error) {
	err = q.each(query, args, func(row scanner) error { return row.Scan(&v) })
	return v, err
}

// queryRow runs its query at Scan, which returns ErrNoSuchRow if there is no row.
func queryRow(q querier, query string, args ...any) scanner {
	return scanFunc(func(dest ...any) error {
		missing := ErrNoSuchRow
		err := q.each(query, args, func(row scanner) error {
			missing = nil
			return row.Scan(dest...)
		})
		return cmp.Or(err, missing)
	})
}

type scanFunc func(dest ...any) error

func (f scanFunc) Scan(dest ...any) error { return f(dest...) }

// reader runs each query by itself. A write with RETURNING needs a transaction.
type reader struct {
	ctx   context.Context
	store *Store
}

func (s *Store) reader(ctx context.Context) querier { return reader{ctx, s} }

func (r reader) each(query string, args []any, visit func(scanner) error) error {
	return r.store.use(r.ctx, reading, func(ctx context.Context, db *database) error {
		rows, err := db.QueryContext(ctx, r.store.dialect.bind(query), args...)
		return visitRows(rows, err, visit)
	})
}

// exec runs one statement by itself, and returns the number of rows that it changed.
func (s *Store) exec(ctx context.Context, query string, args ...any) (changed int64, err error) {
	err = s.use(ctx, writing, func(ctx context.Context, db *database) (err error) {
		changed, err = rowsChanged(db.ExecContext(ctx, s.dialect.bind(query), args...))
		return err
	})
	return changed, err
}

// txn is an open transaction. While it lasts, write only through it, never through the Store.
type txn struct {
	// ctx has the transaction's deadline.
	ctx     context.Context
	tx      *sql.Tx
	dialect dialect
	// prepared, if set, saves compiling the same statements again.
	prepared statements
	// err is the first failure. After it nothing runs, queries return it, and the transaction ends with it.
	err error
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
	t := &txn{ctx: ctx, tx: tx, dialect: s.dialect}
	if err := do(t); t.err != nil || err != nil {
		return cmp.Or(t.err, err)
	}
	return classify(tx.Commit())
}

// limitIdleTime is part of each statement that takes a lock on Postgres. A replica that freezes or
// is cut off then loses the lock in seconds, where TCP would take hours.
const limitIdleTime = `set_config('idle_in_transaction_session_timeout', '5s', true)`

// lock makes transactions that name the same key run one after another.
func (t *txn) lock(key string) {
	if t.dialect.postgres {
		t.exec(`SELECT `+limitIdleTime+`, pg_advisory_xact_lock(hashtextextended($1, 0))`, key)
	}
}

// exec runs a statement and returns the number of rows that it changed. A failure is kept in t.err.
func (t *txn) exec(query string, args ...any) (changed int64) {
	switch stmt := t.prepared.find(query); {
	case t.err != nil:
	case stmt != nil:
		changed, t.err = rowsChanged(t.tx.StmtContext(t.ctx, stmt).ExecContext(t.ctx, args...))
	default:
		changed, t.err = rowsChanged(t.tx.ExecContext(t.ctx, t.dialect.bind(query), args...))
	}
	return changed
}

func (t *txn) each(query string, args []any, visit func(scanner) error) error {
	var rows *sql.Rows
	switch stmt := t.prepared.find(query); {
	case t.err != nil:
		return t.err
	case stmt != nil:
		rows, t.err = t.tx.StmtContext(t.ctx, stmt).QueryContext(t.ctx, args...)
	default:
		rows, t.err = t.tx.QueryContext(t.ctx, t.dialect.bind(query), args...)
	}
	t.err = visitRows(rows, t.err, visit)
	return t.err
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

// bind rewrites $1 as ?1 for SQLite.
func (d dialect) bind(query string) string {
	if d.postgres {
		return query
	}
	return strings.ReplaceAll(query, "$", "?")
}

func rowsChanged(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, classify(err)
	}
	return result.RowsAffected()
}

// changedRow turns a statement that changed nothing into ErrNoSuchRow.
func changedRow(changed int64, err error) error {
	if err == nil && changed == 0 {
		return ErrNoSuchRow
	}
	return err
}

func visitRows(rows *sql.Rows, err error, visit func(scanner) error) error {
	if err != nil {
		return classify(err)
	}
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

// micros gives t as it is stored; the zero time is 0.
func micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

// intoTime scans what micros gave into a time.
type intoTime struct{ t *time.Time }

func (into intoTime) Scan(stored any) error {
	var n sql.NullInt64
	err := n.Scan(stored)
	if n.Int64 != 0 {
		*into.t = time.UnixMicro(n.Int64)
	}
	return err
}
