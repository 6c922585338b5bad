package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const postgresConnections = 16

// transientFailures are the SQLSTATE codes, and classes of them, after which a later try may work.
var transientFailures = []string{
	"08",    // the connection failed
	"25006", // a standby cannot write
	"25P03", // a transaction stood idle for too long
	"40",    // a deadlock or a conflict
	"53",    // resources ran out
	"55P03", // lock_timeout
	"57",    // a shutdown or a cancelled statement
}

// ErrBadURL reports a store URL that cannot be used. It never repeats the URL, which may hold a password.
var ErrBadURL = errors.New("the store's URL is not valid: write it as postgres://user:password@host:5432/database, with special characters percent-encoded, and check the files that it names")

func openPostgres(url string) (*database, error) {
	if !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		return nil, ErrBadURL
	}
	config, verifiedByDefault, err := parseVerified(url)
	// An unescaped @ or / in a password spills part of it into these, which errors repeat.
	if err != nil || strings.Contains(config.Host+config.Database, "@") {
		return nil, ErrBadURL
	}
	if config.ConnectTimeout == 0 { // A silent host must leave time to try the others.
		config.ConnectTimeout = queryTimeout / time.Duration(countHosts(config))
	}
	db := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(overrideDefaults))
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	lock := func(ctx context.Context) (func(), error) { return lockPostgresSchema(ctx, db) }
	explain := func(err error) error {
		if verifiedByDefault {
			err = explainTLS(err)
		}
		return fmt.Errorf("open the store: %w", err)
	}
	return &database{DB: db, lockSchema: lock, explain: explain}, nil
}

func countHosts(config *pgx.ConnConfig) int {
	hosts := map[pgconn.FallbackConfig]bool{{Host: config.Host, Port: config.Port}: true}
	for _, h := range config.Fallbacks {
		hosts[pgconn.FallbackConfig{Host: h.Host, Port: h.Port}] = true
	}
	return len(hosts)
}

// overrideDefaults undoes two settings that a database may have. A transaction must see what was
// committed while it waited for its lock, and a commit must be on disk.
func overrideDefaults(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `SET default_transaction_isolation = 'read committed';
		SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`)
	return err
}

func lockPostgresSchema(ctx context.Context, db *sql.DB) (unlock func(), err error) {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = tx.Rollback() }
	limited, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	if _, err := tx.ExecContext(limited, `SELECT pg_advisory_xact_lock(hashtextextended('mcpgate schema', 0))`); err != nil {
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
		return slices.ContainsFunc(transientFailures, func(code string) bool { return strings.HasPrefix(refusal.Code, code) })
	}
	return errors.Is(err, driver.ErrBadConn) || errors.Is(err, pgconn.ErrConnClosed)
}
