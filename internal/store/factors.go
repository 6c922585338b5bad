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
	return readFactors(ctx, s, principal)
}

func readFactors(ctx context.Context, q querier, principal string) ([]Factor, error) {
	scanFactor := func(row scanner) (Factor, error) {
		var (
			f               Factor
			created, locked int64
		)
		err := row.Scan(&f.ID, &created, &f.Credential, &f.LastStep, &f.Failures, &locked)
		f.Created, f.LockedUntil = fromMicros(created), fromMicros(locked)
		return f, err
	}
	return collect(ctx, q, scanFactor,
		`SELECT id, created, credential, last_step, failures, locked_until FROM factors WHERE principal = $1 ORDER BY created, id`, principal)
}

// EditFactors replaces a principal's factors with what edit makes of them. Edits for one principal run one after another.
func (s *Store) EditFactors(ctx context.Context, principal string, edit func([]Factor) ([]Factor, error)) error {
	return s.transact(ctx, func(tx *txn) error {
		if err := tx.lock(ctx, "factors "+principal); err != nil {
			return err
		}
		factors, err := readFactors(ctx, tx, principal)
		if err != nil {
			return err
		}
		if factors, err = edit(factors); err != nil {
			return err
		}
		if _, err := tx.exec(ctx, `DELETE FROM factors WHERE principal = $1`, principal); err != nil {
			return err
		}
		for _, f := range factors {
			_, err := tx.exec(ctx, `INSERT INTO factors (principal, id, created, credential, last_step, failures, locked_until)
				VALUES ($1, $2, $3, $4, $5, $6, $7)`, principal, f.ID, micros(f.Created), f.Credential, f.LastStep, f.Failures, micros(f.LockedUntil))
			if err != nil {
				return err
			}
		}
		return nil
	})
}
