package gate

import (
	"strconv"
	"strings"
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
	if first := phrase[0]; 'a' <= first && first <= 'z' {
		phrase = string(first-'a'+'A') + phrase[1:]
	}
	if strings.ContainsAny(phrase[len(phrase)-1:], ".!?") {
		return phrase
	}
	return phrase + "."
}

// reason explains an outcome. A plain allow costs no allocation.
func (o *outcome) reason() string {
	switch {
	case o.rule != nil && o.rule.Reason != "" && o.note == "":
		return o.rule.Reason
	case o.decision == Allow && o.rule == nil && o.note == "":
		return o.why
	}
	text := o.part.subject() + " is " + o.risk.String() + ". " + o.why
	if o.rule != nil {
		text += " Rule " + strconv.Quote(o.rule.Name) + " gives " + string(o.rule.Decision) + "."
	}
	if o.note != "" {
		text += " " + o.note
	}
	if o.rule != nil && o.rule.Reason != "" {
		text += " " + o.rule.Reason
	}
	return text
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
