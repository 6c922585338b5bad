package account

import (
	"cmp"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/store"
)

// Of words a record. Only a call that is known to have run is in the past tense.
func Of(e store.Entry) (line Line) {
	call := Call{Tool: e.Tool, Class: annotations.Class(e.Class), Arguments: e.Arguments, Folder: e.From.Folder}
	switch e.Outcome {
	case store.OutcomeDropped:
		line.add(keepStart, e.Reason)
		return line
	case store.OutcomeOK, store.OutcomeToolError, store.OutcomeTask:
		return call.Past()
	}
	return call.Plain()
}

// Answer says who or what let a call through or stopped it, or that nothing did because of
// observe mode. It is empty where the policy alone decided. A call's owner goes unnamed.
func Answer(e store.Entry, owner string) string {
	name, via, choice := store.SplitApprover(e.Approver)
	who := "by " + name
	if name == owner {
		who = "in " + cmp.Or(places[via], "the "+via)
	}
	switch {
	case e.Handling == store.Observed:
		return "would have " + cmp.Or(unenforced[gate.Decision(e.Decision)], "asked")
	case e.Approver == "":
		return ""
	case e.Approver == store.ByGrant:
		return "by a grant"
	case e.Approver == store.ByEarlierNo:
		return "by " + e.Approver
	case e.Approver == store.ByClientPrompt:
		return "asked in the client"
	case via == "":
		return e.Approver
	case choice == "no":
		return "refused " + who
	case strings.HasPrefix(choice, "draft "):
		return "released " + who
	}
	return "approved " + who
}

var (
	places     = map[string]string{"elicitation": "the client"}
	unenforced = map[gate.Decision]string{gate.Deny: "been denied", gate.RunAsDraftOnly: "been a draft"}
)
