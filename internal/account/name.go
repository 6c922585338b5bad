package account

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// maxName bounds what is read of a name, which a client chooses.
const maxName = 256

// ownName is a listed name without its server's or client's prefix.
func ownName(listed string) string {
	if i := strings.LastIndex(listed, "__"); i >= 0 && i+2 < len(listed) {
		return listed[i+2:]
	}
	return listed[strings.IndexByte(listed, ':')+1:]
}

// toolName is a tool's name as a verb and its object. The verb is empty if the name has none.
type toolName struct {
	verb   string
	action lexicon.Action
	nouns  []string
	all    []string
}

// readName reads a name. That of a tool that only reads has no other verb than one that does.
func readName(name string, onlyReads bool) toolName {
	name = name[:min(len(name), maxName)]
	n := toolName{all: lexicon.Split(name)}
	words := lexicon.AppendName(nil, cmp.Or(renamed[strings.Join(n.all, "")], name))
	isVerb := func(w lexicon.Word) bool {
		return w.Action != lexicon.None && !w.Is(lexicon.Inflected) && (!onlyReads || !w.Action.HasEffects() || readingVerbs.Has(w.Text))
	}
	at := slices.IndexFunc(words, func(w lexicon.Word) bool { return isVerb(w) && !w.Is(lexicon.AlsoNoun) })
	if at < 0 || words[0].Action.OnlyReads() && isVerb(words[0]) {
		at = slices.IndexFunc(words, isVerb)
	}
	if at < 0 {
		return n
	}
	for at >= 2 && words[at-1].In(lexicon.Joining) && isVerb(words[at-2]) { // search_and_replace
		at -= 2
	}
	n.verb, n.action = cmp.Or(plainerVerbs[words[at].Text], words[at].Text), words[at].Action
	after := words[at+1:]
	for ; len(after) > 1 && after[0].In(lexicon.Joining) && isVerb(after[1]); after = after[2:] {
		n.verb, n.action = n.verb+" "+after[0].Text+" "+after[1].Text, max(n.action, after[1].Action)
	}
	if len(after) == 0 || after[0].Is(lexicon.Preposition) && at == 1 { // pods_delete, pods_list_in_namespace
		after = slices.Concat(words[:at], after)
	}
	for _, w := range after {
		if !emptyNouns.Has(w.Text) && len(w.Text) > 1 {
			n.nouns = append(n.nouns, cmp.Or(plainerNouns[w.Text], w.Text))
		}
	}
	if n.verb == "navigate" && len(n.nouns) == 0 {
		n.verb += " to"
	}
	return n
}

func (n toolName) phrase() string { return strings.Join(append([]string{n.verb}, n.nouns...), " ") }

// runs reports whether the name says that it runs what it is given.
func (n toolName) runs() bool {
	return n.action == lexicon.Execute || n.verb == "run" || n.verb == "start" && slices.Contains(n.nouns, "process")
}

// takes reports whether an argument such as "action" holds the verb that the name leaves open.
func (n toolName) takes(action string) bool {
	return action != "" && (n.verb == "" || n.action == lexicon.Manage || slices.Contains(n.all, "editor")) && readName(action, false).verb != ""
}

// on gives an action's verb the tool's subject.
func (n toolName) on(tool toolName) toolName {
	if n.all = append(slices.Clip(tool.all), n.all...); len(n.nouns) == 0 && !slices.Contains(tool.all, "editor") {
		n.nouns = slices.DeleteFunc(slices.Clone(tool.all), func(word string) bool { return word == tool.verb || emptyNouns.Has(word) })
	}
	return n
}

// nounsBesidePath leaves out the nouns that a path or a URL says itself.
func (n toolName) nounsBesidePath() []string {
	return slices.DeleteFunc(slices.Clone(n.nouns), fileNouns.Has)
}

// pastTense inflects a phrase's first word, and a verb that is joined to it.
func pastTense(phrase string) string {
	words := strings.Fields(phrase)
	for i := 0; i < len(words); i += 2 {
		verb, colon := strings.CutSuffix(words[i], ":")
		if words[i] = pastOf(verb); colon {
			words[i] += ":"
		}
		if i+2 >= len(words) || !lexicon.Joining.Has(words[i+1]) {
			break
		}
	}
	return strings.Join(words, " ")
}

func pastOf(verb string) string {
	n := len(verb)
	switch past := irregular[verb]; {
	case past != "":
		return past
	case n < 2 || unchanged.Has(verb):
		return verb
	case verb[n-1] == 'e':
		return verb + "d"
	case verb[n-1] == 'y' && !strings.ContainsAny(verb[n-2:n-1], "aeiou"):
		return verb[:n-1] + "ied"
	case doubled.Has(verb):
		return verb + verb[n-1:] + "ed"
	}
	return verb + "ed"
}
