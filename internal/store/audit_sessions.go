package store

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/gate"
)

// Origin says where a session's calls come from. Either field may be unknown.
type Origin struct{ Client, Folder string }

// SessionSummary is what the records of one session add up to.
type SessionSummary struct {
	ID string
	Origin
	// Started is the time of its first call, even if that has been pruned.
	Started time.Time
	// Asked counts the calls that were put to a person, and Denied those that the gate refused by itself.
	Calls, Asked, Denied int64
}

// Sessions returns the latest sessions whose ids start with prefix, the last started first. A limit of 0 means all.
func (s *Store) Sessions(ctx context.Context, prefix string, limit int) ([]SessionSummary, error) {
	return collect(s.reader(withoutTimeout(ctx)), func(row scanner) (r SessionSummary, err error) {
		err = row.Scan(&r.ID, &r.Client, &r.Folder, intoTime{&r.Started}, &r.Calls, &r.Asked, &r.Denied)
		return r, err
	}, `SELECT id, client, folder, started, calls, asked, denied FROM audit_sessions
		WHERE calls + asked + denied > 0 AND substr(id, 1, length(CAST($1 AS TEXT))) = $1 ORDER BY started DESC, id LIMIT $2`,
		clip(prefix), cmp.Or(int64(limit), math.MaxInt64))
}

// addOrigins says where each entry's session came from.
func addOrigins(tx *txn, entries []Entry) error {
	for chunk := range slices.Chunk(entries, 100) {
		var sessions []any
		for _, e := range chunk {
			if !slices.Contains(sessions, any(e.Session)) {
				sessions = append(sessions, e.Session)
			}
		}
		found := map[string]SessionSummary{}
		err := tx.each(`SELECT id, client, folder, started FROM audit_sessions WHERE id IN (`+placeholders(0, len(sessions))+`)`, sessions, func(row scanner) error {
			var r SessionSummary
			err := row.Scan(&r.ID, &r.Client, &r.Folder, intoTime{&r.Started})
			found[r.ID] = r
			return err
		})
		if err != nil {
			return err
		}
		for i, e := range chunk {
			chunk[i].From, chunk[i].SessionStarted = found[e.Session].Origin, found[e.Session].Started
		}
	}
	return nil
}

// Entries returns those of the records with these IDs that exist, the last written first.
func (s *Store) Entries(ctx context.Context, ids ...int64) (found []Entry, err error) {
	err = s.snapshot(ctx, func(tx *txn) error {
		found, err = Filter{}.readAmong(tx, ids, len(ids))
		return err
	})
	return found, err
}

// sessionCounts is what a batch adds to a row of audit_sessions.
type sessionCounts struct {
	origin                        *Origin
	started, calls, asked, denied int64
}

func (s *summary) countSession(k *callKind, session string, at int64, handling Handling, origin *Origin, sign int64) {
	if session == "" {
		return
	}
	counts := s.sessions[session]
	if counts == nil {
		counts = &sessionCounts{origin: &Origin{}, started: at}
		s.sessions[session] = counts
	}
	counts.origin, counts.started = cmp.Or(origin, counts.origin), min(counts.started, at)
	if k.tool != gate.ConnectionTool || k.server == "" { // a connection may be asked about or denied, but is no call
		counts.calls += sign
	}
	if handling == Asked {
		counts.asked += sign
	}
	if slices.Contains(deniedOutcomes, gate.Status(k.outcome)) {
		counts.denied += sign
	}
}

func (s *summary) writeSessions(tx *txn) {
	sessions := inserter{tx: tx, table: "audit_sessions", columns: 7, onConflict: `ON CONFLICT (id) DO UPDATE SET
		client = coalesce(nullif(excluded.client, ''), audit_sessions.client),
		folder = coalesce(nullif(excluded.folder, ''), audit_sessions.folder),
		started = CASE WHEN excluded.started < audit_sessions.started THEN excluded.started ELSE audit_sessions.started END,
		calls = audit_sessions.calls + excluded.calls,
		asked = audit_sessions.asked + excluded.asked,
		denied = audit_sessions.denied + excluded.denied`}
	for id, c := range s.sessions {
		if c.calls != 0 || c.asked != 0 || c.denied != 0 { // most outcomes change nothing
			sessions.add(clip(id), clip(c.origin.Client), clip(c.origin.Folder), c.started, c.calls, c.asked, c.denied)
		}
	}
	sessions.flush()
}
