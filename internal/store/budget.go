package store

import (
	"context"
	"fmt"
	"math"
	"time"
)

// Budget limits an amount, of calls or of time in any one unit, for all processes together.
type Budget struct {
	// Key names the count. Put in it all that sets it apart, such as principal, tool and window.
	Key   string
	Limit int64
	// Window is how long an amount counts after it is spent.
	Window time.Duration
	// Fixed starts the count afresh at each multiple of Window since the Unix epoch.
	Fixed bool
	// Session, in place of Window, makes amounts count until that session is swept.
	Session string
	// Meter counts what is not settled yet, for Lease after each Spend or Renew.
	// It and Session need a replicated store.
	Meter Meter
	Lease time.Duration
}

// Charge is an amount that was spent.
type Charge struct {
	key, lease      string
	expires, amount int64
}

// SpentError reports that a budget has too little left.
type SpentError struct {
	Used, Limit int64
	// Frees is when the oldest amount stops counting; zero if there is none.
	Frees time.Time
}

func (e *SpentError) Error() string {
	return fmt.Sprintf("the budget is spent (%d of %d used)", e.Used, e.Limit)
}

// Spend takes amount from b, or takes nothing and returns a *SpentError. Where
// the amount is known only afterwards, spend 0, which needs anything at all to
// be left, and then Settle.
func (s *Store) Spend(ctx context.Context, b Budget, amount int64) (Charge, error) {
	if b.Window < time.Microsecond && b.Session == "" || amount < 0 {
		return Charge{}, fmt.Errorf("cannot spend %d in a window of %s", amount, b.Window)
	}
	charge := Charge{key: b.name(b.Key), amount: amount}
	var spent *SpentError
	err := s.transact(ctx, func(tx *txn) error {
		used, now, err := currentUse(ctx, tx, charge.key)
		if err != nil {
			return err
		}
		unsettled, err := b.Meter.read(ctx, tx, charge.key, now)
		if err != nil {
			return err
		}
		if used += unsettled; max(amount, 1) > b.Limit-used {
			var frees int64
			if b.Session == "" {
				err = tx.queryRow(ctx, `SELECT coalesce(min(expires), 0) FROM budget_charges WHERE name = $1 AND amount > 0`, charge.key).Scan(&frees)
			}
			spent = &SpentError{used, b.Limit, fromMicros(frees)}
			return err
		}
		if b.Meter != 0 {
			if err := charge.openLease(ctx, tx, now, b.Lease); err != nil {
				return err
			}
		}
		charge.expires = b.expiry(now)
		return addCharge(ctx, tx, charge)
	})
	switch {
	case err != nil:
		return Charge{}, err
	case spent != nil:
		return Charge{}, spent
	}
	return charge, nil
}

// name is how a key of b's session, if it has one, is stored.
func (b Budget) name(key string) string {
	if b.Session != "" {
		return b.Session + " " + storable(key)
	}
	return storable(key)
}

// expiry is when an amount that is spent now stops counting.
func (b Budget) expiry(now int64) int64 {
	window := b.Window.Microseconds()
	switch {
	case b.Session != "":
		return math.MaxInt64
	case b.Fixed:
		return now + window - now%window
	}
	return now + window
}

// Settle replaces a charge with what was really used, even past the limit. 0 refunds it. Settle a charge once at most.
func (s *Store) Settle(ctx context.Context, charge Charge, used int64) error {
	charge.amount = max(used, 0) - charge.amount
	return s.transact(ctx, func(tx *txn) error {
		_, now, err := currentUse(ctx, tx, charge.key)
		if err == nil {
			err = charge.closeLease(ctx, tx)
		}
		if err != nil || charge.expires <= now {
			return err
		}
		return addCharge(ctx, tx, charge)
	})
}

// currentUse locks a budget and drops its expired charges.
func currentUse(ctx context.Context, tx *txn, key string) (used, now int64, err error) {
	if err := tx.lock(ctx, "budget "+key); err != nil {
		return 0, 0, err
	}
	now = time.Now().UnixMicro()
	var expired int64
	err = tx.queryRow(ctx, `SELECT coalesce((SELECT used FROM budgets WHERE name = $1), 0), count(*)
		FROM budget_charges WHERE name = $1 AND expires <= $2`, key, now).Scan(&used, &expired)
	if err != nil || expired == 0 {
		return used, now, err
	}
	err = tx.queryRow(ctx, `UPDATE budgets SET used = used - (SELECT sum(amount) FROM budget_charges WHERE name = $1 AND expires <= $2)
		WHERE name = $1 RETURNING used`, key, now).Scan(&used)
	if err == nil {
		_, err = tx.exec(ctx, `DELETE FROM budget_charges WHERE name = $1 AND expires <= $2`, key, now)
	}
	return used, now, err
}

func addCharge(ctx context.Context, tx *txn, c Charge) error {
	if c.amount == 0 {
		return nil
	}
	if _, err := tx.exec(ctx, `INSERT INTO budget_charges VALUES ($1, $2, $3)
		ON CONFLICT (name, expires) DO UPDATE SET amount = budget_charges.amount + excluded.amount`, c.key, c.expires, c.amount); err != nil {
		return err
	}
	_, err := tx.exec(ctx, `INSERT INTO budgets VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET used = budgets.used + excluded.used`, c.key, c.amount)
	return err
}
