package annotations

import (
	"slices"

	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// hiddenEffect finds what a tool does besides its main verb.
func (e *evidence) hiddenEffect() finding { return riskier(e.byJoinedVerbs(), e.byLaterSentences()) }

// byJoinedVerbs classes the verbs that the summary joins to its first.
func (e *evidence) byJoinedVerbs() (f finding) {
	stated := e.summary
	if len(stated) > 0 {
		stated = stated[:1+len(stated[1:].Before(lexicon.Aside))]
	}
	for i := 1; i < len(stated); i++ {
		before, clause := stated[i-1], stated[i:]
		listed := clause[0].Break == lexicon.Comma && i <= 2 && before.Action != lexicon.None
		switch {
		case before.Is(lexicon.Conjunction) || listed:
			if rest := skipFiller(clause); len(rest) > 0 && e.isJoinedVerb(rest, i) {
				f = riskier(f, e.classOf(phraseOf(rest)))
			}
		case before.In(lexicon.Infinitive) && e.opener.Action == lexicon.Create && clause[0].Action == lexicon.Pay && clause[0].Is(lexicon.Money):
			f = riskier(f, e.classOf(phraseOf(clause))) // "create an entry to refund an order"
		case before.In(lexicon.Infinitive) && onlyVerb(clause[0]):
			return f // a purpose: "list the rows to edit or delete"
		case clause[0].Break == lexicon.Comma && takesPronoun(clause):
			vp := phraseOf(clause)
			if vp.verb = vp.verb.AsGerund(); vp.verb != clause[0] && vp.verb.Action > lexicon.Draft { // ", marking it as read"
				f = riskier(f, e.classOf(vp))
			}
		}
	}
	return f
}

// byLaterSentences classes the effects that later sentences state, such as "Deletes the copy".
func (e *evidence) byLaterSentences() (f finding) {
	for i, w := range e.prose {
		if i == 0 || w.Break != lexicon.Sentence {
			continue
		}
		whole := skipCondition(sentence(e.prose[i:]))
		if rest := skipFiller(whole); len(rest) > 1 && e.statesEffect(whole[:len(whole)-len(rest)], rest[0]) &&
			!addressesClient(rest) && !opensWithSubject(rest) {
			f = riskier(f, e.classOf(phraseOf(rest)))
		}
	}
	return f
}

// addressesClient is true for "sends an elicitation request", which reaches nobody but the caller.
func addressesClient(clause lexicon.Words) bool {
	object := phraseOf(clause).object.Before(lexicon.Preposition | lexicon.Conjunction)
	return clause[0].Action == lexicon.Send && object.Has(lexicon.Protocol)
}

// opensWithSubject tells "Updates and deletes are slow" from "Updates and deletes the row".
func opensWithSubject(clause lexicon.Words) bool {
	if len(clause) > 3 && clause[1].Is(lexicon.Conjunction) && clause[2].Is(lexicon.Inflected) {
		clause = clause[2:]
	}
	return clause[1].In(lexicon.PluralVerb)
}

// skipCondition passes over "If there is none,".
func skipCondition(sentence lexicon.Words) lexicon.Words {
	if !sentence[0].In(lexicon.Conditional) {
		return sentence
	}
	comma := slices.IndexFunc(sentence, func(w lexicon.Word) bool { return w.Break == lexicon.Comma })
	return sentence[max(comma, 0):]
}

func takesPronoun(clause lexicon.Words) bool { return clause.At(1).Is(lexicon.Pronoun) }

// isJoinedVerb reports whether a clause, at that place in the summary, opens with
// a second verb. Far from the first, it may be a noun: "and updates on issues".
func (e *evidence) isJoinedVerb(clause lexicon.Words, at int) bool {
	w := clause[0]
	if at > 2 && w.Is(lexicon.Alters) && w.Is(lexicon.Inflected) && (len(clause) == 1 || clause[1].Is(lexicon.Preposition)) {
		return false
	}
	if w.Action == lexicon.Run {
		return e.opener.Action != lexicon.None && takesPronoun(clause) // "and run it"
	}
	hasObject := len(clause) > 1 && clause[1].Is(lexicon.Article|lexicon.Pronoun) && clause[1].Break == lexicon.NoBreak
	sameForm := e.opener.Action != lexicon.None && w.Is(lexicon.Inflected) == e.opener.Is(lexicon.Inflected)
	return sameForm && (at <= 2 || !w.Is(lexicon.Proper)) && w.Action > lexicon.Draft && !w.Is(lexicon.Loose) &&
		(onlyVerb(w) || hasObject && e.hints.readOnly != hintTrue || at <= 2 && !w.Is(lexicon.Report) || w.Is(lexicon.Alters) && !w.Is(lexicon.Inflected))
}

// statesEffect judges the verb of a later sentence. The plain form is advice to
// the caller, except after "This will", and small writes are no match for a read-only hint.
func (e *evidence) statesEffect(leadIn lexicon.Words, w lexicon.Word) bool {
	isFuture := leadIn.AnyIn(lexicon.Future) && !leadIn[0].In(lexicon.Caller)
	if !w.Is(lexicon.Inflected) && !isFuture || w.Is(lexicon.Loose) {
		return false
	}
	writes := w.Is(lexicon.Alters) || onlyVerb(w) && w.Action == lexicon.Create
	return onlyVerb(w) && w.Action >= lexicon.Publish || writes && e.hints.readOnly != hintTrue
}

func phraseOf(clause lexicon.Words) verbPhrase {
	const maxObject = 6
	object := clause[1:min(len(clause), 1+maxObject)].Before(lexicon.Aside)
	return verbPhrase{clause[0], object, inDescription}
}
