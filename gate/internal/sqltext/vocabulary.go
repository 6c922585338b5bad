package sqltext

import (
	"strings"
	"sync"

	"github.com/mcpgate/mcpgate/annotations"
)

type set map[string]bool

func setOf(list string) set {
	s := set{}
	for w := range strings.FieldsSeq(list) {
		s[w] = true
	}
	return s
}

// effect gives a class to a comma-separated list of phrases. In a phrase, a|b means either word.
type effect struct {
	class        annotations.Class
	reason, list string
}

type phrase struct {
	words  []string
	class  annotations.Class
	reason string
}

// change is the first words of a statement, and the words that may follow its table.
type change struct {
	words []string
	next  set
}

// vocabulary is the tables in a form that is quick to search.
type vocabulary struct {
	leading, anywhere map[string][]phrase // by first word
	riskyFunctions    map[string]Statement
	changes           []change
	alterations       set

	reads, functions, syntax, builtInSchemas, listingPragmas, settingPragmas set
	secretTables, secretColumns, fileTypes, stringRunners, dangling          set
	keyTables, keyColumns, flagColumns, hidesValues                          set
	loginTables, tokenColumns, plainTokens                                   set
	beforeName, afterName, neverNames, beforeTable, beforeColumns            set
	beforeClause, afterClause, afterCondition, constants, everyRow           set
}

var words = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{
		leading: phrasesOf(leadingPhrases), anywhere: phrasesOf(anywherePhrases), riskyFunctions: map[string]Statement{},
		reads: setOf(readWords), functions: setOf(pureFunctions), syntax: setOf(syntaxWords),
		builtInSchemas: setOf(builtInSchemas), listingPragmas: setOf(listingPragmas), settingPragmas: setOf(settingPragmas),
		secretTables: setOf(secretTables), secretColumns: setOf(secretColumns), fileTypes: setOf(fileTypes),
		keyTables: setOf(keyTables), keyColumns: setOf(keyColumns), flagColumns: setOf(flagColumns), hidesValues: setOf(hidesValues),
		loginTables: setOf(loginTables), tokenColumns: setOf(tokenColumns), plainTokens: setOf(plainTokens + " " + flagColumns),
		stringRunners: setOf(stringRunners), dangling: setOf(danglingWords),
		beforeName: setOf(beforeName), afterName: setOf(afterName), neverNames: setOf(neverNames),
		beforeTable: setOf(beforeTable), beforeColumns: setOf(beforeColumns),
		beforeClause: setOf(beforeClause), afterClause: setOf(afterClause), afterCondition: setOf(afterCondition),
		constants: setOf(constantWords), everyRow: setOf(everyRow), alterations: setOf(alterations),
	}
	for _, c := range changes {
		next := setOf(c.next)
		for start := range strings.SplitSeq(c.starts, ",") {
			for _, w := range alternatives(strings.Fields(start)) {
				v.changes = append(v.changes, change{w, next})
			}
		}
	}
	for _, e := range riskyFunctions {
		for name := range strings.FieldsSeq(e.list) {
			v.riskyFunctions[name] = Statement{Class: e.class, Reason: name + "() " + e.reason}
		}
	}
	return v
})

func phrasesOf(effects []effect) map[string][]phrase {
	byFirst := map[string][]phrase{}
	for _, e := range effects {
		for entry := range strings.SplitSeq(e.list, ",") {
			for _, w := range alternatives(strings.Fields(entry)) {
				reason := strings.ToUpper(strings.Join(w, " ")) + " " + e.reason
				byFirst[w[0]] = append(byFirst[w[0]], phrase{w, e.class, reason})
			}
		}
	}
	return byFirst
}

func alternatives(pattern []string) (all [][]string) {
	if len(pattern) == 0 {
		return [][]string{nil}
	}
	for _, rest := range alternatives(pattern[1:]) {
		for first := range strings.SplitSeq(pattern[0], "|") {
			all = append(all, append([]string{first}, rest...))
		}
	}
	return all
}
