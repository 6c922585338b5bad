package sqltext

import (
	"strings"
	"sync"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// effect gives a class to a list of [lexicon.Phrases].
type effect struct {
	class        annotations.Class
	reason, list string
}

type phrase struct {
	words  []string
	class  annotations.Class
	reason string
	next   *lexicon.Set // of a change: the words that may follow its table
}

// vocabulary is the tables in a form that is quick to search.
type vocabulary struct {
	leading, anywhere, changes, functionStarts map[string][]phrase // by first word
	riskyFunctions                             map[string]Statement
}

var words = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{leading: phrasesOf(leadingPhrases), anywhere: phrasesOf(anywherePhrases), changes: map[string][]phrase{}, riskyFunctions: map[string]Statement{}}
	v.functionStarts = phrasesOf([]effect{{list: functionStarts}})
	for _, c := range changes {
		next := lexicon.NewSet(c.next)
		for _, w := range lexicon.Phrases(c.starts) {
			v.changes[w[0]] = append(v.changes[w[0]], phrase{words: w, next: next})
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
		for _, w := range lexicon.Phrases(e.list) {
			reason := strings.ToUpper(strings.Join(w, " ")) + " " + e.reason
			byFirst[w[0]] = append(byFirst[w[0]], phrase{words: w, class: e.class, reason: reason})
		}
	}
	return byFirst
}
