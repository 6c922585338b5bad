package store

import (
	"context"
	"strings"
	"time"
)

// Inherit raises b's count to the highest count of an earlier version of it, as far as the amounts lie
// in b's window. Earlier versions are the budgets whose keys start with prefix and for which windowOf is true.
// They are left as they are, so repeating it counts nothing twice.
func (s *Store) Inherit(ctx context.Context, b Budget, prefix string, windowOf func(key string) (time.Duration, bool)) error {
	own := b.name(b.Key)
	return s.transact(ctx, func(tx *txn) error {
		most, now, err := currentUse(tx, own)
		if err != nil {
			return err
		}
		names, err := column[string](tx, `SELECT name FROM budgets WHERE used > $1 AND substr(name, 1, length($2)) = $2`, most, b.name(prefix))
		if err != nil {
			return err
		}
		for _, name := range names {
			window, ok := windowOf(strings.TrimPrefix(name, b.name("")))
			if !ok {
				continue
			}
			later := (b.Window - window).Microseconds() // how much later an amount expires in b
			used, err := value[int64](tx, `SELECT CAST(coalesce(sum(amount), 0) AS BIGINT) FROM budget_charges WHERE name = $1 AND expires > $2`, name, now-later)
			if err != nil {
				return err
			}
			if used > most {
				most = used
				copyCharges(tx, name, own, now, later)
			}
		}
		return nil
	})
}

// copyCharges replaces the charges of to with those of from that count at now if they expire so much later.
func copyCharges(tx *txn, from, to string, now, later int64) {
	tx.exec(`DELETE FROM budget_charges WHERE name = $1`, to)
	tx.exec(`INSERT INTO budget_charges SELECT CAST($1 AS TEXT), expires + $2, amount FROM budget_charges WHERE name = $3 AND expires > $4`,
		to, later, from, now-later)
	tx.exec(`INSERT INTO budgets VALUES ($1, (SELECT coalesce(sum(amount), 0) FROM budget_charges WHERE name = $1))
		ON CONFLICT (name) DO UPDATE SET used = excluded.used`, to)
}
