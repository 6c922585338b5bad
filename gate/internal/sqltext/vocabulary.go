package sqltext

import (
	"strings"
	"sync"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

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
	next  *lexicon.Set
}

// vocabulary is the tables in a form that is quick to search.
type vocabulary struct {
	leading, anywhere map[string][]phrase // by first word
	riskyFunctions    map[string]Statement
	changes           []change
}

var words = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{
		leading: phrasesOf(leadingPhrases), anywhere: phrasesOf(anywherePhrases), riskyFunctions: map[string]Statement{},
	}
	for _, c := range changes {
		next := lexicon.NewSet(c.next)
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
