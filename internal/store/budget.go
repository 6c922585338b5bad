package store

import (
	"context"
	"crypto/rand"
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
		used, now, err := currentUse(tx, charge.key)
		if err != nil {
			return err
		}
		unsettled, err := b.Meter.read(tx, charge.key, now)
		if err != nil {
			return err
		}
		if used += unsettled; max(amount, 1) > b.Limit-used {
			spent = &SpentError{Used: used, Limit: b.Limit}
			if b.Session == "" {
				err = queryRow(tx, `SELECT coalesce(min(expires), 0) FROM budget_charges WHERE name = $1 AND amount > 0`, charge.key).Scan(intoTime{&spent.Frees})
			}
			return err
		}
		if b.Meter != 0 {
			charge.lease = rand.Text()
			tx.exec(`INSERT INTO leases VALUES ($1, $2, $3, $4)`, charge.key, charge.lease, now, now+b.Lease.Microseconds())
		}
		charge.expires = b.expiry(now)
		addCharge(tx, charge)
		return nil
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
	if b.Session != "" {
		return math.MaxInt64
	}
	return now + b.Window.Microseconds()
}

// Settle replaces a charge with what was really used, even past the limit. 0 refunds it. Settle a charge once at most.
func (s *Store) Settle(ctx context.Context, charge Charge, used int64) error {
	charge.amount = max(used, 0) - charge.amount
	return s.transact(ctx, func(tx *txn) error {
		_, now, err := currentUse(tx, charge.key)
		if charge.lease != "" {
			tx.exec(`DELETE FROM leases WHERE name = $1 AND id = $2`, charge.key, charge.lease)
		}
		if charge.expires > now {
			addCharge(tx, charge)
		}
		return err
	})
}

// currentUse locks a budget and drops its expired charges.
func currentUse(tx *txn, key string) (used, now int64, err error) {
	tx.lock("budget " + key)
	now = time.Now().UnixMicro()
	var expired int64
	err = queryRow(tx, `SELECT coalesce((SELECT used FROM budgets WHERE name = $1), 0), count(*)
		FROM budget_charges WHERE name = $1 AND expires <= $2`, key, now).Scan(&used, &expired)
	if err != nil || expired == 0 {
		return used, now, err
	}
	err = queryRow(tx, `UPDATE budgets SET used = used - (SELECT sum(amount) FROM budget_charges WHERE name = $1 AND expires <= $2)
		WHERE name = $1 RETURNING used`, key, now).Scan(&used)
	tx.exec(`DELETE FROM budget_charges WHERE name = $1 AND expires <= $2`, key, now)
	return used, now, err
}

func addCharge(tx *txn, c Charge) {
	if c.amount == 0 {
		return
	}
	tx.exec(`INSERT INTO budget_charges VALUES ($1, $2, $3)
		ON CONFLICT (name, expires) DO UPDATE SET amount = budget_charges.amount + excluded.amount`, c.key, c.expires, c.amount)
	tx.exec(`INSERT INTO budgets VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET used = budgets.used + excluded.used`, c.key, c.amount)
}
