package annotations

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// How many bytes are read, so that the cost of a tool is bounded. A description
// says what the tool does first; examples and advice follow.
const (
	maxName  = 256
	maxProse = 400
	// What the result holds may be said last.
	maxDescription = 8192
)

// maxLabel is how many words may come before a description's verb.
const maxLabel = 6

// evidence is a tool's definition, split into words.
type evidence struct {
	hints   hints
	name    lexicon.Words
	prose   lexicon.Words // the description, or failing that the title
	summary lexicon.Words // the first sentence of prose, from its verb on
	opener  lexicon.Word  // the verb of summary; zero if it has none
	params  lexicon.Param
	// choice is the riskiest verb that an argument such as "action" can select.
	choice      lexicon.Word
	description string
	// overlong says that part of the name went unread.
	overlong bool
	scratch  lexicon.Words
}

// evidencePool saves growing the word lists anew for each of thousands of tools.
var evidencePool = sync.Pool{New: func() any { return new(evidence) }}

func gather(t Tool) *evidence {
	text := cmp.Or(t.Description, t.Title)
	e := evidencePool.Get().(*evidence)
	*e = evidence{
		hints:       t.hints,
		name:        trimPadding(lexicon.AppendName(e.name[:0], clip(t.Name, maxName))),
		prose:       lexicon.AppendText(e.prose[:0], clip(text, maxProse), lexicon.Prose),
		description: clip(text, maxDescription),
		overlong:    len(t.Name) > maxName,
		scratch:     e.scratch,
	}
	e.readGerund()
	e.findSummary()
	e.readSchema(t.InputSchema)
	return e
}

func clip(s string, n int) string { return s[:min(len(s), n)] }

func trimPadding(name lexicon.Words) lexicon.Words {
	for len(name) > 1 && name.Last().Is(lexicon.Padding) {
		name = name[:len(name)-1]
	}
	return name
}

// readGerund finds the verb of "A tool for listing".
func (e *evidence) readGerund() {
	for i := 2; i < min(len(e.prose), maxLabel); i++ {
		if e.prose[i-2].In(lexicon.Tool) && e.prose[i-1].In(lexicon.Purpose) {
			e.prose[i] = e.prose[i].AsGerund()
		}
	}
}

// findSummary passes over a label ("Purpose:", "A fast tool") and lead-in ("Use this to").
func (e *evidence) findSummary() {
	e.summary = sentence(skipFiller(e.prose))
	for i := 1; !startsWithVerb(e.summary) && i < min(len(e.prose), maxLabel); i++ {
		if rest := sentence(skipFiller(e.prose[i:])); e.endsLabel(i) && startsWithVerb(rest) {
			e.summary = rest
		}
	}
	if startsWithVerb(e.summary) && !e.returnsGoods() {
		e.opener = e.summary[0]
	}
}

// endsLabel reports whether the words before prose[i] may only introduce the tool.
func (e *evidence) endsLabel(i int) bool {
	before, w := e.prose[i-1], e.prose[i]
	if w.Break == lexicon.Sentence && (isReturn(w) || w.In(lexicon.Waiting)) {
		return false // any tool returns something: "Resume it. Returns at once."
	}
	ownName := i == 1 && strings.Contains(before.Text, "_")
	adverb := i == 1 && before.IsAdverb() && (onlyVerb(w) || w.Is(lexicon.Alters))
	return w.Break >= lexicon.Label || before.In(lexicon.Tool) && w.Is(lexicon.Filler) || ownName || adverb
}

// returnsGoods tells "return_order: Return an order" from "Return the sum".
func (e *evidence) returnsGoods() bool {
	return slices.ContainsFunc(e.name, isReturn) && isReturn(e.summary[0])
}

func isReturn(w lexicon.Word) bool { return lexicon.Returning.Match(w.Text, strings.HasPrefix) }

func startsWithVerb(ws lexicon.Words) bool { return ws.At(0).Action != lexicon.None }

func skipFiller(ws lexicon.Words) lexicon.Words {
	for ws.At(0).Is(lexicon.Filler) {
		ws = ws[1:]
	}
	return ws
}

// sentence returns the first sentence of ws.
func sentence(ws lexicon.Words) lexicon.Words {
	for i := 1; i < len(ws); i++ {
		if ws[i].Break == lexicon.Sentence {
			return ws[:i]
		}
	}
	return ws
}

// mentions reports whether the name or the summary has one of the subjects.
func (e *evidence) mentions(t lexicon.Trait) bool { return e.name.Has(t) || e.summary.Has(t) }
