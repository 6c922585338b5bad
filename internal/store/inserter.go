package store

import (
	"context"
	"strconv"
	"strings"
)

// insertSizes are the numbers of rows that one INSERT may have, so that few statements are ever prepared.
var insertSizes = [...]int{32, 4, 1}

// inserter gathers rows of one table into multi-row INSERTs.
type inserter struct {
	table      string
	columns    int
	onConflict string

	values  []any
	queries [len(insertSizes)]string
}

func (in *inserter) add(ctx context.Context, tx *txn, row ...any) error {
	in.values = append(in.values, row...)
	if len(in.values) < insertSizes[0]*in.columns {
		return nil
	}
	return in.flush(ctx, tx)
}

func (in *inserter) flush(ctx context.Context, tx *txn) error {
	defer in.reset()
	values := in.values
	for i, rows := range insertSizes {
		for n := rows * in.columns; len(values) >= n; values = values[n:] {
			if in.queries[i] == "" {
				in.queries[i] = in.query(tx.dialect, rows)
			}
			if _, err := tx.exec(ctx, in.queries[i], values[:n]...); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in *inserter) reset() {
	clear(in.values)
	in.values = in.values[:0]
}

func (in *inserter) query(d dialect, rows int) string {
	verb := "INSERT OR FAIL" // spares SQLite a journal for undoing half of the statement
	if d.postgres {
		verb = "INSERT"
	}
	tuples := make([]string, rows)
	for row := range tuples {
		marks := make([]string, in.columns)
		for column := range marks {
			marks[column] = "$" + strconv.Itoa(row*in.columns+column+1)
		}
		tuples[row] = "(" + strings.Join(marks, ",") + ")"
	}
	return verb + " INTO " + in.table + " VALUES " + strings.Join(tuples, ",") + " " + in.onConflict
}

func flushAll(ctx context.Context, tx *txn, inserters ...*inserter) error {
	for _, in := range inserters {
		if err := in.flush(ctx, tx); err != nil {
			return err
		}
	}
	return nil
}
