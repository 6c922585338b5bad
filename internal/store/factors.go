package store

import (
	"context"
	"time"
)

// Factor is one of a principal's second factors. Credential is opaque here.
type Factor struct {
	ID         string
	Created    time.Time
	Credential []byte
	// LastStep is the time step of the last one-time code accepted.
	LastStep int64
	// Failures counts wrong codes in a row; no code is tried before LockedUntil.
	Failures    int
	LockedUntil time.Time
}

// Factors lists a principal's factors, oldest first.
func (s *Store) Factors(ctx context.Context, principal string) ([]Factor, error) {
	return readFactors(s.reader(ctx), principal)
}

func readFactors(q querier, principal string) ([]Factor, error) {
	return collect(q, func(row scanner) (f Factor, err error) {
		err = row.Scan(&f.ID, intoTime{&f.Created}, &f.Credential, &f.LastStep, &f.Failures, intoTime{&f.LockedUntil})
		return f, err
	}, `SELECT id, created, credential, last_step, failures, locked_until FROM factors WHERE principal = $1 ORDER BY created, id`, principal)
}

// EditFactors replaces a principal's factors with what edit makes of them. Edits for one principal run one after another.
func (s *Store) EditFactors(ctx context.Context, principal string, edit func([]Factor) ([]Factor, error)) error {
	return s.transact(ctx, func(tx *txn) error {
		tx.lock("factors " + principal)
		factors, err := readFactors(tx, principal)
		if err != nil {
			return err
		}
		if factors, err = edit(factors); err != nil {
			return err
		}
		tx.exec(`DELETE FROM factors WHERE principal = $1`, principal)
		for _, f := range factors {
			tx.exec(`INSERT INTO factors (principal, id, created, credential, last_step, failures, locked_until)
				VALUES ($1, $2, $3, $4, $5, $6, $7)`, principal, f.ID, micros(f.Created), f.Credential, f.LastStep, f.Failures, micros(f.LockedUntil))
		}
		return nil
	})
}
