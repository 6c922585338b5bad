package sqltext

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/ncruces/go-sqlite3"

	"github.com/mcpgate/mcpgate/internal/testing/need"
)

const schema = "CREATE TABLE t (id int PRIMARY KEY, a int, b text); INSERT INTO t VALUES (1, 2, '{}');"

// checkAgainst runs the low cases, and writes wrapped in random quotes and comments, on a read-only
// database. run says whether the text ran and whether it tried to write.
func checkAgainst(t *testing.T, run func(sql string) (ran, wrote bool)) {
	var texts []string
	for _, c := range subject.Cases() {
		if c.Want == "low" {
			texts = append(texts, c.Text)
		}
	}
	pieces := []string{"'", "'", "''", `"`, `\`, "`", "[", "]", "$$", "$a$", "--", "/*", "*/", "#", "\n", "\r", " E'", " ", "1", ",", " AS ", "$a(", ")"}
	random := rand.New(rand.NewPCG(1, 2))
	noise := func() (s string) {
		for range random.IntN(5) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 20000 {
		texts = append(texts, "SELECT "+noise()+"; DELETE FROM t; "+noise())
	}
	// These hide a write, within one statement, from the dialects that would call it a read.
	pieces = []string{"# ", " # 1", "--", "//", "'", `\'`, "`", "`a`", " FROM `t`", " FROM ", "[", "]", "/*", "*/", "\n", "$$", `"`}
	for range 4000 {
		texts = append(texts, "WITH x AS (SELECT 1 "+noise()+") DELETE FROM t --"+noise()+"\n"+noise())
	}
	reads, writes := 0, 0
	for _, sql := range texts {
		ran, wrote := run(sql)
		switch low := subject.IsLow(sql); {
		case low && wrote:
			t.Errorf("%q is low but writes", sql)
		case low && ran:
			reads++
		case wrote:
			writes++
		}
	}
	t.Logf("of %d texts, %d low ones ran and %d others tried to write", len(texts), reads, writes)
	if reads < 20 || writes < 20 {
		t.Error("too few texts ran for the check to mean anything")
	}
}

func TestLowIsReadOnlyInSQLite(t *testing.T) {
	db, err := sqlite3.Open(":memory:")
	must(t, err)
	defer func() { must(t, db.Close()) }()
	must(t, db.Exec(schema+"PRAGMA query_only = on"))
	checkAgainst(t, func(sql string) (bool, bool) {
		err := db.Exec(sql)
		return err == nil, errors.Is(err, sqlite3.READONLY)
	})
}

func TestLowIsReadOnlyInPostgres(t *testing.T) {
	url, ctx := need.Postgres(t), t.Context()
	exec := func(conn *pgx.Conn, sql string) error {
		_, err := conn.PgConn().Exec(ctx, sql).ReadAll()
		return err
	}
	admin, err := pgx.Connect(ctx, url)
	must(t, err)
	config := admin.Config()
	config.Database = fmt.Sprintf("sqltext_%x", rand.Uint64())
	must(t, exec(admin, "CREATE DATABASE "+config.Database))
	defer func() {
		must(t, errors.Join(exec(admin, "DROP DATABASE "+config.Database+" WITH (FORCE)"), admin.Close(ctx)))
	}()
	db, err := pgx.ConnectConfig(ctx, config)
	must(t, err)
	defer func() { must(t, db.Close(ctx)) }()
	must(t, exec(db, schema+"SET default_transaction_read_only = on"))
	checkAgainst(t, func(sql string) (bool, bool) {
		err := exec(db, sql)
		var refusal *pgconn.PgError
		return err == nil, errors.As(err, &refusal) && refusal.Code == "25006" // read_only_sql_transaction
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
