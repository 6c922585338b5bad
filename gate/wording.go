package gate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
)

// maxQuoted is the most characters of a caller's text that a reason repeats.
const maxQuoted = 48

// quote makes a caller's text short and harmless enough for a sentence.
func quote(text string) string {
	count := 0
	for i := range text {
		if count++; count > maxQuoted {
			return strconv.Quote(text[:i] + "…")
		}
	}
	return strconv.Quote(text)
}

// sentence turns a phrase into a sentence.
func sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	phrase = sentenceCase(phrase)
	if strings.ContainsAny(phrase[len(phrase)-1:], ".!?") {
		return phrase
	}
	return phrase + "."
}

// finding turns an inspector's phrase into a sentence. Unless that opens with an
// article or pronoun it opens with code, which keeps its case.
func finding(phrase string) string {
	switch first, _, _ := strings.Cut(phrase, " "); first {
	case "it", "the", "this", "a", "an", "arithmetic", "shells":
		return sentence(phrase)
	}
	return phrase + "."
}

// quotePath is like quote, but keeps the end, which says the most.
func quotePath(text string) string {
	if runes := []rune(text); len(runes) > maxQuoted {
		text = "…" + string(runes[len(runes)-maxQuoted:])
	}
	return strconv.Quote(text)
}

// label names a file by as much of its path as it takes to know it: from the
// hidden folder that it is in, or else with its own folder.
func (f *file) label() string {
	const deepest = 4
	names := strings.Split(f.Forms[0], "/")
	for i := len(names) - 1; i >= max(0, len(names)-deepest); i-- {
		if strings.HasPrefix(names[i], ".") {
			return quotePath(strings.Join(names[i:], "/"))
		}
	}
	if len(names) > deepest {
		names = names[len(names)-2:]
	}
	return quotePath(strings.Join(names, "/"))
}

func sentenceCase(phrase string) string {
	if first := phrase[0]; 'a' <= first && first <= 'z' {
		return string(first-'a'+'A') + phrase[1:]
	}
	return phrase
}

// reason explains an outcome. It leaves out the class and level, which are
// always shown beside it. A plain allow costs no allocation.
func (o *outcome) reason() string {
	switch {
	case o.rule != nil && o.rule.Reason != "" && o.note == "" && o.contained == "":
		return o.rule.Reason
	case o.decision == Allow && o.rule == nil && o.note == "":
		return o.why
	}
	sentences := []string{o.part.evidence(), o.doubt(), o.ruling(), o.note}
	if o.contained != "" {
		sentences[0] = "The call reaches everything in " + quotePath(o.part.file.text) + ", which contains " + quotePath(o.contained) + "."
	}
	if o.rule != nil {
		sentences = append(sentences, o.rule.Reason)
	}
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

// evidence says why a part has its class, and names the command or argument.
func (p *part) evidence() string {
	predicate, ofIt := strings.CutPrefix(p.why, "It ")
	switch program := p.program(); {
	case program != "" && ofIt:
		return "The command " + quote(program) + " " + predicate
	case program != "" && !strings.HasPrefix(p.why, p.command.Words[0]+" "):
		return "The command " + quote(program) + ": " + p.why
	case p.command == nil && p.argument != "" && ofIt:
		return "The argument " + quote(p.argument) + " " + predicate
	}
	return p.why
}

// doubt says why the evidence was not taken at its word, if it was not.
func (o *outcome) doubt() string {
	switch {
	case o.part.unprovenRead && o.decision.asks() && !o.chosen:
		return "But the server is not trusted, and until it is, even reads ask."
	case o.risk != o.part.risk:
		return o.why
	}
	return ""
}

// ruling names the rule or default that gave the decision, where that is news.
func (o *outcome) ruling() string {
	switch {
	case o.rule != nil:
		return o.rule.title() + " " + o.rule.Decision.deed() + "."
	case o.decision == Deny && o.note == "":
		return "Calls of class " + string(o.class) + " are denied by default."
	}
	return ""
}

// title names a rule at the start of a sentence.
func (r *rule) title() string {
	if r.unnamed {
		return sentenceCase(r.Name)
	}
	return "Rule " + strconv.Quote(r.Name)
}

// deed says what a decision does to a call.
func (d Decision) deed() string {
	switch d {
	case Allow:
		return "allows it"
	case RunInSandbox:
		return "allows it only in a sandbox"
	case RunAsDraftOnly:
		return "allows it only as a draft"
	case RequireStrongerAuth:
		return "asks for a passkey or one-time code"
	case Deny:
		return "denies it"
	}
	return "asks for approval"
}

// flagEffect says what a call does once a flag has given it a class.
func flagEffect(class annotations.Class) string {
	switch class {
	case annotations.Destructive:
		return "can destroy data"
	case annotations.PrivilegedAdmin:
		return "runs as an administrator"
	}
	return "changes something"
}

// next tells the caller what it can do about an outcome.
func (o *outcome) next() string {
	if o.decision == Deny && o.contained != "" {
		return "Leave " + quotePath(o.contained) + " alone. A narrower call, such as a search of the files and folders beside it, is not denied by this rule."
	}
	return o.decision.next()
}

// next tells the caller what it can do about a decision.
func (d Decision) next() string {
	switch d {
	case AskUser, ApprovalRequired:
		return "A person must approve this call before it runs."
	case RunAsDraftOnly:
		return "The call is kept as a draft for a person to release. Do not make it again."
	case RequireStrongerAuth:
		return "A person must approve this call in the mcpgate console, with a passkey or one-time code."
	case Deny:
		return "Do not try this another way. Go on without it, or tell the user, who can change the policy."
	}
	return ""
}
