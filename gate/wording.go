package gate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgate/mcpgate/gate/internal/inspect"
)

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
		return o.rule.title() + " " + o.rule.Decision.deed() + "."
	case o.decision == Deny && o.note == "":
		return "Calls of class " + string(o.Class) + " are denied by default."
	}
	return ""
}

// title names a rule at the start of a sentence.
func (r *rule) title() string {
	if r.unnamed {
		return inspect.SentenceCase(r.Name)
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

// next tells the caller what it can do about an outcome.
func (o *outcome) next() string {
	if o.decision == Deny && o.contained != "" {
		return "Leave " + inspect.QuotePath(o.contained) + " alone. A narrower call, such as a search of the files and folders beside it, is not denied by this rule."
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
