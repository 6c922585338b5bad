// Package sqltext says what SQL text would do, whichever common database receives it.
package sqltext

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

const (
	maxInput   = 1 << 20
	maxName    = 64
	maxGrants  = 64
	maxNesting = 200 // of parentheses
	maxQuoting = 3   // of SQL inside strings
)

// Report lists the statements of a text.
type Report struct {
	// Understood is false when the text is empty, too large or not SQL as far as we know it.
	// Such text is never low; Statements still holds what was found.
	Understood bool
	// Statements has an entry for each distinct effect that a statement has in some dialect.
	// It is never empty, and is one read_only entry when the whole text is a read.
	Statements []Statement
}

// Statement is the judgement of one statement.
type Statement struct {
	// Class is read_only, write_internal, process_execution (an unknown routine), network_open_world
	// or a critical class.
	Class annotations.Class
	// Reason says why in a few words. It quotes no string literal.
	Reason string
	// Grant is the kind of statement and the table that it changes, such as "DELETE FROM orders".
	// It is empty for a read, and where either is not certain.
	Grant string
}

// Inspect reports on one or more SQL statements, of which any may run though an earlier one has failed, as in psql.
func Inspect(sql string) Report { return inspect(sql, false) }

// InspectBatch is [Inspect] for statements that end at the first failure, so that later ones can rely on what earlier ones declare.
func InspectBatch(sql string) Report { return inspect(sql, true) }

func inspect(sql string, batch bool) Report {
	if len(sql) > maxInput {
		return Report{Statements: []Statement{{Class: annotations.ProcessExecution, Reason: "SQL over 1 MiB is not inspected"}}}
	}
	found := findings{batch: batch}
	var seen []quirk
	lower, present, wellFormed := lexicon.LowerASCII(sql), quirksIn(sql), false
	undivided := !strings.ContainsAny(strings.TrimRight(sql, "; \t\r\n"), `;\`)
	for _, dialect := range dialects {
		// Dialects that differ only in what the text doesn't contain read it alike.
		if dialect &= present; !slices.Contains(seen, dialect) {
			seen = append(seen, dialect)
			wellFormed = found.read(lexer{text: sql, lower: lower, quirks: dialect, undivided: undivided}, 0) || wellFormed
		}
	}
	if !wellFormed {
		found.doubt("the SQL is empty or incomplete")
	}
	if len(found.effects) == 0 {
		found.add(annotations.ReadOnly, "the SQL only reads")
	} else if found.refused != nil {
		for _, effect := range found.refused.effects {
			found.record(effect)
		}
		found.doubted = found.doubted || found.refused.doubted
	}
	return Report{Understood: !found.doubted, Statements: found.effects}
}

// findings gathers effects over all dialects. Reasons come from a fixed set and grants are capped, so the list stays short.
type findings struct {
	effects     []Statement
	doubted     bool
	unknownCall bool
	batch       bool
	// refused holds what queries would do in a dialect that refuses them. It counts unless the text is otherwise a read.
	refused *findings
}

func (f *findings) add(class annotations.Class, reason string) {
	f.record(Statement{Class: class, Reason: reason})
}

func (f *findings) record(effect Statement) {
	if len(f.effects) >= maxGrants && !slices.Contains(f.effects, effect) {
		effect.Grant = ""
	}
	if !slices.Contains(f.effects, effect) {
		f.effects = append(f.effects, effect)
	}
}

func (f *findings) doubt(reason string) {
	f.doubted = true
	f.add(annotations.ProcessExecution, reason)
}

// read judges the text in one dialect and says whether it is well formed there. What comes before a
// syntax error is judged too, as a database may run it before it meets the error.
func (f *findings) read(l lexer, quoting int) bool {
	tokens, wellFormed, count := make([]token, 0, 32), true, 0
	var declared *script
	readOnly := false // in a transaction that this text began
	for l.pos < len(l.text) {
		start := l
		switch tokens = l.statement(tokens[:0]); {
		case len(tokens) == 0:
		case !readOnly && spellsAny(tokens, readOnlyStarts), readOnly && spellsAny(tokens, transactionEnds):
			readOnly = !readOnly
		default:
			count++
			if declared == nil && f.batch && tokens[0].in(scriptStarts) {
				declared = &script{map[string]bool{}, map[string]bool{}}
			}
			s := scan{findings: f, vocabulary: words(), tokens: tokens, source: start, quoting: quoting, script: declared}
			if s.isRefused(&l) {
				f.refused = cmp.Or(f.refused, &findings{})
				s.findings, wellFormed = f.refused, false
			}
			wellFormed = s.judge() && wellFormed
		}
	}
	if l.ranComment && strings.Count(l.lower, "/*!")+strings.Count(l.lower, "/*m!") > 1 {
		f.doubt("MySQL may run some of the comments and not others")
	}
	if readOnly {
		f.add(annotations.WriteInternal, "the SQL leaves a transaction open")
	}
	return wellFormed && count > 0 && !l.unterminated
}

// spellsAny says whether a statement is exactly one of the phrases.
func spellsAny(tokens []token, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(p string) bool {
		return strings.HasPrefix(p, tokens[0].text) && slices.EqualFunc(tokens, strings.Fields(p), token.is)
	})
}
