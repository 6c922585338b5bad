package gate

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/gate/internal/inspect"
)

const (
	nextWhenAsking  = "A person must approve this call before it runs."
	nextAfterDenial = "Do not try this another way. Go on without it, or tell the user, who can change the policy."
)

// wording says what each decision does to a call, and what the caller can do next.
var wording = map[Decision]struct{ effect, next string }{
	Allow:               {"allows it", ""},
	RunInSandbox:        {"allows it only in a sandbox", ""},
	AskUser:             {"asks for approval", nextWhenAsking},
	ApprovalRequired:    {"asks for approval", nextWhenAsking},
	RunAsDraftOnly:      {"allows it only as a draft", "The call is kept as a draft for a person to release. Do not make it again."},
	RequireStrongerAuth: {"asks for a passkey or one-time code", "A person must approve this call in the mcpgate console, with a passkey or one-time code."},
	Deny:                {"denies it", nextAfterDenial},
}

// reason explains an outcome. It leaves out the class and level, which are
// always shown beside it. A plain allow costs no allocation.
func (o *outcome) reason() string {
	switch {
	case o.rule != nil && o.rule.Reason != "" && o.note == "" && o.contained == "":
		return o.rule.Reason
	case o.decision == Allow && o.rule == nil && o.note == "":
		return o.Why
	}
	sentences := []string{evidence(&o.part), o.doubt(), o.ruling(), o.note}
	if o.contained != "" {
		sentences[0] = "The call reaches everything in " + inspect.QuotePath(o.part.File.Text) + ", which contains " + inspect.QuotePath(o.contained) + "."
	}
	if o.rule != nil {
		sentences = append(sentences, o.rule.Reason)
	}
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

// evidence says why a part has its class, and names the command or argument.
func evidence(p *inspect.Part) string {
	predicate, ofIt := strings.CutPrefix(p.Why, "It ")
	switch program := p.Program(); {
	case program != "" && ofIt:
		return "The command " + inspect.Quote(program) + " " + predicate
	case program != "" && !strings.HasPrefix(p.Why, p.Command.Words[0]+" "):
		return "The command " + inspect.Quote(program) + ": " + p.Why
	case p.Command == nil && p.Argument != "" && ofIt:
		return "The argument " + inspect.Quote(p.Argument) + " " + predicate
	}
	return p.Why
}

// doubt says why the evidence was not taken at its word, if it was not.
func (o *outcome) doubt() string {
	switch {
	case o.part.UnprovenRead && o.decision.asks() && !o.chosen:
		return "But the server is not trusted, and until it is, even reads ask."
	case o.Risk != o.part.Risk:
		return o.Why
	}
	return ""
}

// ruling names the rule or default that gave the decision, where that is news.
func (o *outcome) ruling() string {
	switch {
	case o.rule != nil:
		return o.rule.title + " " + wording[o.rule.Decision].effect + "."
	case o.decision == Deny && o.note == "":
		return "Calls of class " + string(o.Class) + " are denied by default."
	}
	return ""
}

// fullReason is the reason in full, even for a plain allow.
func (o outcome) fullReason() string {
	switch {
	case o.note != "":
	case o.rule != nil:
		o.note = "That replaces the baseline."
	case o.decision == Allow:
		o.note = "That is within auto_approve."
	default:
		o.note = "That is the default decision."
	}
	if o.part.File != nil {
		o.note += " Path: " + inspect.QuotePath(o.part.File.Text) + "."
	}
	return o.reason()
}

// next tells the caller what it can do about an outcome.
func (o *outcome) next() string {
	if o.decision == Deny && o.contained != "" {
		return "Leave " + inspect.QuotePath(o.contained) + " alone. A narrower call, such as a search of the files and folders beside it, is not denied by this rule."
	}
	return wording[o.decision].next
}
