package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	postgresConnections = 16
	connectTimeout      = 3 * time.Second
)

// ErrBadURL reports a store URL that cannot be used. It never repeats the URL, which may hold a password.
var ErrBadURL = errors.New("the store's URL is not valid: write it as postgres://user:password@host:5432/database, with special characters percent-encoded, and check the files that it names")

func openPostgres(url string) (*Store, error) {
	if !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		return nil, ErrBadURL
	}
	config, err := pgx.ParseConfig(url)
	// An unescaped @ or / in a password spills part of it into these, which errors repeat.
	if err != nil || strings.Contains(config.Host+config.Database, "@") {
		return nil, ErrBadURL
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	lock := func(ctx context.Context) (func(), error) { return lockPostgresSchema(ctx, db) }
	return &Store{db: db, dialect: dialect{postgres: true, lockSchema: lock}}, nil
}

func lockPostgresSchema(ctx context.Context, db *sql.DB) (unlock func(), err error) {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = tx.Rollback() }
	if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('mcpgate schema', 0))`); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

func postgresFull(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == "53100"
}

func postgresDown(err error) bool {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		// Connection failures, exhausted resources, shutdowns, and a standby that cannot write.
		class := refusal.Code[:min(2, len(refusal.Code))]
		return class == "08" || class == "53" || class == "57" || refusal.Code == "25006"
	}
	return errors.Is(err, driver.ErrBadConn) || errors.Is(err, pgconn.ErrConnClosed)
}
