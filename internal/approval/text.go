package approval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// Layout fits a question's text to where it is shown. The zero value cuts and wraps nothing.
type Layout struct {
	// Limit is about the most bytes of arguments, and again of diff, to show.
	Limit int
	// Width wraps lines to a terminal's columns, so that no line of it starts with someone else's text.
	Width int
}

// Title says on one line what is asked.
func (q Question) Title() string {
	switch q.Kind {
	case KindChangedTools:
		return fmt.Sprintf("Accept the changed tools of server %s?", wire.Visible(q.Server))
	case KindSampling:
		return fmt.Sprintf("Let server %s use your model?", wire.Visible(q.Server))
	case KindConnection:
		return fmt.Sprintf("Let server %s connect to %s?", wire.Visible(q.Server), wire.Visible(strings.Join(q.Hosts, ", ")))
	default:
		return fmt.Sprintf("Run %s?", wire.Visible(q.Tool))
	}
}

// Text shows the question in plain text, for elicitation and the terminal. Every line that comes from arguments,
// files or definitions starts with a bar, unseen characters are made visible, and each cut is announced.
func (q Question) Text(layout Layout) string {
	w := &textWriter{width: layout.Width}
	// Some clients show three lines and no more, so these say what, why and on what.
	w.writeOwn(strings.TrimSpace(q.Title() + " " + q.risk()))
	w.writeField("On page", q.Page)
	w.writeField("Why", q.particularReason())
	w.writeQuoted(argumentBlocks(wire.JSON(q.Arguments), q.Argument), layout.Limit, "arguments")
	q.writeDiff(w, layout.Limit)
	w.writeOwn("")
	q.writeFields(w)
	w.writeOwn("")
	w.writeOwn("Choices:")
	for _, choice := range append(slices.Clip(q.Choices), No) {
		w.writeOwn(fmt.Sprintf("  %s: %s", choice, q.Meaning(choice)))
	}
	return w.String()
}

// particularReason leaves out what the class says already.
func (q Question) particularReason() string {
	return strings.TrimSpace(strings.TrimPrefix(q.Reason, q.Basis))
}

func (q Question) risk() string {
	switch {
	case q.Class != "":
		return fmt.Sprintf("Level: %s (%s)", q.Level, q.Class)
	case q.Level != 0:
		return "Level: " + q.Level.String()
	}
	return ""
}

func (q Question) writeFields(w *textWriter) {
	w.writeField("Undo", q.Undo)
	w.writeField("Server", q.Server)
	w.writeField("Runs in", q.Place.Folder)
	w.writeField("Tool", q.Tool)
	if q.particularReason() != q.Reason {
		w.writeField("Its class", q.Basis)
	}
	w.writeField("Client", q.ClientLabel())
	if q.Principal != LocalPrincipal {
		w.writeField("Caller", q.Principal)
	}
	w.writeField("To confirm", q.ToConfirm())
	w.writeField("Risk is in", q.Argument)
	var needs []string
	if q.Typed {
		needs = append(needs, "the tool's name, typed")
	}
	if q.StrongerAuth {
		needs = append(needs, "a passkey or one-time code")
	}
	if len(q.Approvers) > 0 {
		needs = append(needs, "a member of "+strings.Join(q.Approvers, " or "))
	}
	if q.NoSelfApproval {
		needs = append(needs, "someone other than the caller")
	}
	w.writeField("Needs", strings.Join(needs, "; "))
}

// ClientLabel names the client, with its folder unless that is the server's.
func (q Question) ClientLabel() string {
	if q.ClientFolder == "" || q.ClientFolder == q.Place.Folder {
		return q.Client
	}
	return cmp.Or(q.Client, "unnamed") + ", in " + q.ClientFolder
}

// ToConfirm says what an approval would confirm, if the place is not certain.
func (q Question) ToConfirm() string {
	switch {
	case !q.Unconfirmed:
		return ""
	case len(q.Offer) > 0:
		return `An earlier grant covers this call, but where it was given is not on record. "always" confirms it for this place.`
	case q.Place.Digest == "":
		return "Where this draft was made is not on record. Before it runs, you will be shown where that would be."
	}
	return "Where this draft was made is not on record. Release it only if it is meant for this server, in this place."
}

func (q Question) writeDiff(w *textWriter, limit int) {
	var diffs []string
	if q.Preview.Diff != "" {
		diffs = append(diffs, q.Preview.Diff)
	}
	if q.Change != nil {
		for _, tool := range q.Change.Tools {
			diffs = append(diffs, tool.diff())
		}
	}
	if len(diffs)+len(q.Preview.Notes) == 0 {
		return
	}
	w.writeOwn("")
	w.writeOwn("What would change:")
	w.writeQuoted(diffs, limit, "tools")
	for _, note := range q.Preview.Notes {
		w.writeField("Note", note)
	}
}

// Meaning says on one line what a choice would do.
func (q Question) Meaning(choice Choice) string {
	switch {
	case choice == No || !slices.Contains(q.Choices, choice):
		return "refuse"
	case q.Kind == KindChangedTools:
		return "accept exactly these definitions"
	case choice == Session:
		return "allow this, and for the rest of this session let the agent, without asking, " + q.offered()
	case choice == Always:
		return "allow this, and from now on let the agent, without asking, " + q.offered()
	case choice == Trust && q.TrustTools == 0:
		// A shell or a database has no such tool, as each of its calls is judged.
		return fmt.Sprintf("allow this, and believe what server %s says of its tools; calls that only read would then run unasked",
			wire.Visible(q.Server))
	case choice == Trust:
		return fmt.Sprintf("allow this, and believe what server %s says of its tools; %d of them would then run unasked",
			wire.Visible(q.Server), q.TrustTools)
	case q.Kind == KindConnection:
		return "allow this until the call ends"
	default:
		return "allow this one time"
	}
}

func (q Question) offered() string {
	scopes := make([]string, len(q.Offer))
	for i, scope := range q.Offer {
		scopes[i] = wire.Visible(scope.String())
	}
	return strings.Join(scopes, "; and ")
}
