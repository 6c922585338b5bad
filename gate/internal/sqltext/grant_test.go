package sqltext

import (
	"slices"
	"strings"
	"testing"
)

func TestGrantNamesStatementAndTable(t *testing.T) {
	for sql, want := range map[string]string{
		"CREATE TEMP TABLE t AS SELECT * FROM customers":                       "CREATE TEMP TABLE t",
		"create table if not exists t (a int references u on delete set null)": "CREATE TABLE t",
		"CREATE UNIQUE INDEX i ON t (a)":                                       "CREATE INDEX ON t",
		"delete /* a */ from Shop.Customers c where id = 1":                    "DELETE FROM shop.customers",
		"DELETE FROM t": "DELETE FROM t",
		`UPDATE "User" SET a = (SELECT 1 FROM u) WHERE id = 1`:                     `UPDATE "User"`,
		"INSERT INTO `t` (a) VALUES ('delete from u')":                             "INSERT INTO t",
		"INSERT INTO [dbo].[t] SELECT * FROM u":                                    "INSERT INTO dbo.t",
		"INSERT INTO t VALUES (1) ON CONFLICT (a) DO UPDATE SET a = 2":             "INSERT INTO t OR UPDATE",
		"INSERT OR REPLACE INTO t VALUES (1)":                                      "INSERT OR REPLACE INTO t",
		"ALTER TABLE t ADD a numeric(3, 2), ALTER b DROP NOT NULL":                 "ALTER TABLE t ADD ALTER",
		"BEGIN; INSERT INTO a VALUES (1); SELECT 1; DELETE FROM b WHERE x; COMMIT": "BEGIN; COMMIT; DELETE FROM b; INSERT INTO a",

		"SELECT 1":                                            "",
		"CALL p()":                                            "",
		"SET search_path = other":                             "",
		"DROP TABLE a, b":                                     "",
		"TRUNCATE a CASCADE":                                  "",
		"INSERT INTO t VALUES (mine())":                       "",
		"INSERT INTO t@far VALUES (1)":                        "",
		"SELECT * INTO t FROM u":                              "",
		"UPDATE a, b SET b.x = 1 WHERE a.id":                  "",
		"UPDATE a JOIN b SET x = 1 WHERE id":                  "",
		"UPDATE t SET a = 1 FROM u t WHERE a":                 "",
		"DELETE FROM t USING u AS t WHERE a":                  "",
		"INSERT INTO t VALUES (1) DELETE FROM u WHERE id = 1": "",
		"INSERT INTO t VALUES (1) SET NOCOUNT ON DELETE FROM u WHERE id = 1":     "",
		"INSERT INTO t WITH d AS (DELETE FROM u WHERE a RETURNING *) TABLE d":    "",
		"WITH t AS (SELECT * FROM u) DELETE FROM t WHERE id = 1":                 "",
		"UPDATE t SET a = 1 OUTPUT inserted.a INTO u WHERE id = 1":               "",
		"ALTER TABLE t ADD a int ALTER TABLE u ADD b int":                        "",
		"MERGE INTO t USING u ON t.a = u.a WHEN MATCHED THEN UPDATE SET t.b = 1": "",
	} {
		var grants []string
		for _, s := range Inspect(sql).Statements {
			grants = append(grants, s.Grant)
		}
		if slices.Sort(grants); grants[0] == "" {
			grants = nil
		}
		if got := strings.Join(slices.Compact(grants), "; "); got != want {
			t.Errorf("%q is granted as %q, want %q", sql, got, want)
		}
	}
}
