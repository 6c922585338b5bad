package store

import (
	"context"
	"strings"
	"time"
)

// Inherit raises b's count to that of the fullest of its forerunners, as far as their amounts lie
// in b's window. Those are the budgets whose keys start with prefix and for which windowOf is true.
// They are left as they are, so repeating it counts nothing twice.
func (s *Store) Inherit(ctx context.Context, b Budget, prefix string, windowOf func(key string) (time.Duration, bool)) error {
	own := b.name(b.Key)
	return s.transact(ctx, func(tx *txn) error {
		most, now, err := currentUse(ctx, tx, own)
		if err != nil {
			return err
		}
		names, err := collect(ctx, tx, func(row scanner) (name string, err error) {
			err = row.Scan(&name)
			return name, err
		}, `SELECT name FROM budgets WHERE used > $1 AND substr(name, 1, length($2)) = $2`, most, b.name(prefix))
		if err != nil {
			return err
		}
		for _, name := range names {
			window, ok := windowOf(strings.TrimPrefix(name, b.name("")))
			if !ok {
				continue
			}
			var used int64
			later := (b.Window - window).Microseconds() // how much later an amount expires in b
			err := tx.queryRow(ctx, `SELECT CAST(coalesce(sum(amount), 0) AS BIGINT) FROM budget_charges WHERE name = $1 AND expires > $2`, name, now-later).Scan(&used)
			if err == nil && used > most {
				most, err = used, copyCharges(ctx, tx, name, own, now, later)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// copyCharges replaces the charges of to with those of from that count at now if they expire so much later.
func copyCharges(ctx context.Context, tx *txn, from, to string, now, later int64) error {
	if _, err := tx.exec(ctx, `DELETE FROM budget_charges WHERE name = $1`, to); err != nil {
		return err
	}
	if _, err := tx.exec(ctx, `INSERT INTO budget_charges SELECT CAST($1 AS TEXT), expires + $2, amount FROM budget_charges WHERE name = $3 AND expires > $4`,
		to, later, from, now-later); err != nil {
		return err
	}
	_, err := tx.exec(ctx, `INSERT INTO budgets VALUES ($1, (SELECT coalesce(sum(amount), 0) FROM budget_charges WHERE name = $1))
		ON CONFLICT (name) DO UPDATE SET used = excluded.used`, to)
	return err
}
