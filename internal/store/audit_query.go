package store

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

const (
	defaultPage = 50
	// MaxPage is the most records that one Query returns.
	MaxPage = 1000
)

// Filter picks records. Text must match exactly, and a zero field matches all.
type Filter struct {
	// Since is inclusive and Until exclusive.
	Since, Until time.Time

	Principal, Server, Tool         string
	Class, Level, Decision, Outcome string
	Session                         string
	Handling                        Handling
	// Search is any part of a record's arguments, tool, rule, reason, approver or error, in any case.
	Search string
	// AnsweredBy picks other principals' calls that this person said yes or no to.
	AnsweredBy string

	// After and Before are exclusive bounds on the ID. For the next page, set Before to the last ID of this one.
	After, Before int64
	// Limit is the size of a page: 50 if zero, and MaxPage at most.
	Limit int
}

// Query returns a page of records, the last written first.
func (s *Store) Query(ctx context.Context, f Filter) (page []Entry, err error) {
	limit := min(cmp.Or(max(f.Limit, 0), defaultPage), MaxPage)
	if f.searches() {
		return s.searchPage(ctx, f, limit)
	}
	err = s.snapshot(ctx, func(tx *txn) error {
		low, high, err := f.bounds(tx)
		if err != nil {
			return err
		}
		// Most filters fill their page from the latest entries, without the index.
		floor := low
		if f.kindConditions().text != "" {
			floor = max(low, high-4*int64(limit))
		}
		where := f.conditions()
		where.add("a.seq >= $", floor)
		where.add("a.seq <= $", high)
		page, err = where.read(tx, limit)
		for err == nil && len(page) < limit && floor > low {
			var more []Entry
			more, floor, err = f.readIndexed(tx, low, floor-1, limit-len(page))
			page = append(page, more...)
		}
		return err
	})
	return page, err
}

// searches reports whether f asks for more than audit_kinds and the time say.
func (f Filter) searches() bool {
	return f.Search != "" || f.Session != "" || f.AnsweredBy != "" || f.Handling != ""
}

// bounds gives the range of seq, both ends included, outside which nothing matches.
func (f Filter) bounds(tx *txn) (low, high int64, err error) {
	chain, err := readChain(tx, "")
	if err != nil {
		return 0, 0, err
	}
	low, high = max(chain.pruned.ID, f.After)+1, min(chain.head.ID, cmp.Or(f.Before, math.MaxInt64)-1)
	var seq int64
	if !f.Since.IsZero() {
		err = queryRow(tx, `SELECT coalesce((SELECT seq FROM audit_starts WHERE time >= $1 ORDER BY time LIMIT 1), $2)`,
			micros(f.Since), high+1).Scan(&seq)
		low = max(low, seq)
	}
	if err == nil && !f.Until.IsZero() {
		err = queryRow(tx, `SELECT coalesce((SELECT seq FROM audit_ends WHERE time < $1 ORDER BY time DESC LIMIT 1), 0)`,
			micros(f.Until)).Scan(&seq)
		high = min(high, seq)
	}
	return low, high, err
}

// readIndexed reads some of the latest matches between low and high, and says how far down it has looked.
func (f Filter) readIndexed(tx *txn, low, high int64, limit int) (found []Entry, floor int64, err error) {
	wanted := max(limit, defaultPage)
	marks, err := f.latestMarks(tx, low/blockSize, high/blockSize, wanted)
	if err != nil {
		return nil, 0, err
	}
	floor = low
	if len(marks) == wanted {
		// Further marks of the last block may have been left out, so all of it is a candidate.
		last := &marks[len(marks)-1]
		last.mask, floor = math.MaxInt64, max(low, last.block*blockSize)
	}
	var candidates []int64
	for i, mark := range marks {
		if i+1 < len(marks) && marks[i+1].block == mark.block {
			marks[i+1].mask |= mark.mask
			continue
		}
		first := mark.block * blockSize
		for seq := min(high, first+blockSize-1); seq >= max(low, first); seq-- {
			if mark.mask>>(seq-first)&1 != 0 {
				candidates = append(candidates, seq)
			}
		}
		if len(candidates) >= wanted {
			floor = first
			break
		}
	}
	found, err = f.readAmong(tx, candidates, limit)
	return found, floor, err
}

type blockMark struct{ block, mask int64 }

func (f Filter) latestMarks(tx *txn, low, high int64, limit int) ([]blockMark, error) {
	// SQLite stops reading a kind once it cannot make the limit. Postgres must be told to.
	query := `SELECT block, mask FROM audit_blocks WHERE kind IN (SELECT id FROM audit_kinds k WHERE id > 0 %[1]s)
		AND block BETWEEN $%[2]d AND $%[3]d ORDER BY block DESC LIMIT %[4]d`
	if tx.dialect.postgres {
		query = `SELECT block, mask FROM audit_kinds k, LATERAL (
				SELECT block, mask FROM audit_blocks WHERE kind = k.id AND block BETWEEN $%[2]d AND $%[3]d ORDER BY block DESC LIMIT %[4]d
			) b WHERE id > 0 %[1]s ORDER BY block DESC LIMIT %[4]d`
	}
	where := f.kindConditions()
	return collect(tx, func(row scanner) (mark blockMark, err error) {
		err = row.Scan(&mark.block, &mark.mask)
		return mark, err
	}, fmt.Sprintf(query, where.text, len(where.args)+1, len(where.args)+2, limit), append(where.args, low, high)...)
}

func (f Filter) readAmong(tx *txn, seqs []int64, limit int) ([]Entry, error) {
	if len(seqs) == 0 {
		return nil, nil
	}
	where := f.conditions()
	if tx.dialect.postgres {
		where.add("a.seq = ANY ($)", seqs)
	} else {
		where.add("a.seq IN (SELECT value FROM json_each($))", strings.ReplaceAll(fmt.Sprint(seqs), " ", ","))
	}
	return where.read(tx, limit)
}

// conditions are SQL that starts with AND, and its arguments.
type conditions struct {
	text string
	args []any
}

// add takes a condition with one bare $.
func (c *conditions) add(condition string, value any) {
	c.args = append(c.args, value)
	c.text += " AND " + strings.Replace(condition, "$", "$"+strconv.Itoa(len(c.args)), 1)
}

func (f Filter) kindConditions() conditions {
	var c conditions
	for _, field := range [...]struct{ column, value string }{
		{"principal", f.Principal}, {"server", f.Server}, {"tool", f.Tool}, {"class", f.Class},
		{"level", f.Level}, {"decision", f.Decision}, {"outcome", f.Outcome},
	} {
		if field.value != "" {
			c.add("k."+field.column+" = $", clip(field.value))
		}
	}
	if f.AnsweredBy != "" {
		c.add("k.principal <> $", clip(f.AnsweredBy))
		c.text += notAllowed
	}
	c.text += kindsHandled[f.Handling]
	return c
}

func (f Filter) conditions() conditions {
	c := f.kindConditions()
	if f.Session != "" {
		c.add("d.session = $", clip(f.Session))
	}
	if !f.Since.IsZero() {
		c.add("a.time >= $", micros(f.Since))
	}
	if !f.Until.IsZero() {
		c.add("a.time < $", micros(f.Until))
	}
	return c
}

func (c *conditions) read(tx *txn, limit int) ([]Entry, error) {
	entries, err := collect(tx, scanEntry, selectEntries+" AND a.kind > 0"+c.text+" ORDER BY a.seq DESC LIMIT "+strconv.Itoa(limit), c.args...)
	if err != nil {
		return nil, err
	}
	return entries, addOrigins(tx, entries)
}

func scanEntry(row scanner) (Entry, error) {
	e, err := scanStored(row)
	k, d := e.kind, e.details
	return Entry{ID: e.seq, CutFrom: e.cutFrom, Open: e.link == linkOpen, Handling: handlingOf(k.decision, k.outcome, d.approver, e.link), Record: Record{
		Time:      time.UnixMicro(e.time),
		Principal: k.principal, Server: k.server, Tool: k.tool, Class: k.class, Level: k.level, Decision: k.decision, Outcome: k.outcome,
		Session: d.session, Rule: d.rule, Reason: d.reason, Approver: d.approver, Facts: []byte(d.facts),
		Arguments: e.arguments, Error: e.failure,
		Duration: time.Duration(e.duration) * time.Microsecond,
	}}, err
}
