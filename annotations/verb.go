package annotations

import (
	"slices"

	"github.com/mcpgate/mcpgate/annotations/internal/lexicon"
)

// deed is one thing that a tool says it does.
type deed struct {
	verb lexicon.Word
	// object holds the words that say what the verb acts on.
	object lexicon.Words
	source string // "name", "description" or "schema"
}

// head returns the noun that the object is about: "role" in "user role to group".
func (d deed) head() lexicon.Word {
	phrase := d.object.Before(lexicon.Preposition)
	for _, w := range slices.Backward(phrase) {
		if w.Text != d.verb.Text && w.Text != "id" {
			return w
		}
	}
	return lexicon.Word{}
}

// found gives a class, and as the reason the verb and what follows from it.
func (d deed) found(c Class, consequence string) finding {
	return finding{class: c, reason: "Its " + d.source + ` says "` + d.verb.Text + `", so it ` + consequence + "."}
}

// foundOn is like found where a noun decided too.
func (d deed) foundOn(noun lexicon.Word, c Class, consequence string) finding {
	if noun.Text == d.verb.Text {
		return d.found(c, consequence)
	}
	return finding{class: c, reason: "Its " + d.source + ` says "` + d.verb.Text + `" and "` + noun.Text + `", so it ` + consequence + "."}
}

// canBeVerb rules out plurals: in a name, "runs" and "updates" are things.
func canBeVerb(w lexicon.Word) bool {
	return w.Action != lexicon.None && !isReturn(w) && (!w.Is(lexicon.Inflected) || !w.Is(lexicon.AlsoNoun))
}

func onlyVerb(w lexicon.Word) bool { return canBeVerb(w) && !w.Is(lexicon.AlsoNoun) }

func firstVerb(ws lexicon.Words) int { return slices.IndexFunc(ws, canBeVerb) }

// mainVerb returns the index of the name's verb, or -1. Where the first candidate
// may be a noun, as in "release_list", the description or a plain verb decides.
func (e *evidence) mainVerb() int {
	first := firstVerb(e.name)
	if first < 0 || onlyVerb(e.name[first]) {
		return first
	}
	agrees := func(w lexicon.Word) bool { return canBeVerb(w) && e.leadAgrees(w) }
	if agrees(e.name[first]) {
		return first
	}
	if i := slices.IndexFunc(e.name, agrees); i >= 0 {
		return i
	}
	looks := e.name[first].Action.Looks()
	if i := slices.IndexFunc(e.name, onlyVerb); i >= 0 && (first > 0 || looks || e.name[i].Action.Acts()) {
		return i
	}
	if !looks && e.isThing(first) {
		return -1
	}
	return first
}

func (e *evidence) leadAgrees(w lexicon.Word) bool {
	return w.Action == e.lead.Action || w.Action.Looks() && e.lead.Action.Looks()
}

// isThing reports whether a word that could be an acting verb is a noun here, as
// "deploy" is in "deploy_status: Get the state of a deploy".
func (e *evidence) isThing(i int) bool {
	if e.lead.Action.Acts() && e.lead.Action != lexicon.Run && !e.lead.Is(lexicon.Loose) {
		return false
	}
	last := e.name[len(e.name)-1]
	reports := last.Is(lexicon.Report) || last.Is(lexicon.Inflected) && last.Action.Looks()
	if e.hints.ReadOnly == HintTrue {
		return e.lead.Action.Looks() || reports && i < len(e.name)-1
	}
	return e.lead.Action.Looks() && (reports || e.name[i].Is(lexicon.Report))
}

// nameDeeds appends the name's main verb, and any other that it joins to it.
func (e *evidence) nameDeeds(deeds []deed) []deed {
	main := e.mainVerb()
	if main < 0 {
		return deeds
	}
	saysLooks := e.lead.Action.Looks() || e.hints.ReadOnly == HintTrue
	for i, w := range e.name {
		if i == main || canBeVerb(w) && w.Action.Acts() && e.isSecondVerb(i, main, saysLooks) {
			deeds = append(deeds, deed{w, e.objectInName(i), "name"})
		}
	}
	return deeds
}

// isSecondVerb tells "get_or_create" and "find_replace" from "show_create_table".
func (e *evidence) isSecondVerb(i, main int, saysLooks bool) bool {
	w := e.name[i]
	if i > 0 && e.name[i-1].Is(lexicon.Conjunction) || i+1 < len(e.name) && e.name[i+1].Is(lexicon.Conjunction) && i < main {
		return onlyVerb(w) || i <= main+2 || !saysLooks
	}
	if e.name[main].Action.Looks() {
		return !saysLooks && (onlyVerb(w) && !w.Is(lexicon.Inflected) || e.lead.Action == w.Action)
	}
	return onlyVerb(w) && w.Action >= lexicon.Remove ||
		e.name[main].Action == lexicon.Run && i == len(e.name)-1 && w.Action > lexicon.Switch
}

// objectInName returns the words after the verb, or before it if it comes last.
func (e *evidence) objectInName(verb int) lexicon.Words {
	after := e.name[verb+1:]
	if len(after) == 0 || after[0].Is(lexicon.Preposition) && verb > 0 {
		return e.name[:verb]
	}
	return after
}

// proseDeeds appends the effects that the description states: in its first verb,
// in verbs joined to that, and in later sentences such as "Deletes the copy".
func (e *evidence) proseDeeds(deeds []deed) []deed {
	stated := e.summary
	if len(stated) > 0 {
		stated = stated[:1+len(stated[1:].Before(lexicon.Aside))]
	}
	for i := 1; i < len(stated); i++ {
		if stated[i-1].Is(lexicon.Conjunction) || stated[i].Break == lexicon.Comma && i <= 2 {
			if rest := skipFiller(stated[i:]); len(rest) > 0 && e.continuesLead(rest, i) {
				deeds = append(deeds, proseDeed(rest))
			}
		}
		if stated[i].Text == "to" && i+1 < len(stated) && onlyVerb(stated[i+1]) {
			break // a purpose: "list the rows to edit or delete"
		}
	}
	for i, w := range e.prose {
		if i == 0 || w.Break != lexicon.Sentence {
			continue
		}
		if rest := sentence(skipFiller(e.prose[i:])); len(rest) > 1 && e.statesEffect(rest[0]) {
			deeds = append(deeds, proseDeed(rest))
		}
	}
	return deeds
}

// continuesLead reports whether a clause, at that place in the summary, opens with
// a second verb. Far from the first, it may be a noun: "and updates on issues".
func (e *evidence) continuesLead(clause lexicon.Words, at int) bool {
	w := clause[0]
	if at > 2 && w.Is(lexicon.Alters) && w.Is(lexicon.Inflected) && (len(clause) == 1 || clause[1].Is(lexicon.Preposition)) {
		return false
	}
	sameForm := e.lead.Action != lexicon.None && w.Is(lexicon.Inflected) == e.lead.Is(lexicon.Inflected)
	return sameForm && (at <= 2 || !w.Is(lexicon.Proper)) && w.Action > lexicon.Draft && !w.Is(lexicon.Loose) &&
		(onlyVerb(w) || at <= 2 && !w.Is(lexicon.Report) || w.Is(lexicon.Alters) && !w.Is(lexicon.Inflected))
}

// statesEffect judges the verb of a later sentence. The plain form is advice to
// the caller, and small writes are no match for a read-only hint.
func (e *evidence) statesEffect(w lexicon.Word) bool {
	if !w.Is(lexicon.Inflected) || w.Is(lexicon.Loose) {
		return false
	}
	writes := w.Is(lexicon.Alters) || onlyVerb(w) && w.Action == lexicon.Create
	return onlyVerb(w) && w.Action >= lexicon.Publish || writes && e.hints.ReadOnly != HintTrue
}

func proseDeed(clause lexicon.Words) deed {
	const maxObject = 6
	object := clause[1:min(len(clause), 1+maxObject)].Before(lexicon.Aside)
	return deed{clause[0], object, "description"}
}
