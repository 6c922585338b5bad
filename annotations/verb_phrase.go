package annotations

import (
	"slices"

	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// verbPhrase is one thing that a tool says it does.
type verbPhrase struct {
	verb lexicon.Word
	// object holds the words that say what the verb acts on.
	object lexicon.Words
	source string
}

// The parts of a definition, as a reason names them.
const inName, inDescription, inSchema, inSeveral = "name", "description", "schema", "definition"

// head returns the noun that the object is about: "role" in "user role to group".
func (vp verbPhrase) head() lexicon.Word {
	phrase := vp.object.Before(lexicon.Preposition | lexicon.Relative)
	for _, w := range slices.Backward(phrase) {
		if w.Text != vp.verb.Text && !w.In(lexicon.ID) {
			return w
		}
	}
	return lexicon.Word{}
}

// implies gives a class, and as the reason the verb and what follows from it.
func (vp verbPhrase) implies(c Class, consequence string) finding {
	return vp.impliesWith(vp.verb, c, consequence)
}

// impliesWith is like implies where a noun decided too.
func (vp verbPhrase) impliesWith(noun lexicon.Word, c Class, consequence string) finding {
	words := vp.verb.Text
	if noun.Text != words {
		words += `" and "` + noun.Text
	}
	return finding{class: c, reason: "Its " + vp.source + ` says "` + words + `", so it ` + consequence + "."}
}

// impliesAbout is like impliesWith where the noun is a subject of the name or the summary.
func (e *evidence) impliesAbout(vp verbPhrase, subject lexicon.Trait, c Class, consequence string) finding {
	noun, ok := e.name.Find(subject)
	source := inName
	if !ok {
		noun, ok = e.summary.Find(subject)
		source = inDescription
	}
	if !ok {
		return vp.implies(c, consequence)
	}
	if source != vp.source {
		vp.source = inSeveral
	}
	return vp.impliesWith(noun, c, consequence)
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
	if first < 0 || onlyVerb(e.name[first]) && !e.isProductName() {
		return first
	}
	agrees := func(w lexicon.Word) bool { return canBeVerb(w) && e.openerAgrees(w) }
	if i := slices.IndexFunc(e.name, agrees); i >= 0 {
		return i
	}
	reads := e.name[first].Action.OnlyReads()
	if i := slices.IndexFunc(e.name, onlyVerb); i >= 0 && (first > 0 || reads || e.name[i].Action.HasEffects()) {
		return i
	}
	if !reads && e.isNoun(first) {
		return -1
	}
	return first
}

// isProductName finds a prefix that happens to be a verb, as in "connect_list_queues".
// The hint, the description and the next verb must all say that the tool reads.
func (e *evidence) isProductName() bool {
	return len(e.name) > 2 && e.name[0].Action.HasEffects() && e.name[0].Action < lexicon.Publish && e.name[1].Action == lexicon.Read &&
		e.hints.readOnly == hintTrue && e.opener.Action.OnlyReads()
}

func (e *evidence) openerAgrees(w lexicon.Word) bool {
	return w.Action == e.opener.Action || w.Action.OnlyReads() && e.opener.Action.OnlyReads()
}

// isNoun reports whether a word that could be an acting verb is a noun here, as
// "deploy" is in "deploy_status: Get the state of a deploy".
func (e *evidence) isNoun(i int) bool {
	if e.opener.Action.HasEffects() && e.opener.Action != lexicon.Run && !e.opener.Is(lexicon.Loose) {
		return false
	}
	if e.readsDataType(e.name[i]) {
		return true
	}
	last := e.name.Last()
	reports := last.Is(lexicon.Report) || last.Is(lexicon.Inflected) && last.Action.OnlyReads()
	if e.hints.readOnly == hintTrue {
		return e.opener.Action.OnlyReads() || reports && i < len(e.name)-1
	}
	inCompound := i > 0 && i < len(e.name)-1 && e.name[i].Action <= lexicon.Change && !isReturn(e.opener) // "app_store_reviews"
	return e.opener.Action.OnlyReads() && (reports || inCompound || e.name[i].Is(lexicon.Report))
}

// readsDataType finds "set_members: Get the members of a set" and "type: Returns the type of a key".
func (e *evidence) readsDataType(w lexicon.Word) bool {
	at := slices.IndexFunc(e.summary, func(s lexicon.Word) bool { return s.Text == w.Text })
	return w.In(lexicon.DataType) && e.opener.Action.OnlyReads() && (len(e.name) == 1 || !isReturn(e.opener)) &&
		at > 1 && e.summary[at-2:at].Has(lexicon.Article) && (at == len(e.summary)-1 || e.summary[at+1].Is(lexicon.Preposition))
}

// isSecondVerb tells "get_or_create" and "find_replace" from "show_create_table".
func (e *evidence) isSecondVerb(i, main int) bool {
	w, saysReads := e.name[i], e.opener.Action.OnlyReads() || e.hints.readOnly == hintTrue
	if e.name.At(i-1).Is(lexicon.Conjunction) || e.name.At(i+1).Is(lexicon.Conjunction) && i < main {
		return onlyVerb(w) || i <= main+2 || !saysReads || i == len(e.name)-1 && !w.Is(lexicon.Report)
	}
	if e.name[main].Action.OnlyReads() {
		return !saysReads && !e.name.At(i-1).In(lexicon.By) && (onlyVerb(w) && !w.Is(lexicon.Inflected) || e.opener.Action == w.Action)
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
