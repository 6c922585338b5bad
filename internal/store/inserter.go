package store

import (
	"strconv"
	"strings"
)

// insertSizes are the numbers of rows that one INSERT may have, so that few statements are ever prepared.
var insertSizes = [...]int{32, 4, 1}

// inserter gathers rows of one table into multi-row INSERTs.
type inserter struct {
	tx         *txn
	table      string
	columns    int
	onConflict string

	values  []any
	queries [len(insertSizes)]string
}

func (in *inserter) add(row ...any) {
	if in.values = append(in.values, row...); len(in.values) >= insertSizes[0]*in.columns {
		in.flush()
	}
}

func (in *inserter) flush() {
	values := in.values
	for i, rows := range insertSizes {
		for n := rows * in.columns; len(values) >= n; values = values[n:] {
			if in.queries[i] == "" {
				in.queries[i] = in.query(rows)
			}
			in.tx.exec(in.queries[i], values[:n]...)
		}
	}
	in.values = in.values[:0]
}

func (in *inserter) query(rows int) string {
	verb := "INSERT OR FAIL" // spares SQLite a journal for undoing half of the statement
	if in.tx.dialect.postgres {
		verb = "INSERT"
	}
	tuples := make([]string, rows)
	for row := range tuples {
		tuples[row] = "(" + placeholders(row*in.columns, in.columns) + ")"
	}
	return verb + " INTO " + in.table + " VALUES " + strings.Join(tuples, ",") + " " + in.onConflict
}

// placeholders lists count of them, to follow so many other arguments.
func placeholders(after, count int) string {
	marks := make([]string, count)
	for i := range marks {
		marks[i] = "$" + strconv.Itoa(after+i+1)
	}
	return strings.Join(marks, ",")
}
