package store

import (
	"context"
	"slices"
	"time"
)

// historyBatch keeps a statement within both databases' limits on parameters.
const historyBatch = 500

// AddHistory keeps facts, each with its client's name before it, until expires. Only their digests are kept.
func (s *Store) AddHistory(ctx context.Context, facts []string, now, expires time.Time) error {
	return s.transact(ctx, func(tx *txn) error {
		tx.lock("history")
		for _, fact := range facts {
			tx.exec(`INSERT INTO history VALUES ($1, $2) ON CONFLICT (fact) DO UPDATE SET expires = $2`, textDigest(fact), micros(expires))
		}
		tx.exec(`DELETE FROM history WHERE expires <= $1`, micros(now))
		return nil
	})
}

// KnownHistory returns those of facts that are kept for client at now.
func (s *Store) KnownHistory(ctx context.Context, client string, facts []string, now time.Time) (known []string, err error) {
	for batch := range slices.Chunk(facts, historyBatch) {
		digests, byDigest := make([][]byte, len(batch)), map[string]string{}
		for i, fact := range batch {
			digests[i] = textDigest(client + fact)
			byDigest[string(digests[i])] = fact
		}
		args, list := withList([]any{micros(now)}, digests)
		found, err := column[string](s.reader(ctx), `SELECT fact FROM history WHERE expires > $1 AND fact IN (`+list+`)`, args...)
		if err != nil {
			return nil, err
		}
		for _, digest := range found {
			known = append(known, byDigest[digest])
		}
	}
	return known, nil
}
