package store

import (
	"context"
	"time"
)

// leaseGrace keeps an expired lease, so that a call which outlasts an outage can renew it.
const leaseGrace = time.Hour

// Meter says what the charges that are not settled yet add to a budget's use.
// Each such charge has a lease, and adds nothing once that has expired.
type Meter int

// The meters. The zero Meter adds nothing, and takes no lease.
const (
	// Slots adds one for each.
	Slots Meter = iota + 1
	// Elapsed adds their ages, in microseconds.
	Elapsed
)

func (m Meter) read(tx *txn, key string, now int64) (int64, error) {
	if m == 0 {
		return 0, nil
	}
	var slots, elapsed int64
	err := queryRow(tx, `SELECT count(*), coalesce(sum(greatest($2 - began, 0)), 0) FROM leases WHERE name = $1 AND expires > $2`,
		key, now).Scan(&slots, &elapsed)
	if m == Slots {
		return slots, err
	}
	return elapsed, err
}

// Renew makes a charge's lease last from now. It does nothing if the charge has none, or is settled.
func (s *Store) Renew(ctx context.Context, c Charge, lasts time.Duration) error {
	_, err := s.exec(ctx, `UPDATE leases SET expires = $3 WHERE name = $1 AND id = $2`, c.key, c.lease, micros(time.Now().Add(lasts)))
	return err
}
