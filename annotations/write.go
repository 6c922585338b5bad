package annotations

import (
	"strings"

	"github.com/mcpgate/mcpgate/annotations/internal/lexicon"
)

// classOfWrite classes a change by what it changes.
func (e *evidence) classOfWrite(d deed) finding {
	head, action := d.head(), d.verb.Action
	if e.looksUp(d) {
		return d.found(ReadOnly, "only looks things up")
	}
	if e.onlyDrafts(d) {
		return d.found(DraftOnly, "only prepares a draft")
	}
	if f := e.classOfGuarded(d); f.class != "" {
		return f
	}
	switch {
	case e.summary.Has(lexicon.Onchain):
		return e.foundAbout(d, lexicon.Onchain, Financial, "writes to a blockchain")
	case action == lexicon.Create && head.Is(lexicon.Message) && e.delivers(d),
		action == lexicon.Create && e.lead.Action == lexicon.Send && e.summary.Has(lexicon.Message):
		return e.foundAbout(d, lexicon.Message, Communication, "sends something that people receive")
	case e.mentions(lexicon.Browser) && !e.params.has(paramRemote) && e.mentions(lexicon.Web) || e.drivesBrowser():
		return e.classOfBrowserChange(d)
	case d.verb.Text == "restore" && head.Is(lexicon.Database):
		return d.foundOn(head, Destructive, "overwrites data")
	case action == lexicon.Switch && head.Is(lexicon.Machine|lexicon.Database):
		return d.foundOn(head, PrivilegedAdmin, "can take a system out of service")
	case head.Is(lexicon.Machine), head.Is(lexicon.Shared):
		return d.foundOn(head, WriteExternal, "changes what others see or rely on")
	case !head.Is(lexicon.Marker) && e.changesSharedThing(d):
		return e.foundAbout(d, lexicon.Infrastructure|lexicon.System|lexicon.Shared, WriteExternal, "changes what others see or rely on")
	}
	f := d.found(WriteInternal, "changes records")
	if e.plainWrite() == WriteLocal {
		f = d.found(WriteLocal, "changes files on this machine")
	}
	f.vague = action == lexicon.Manage || action == lexicon.Undo || action == lexicon.Switch
	return f
}

// classOfBrowserChange tells a change to the window, which sends nothing, from an act on a page.
func (e *evidence) classOfBrowserChange(d deed) finding {
	head := d.head()
	window := head.Text == "browser" || head.Text == "window" || head.Text == "viewport"
	if window && (d.verb.Text == "resize" || d.verb.Text == "close") && !d.object.Has(lexicon.Conjunction) &&
		!e.params.has(paramURL|paramLink|paramCode|paramCommand) && e.onlyNamed(d) {
		return d.foundOn(head, WriteLocal, "changes a window on this machine")
	}
	return e.foundAbout(d, lexicon.Browser, NetworkOpenWorld, "acts on whatever page or screen is open")
}

// onlyNamed reports whether the deed is the name's, and the description adds no other to it.
func (e *evidence) onlyNamed(d deed) bool {
	return d.source == "name" && (e.lead.Action == lexicon.None || e.leadAgrees(d.verb)) &&
		!e.prose.Has(lexicon.Forever) && e.hiddenEffect().class == ""
}

// delivers reports whether to make a message is to send it.
func (e *evidence) delivers(d deed) bool {
	return d.verb.Text == "post" || d.verb.Text == "schedule" || d.head().Text == "reply" || e.params.has(paramRecipient)
}

// looksUp finds the harmless senses of "resolve" (a name, not a ticket) and
// "open" (records by their names, not a new one).
func (e *evidence) looksUp(d deed) bool {
	if d.source != "name" || len(d.object) == 0 {
		return false
	}
	last := d.object[len(d.object)-1]
	switch d.verb.Text {
	case "resolve":
		return last.Is(lexicon.Identifier) || e.hints.ReadOnly == HintTrue
	case "open":
		byName := strings.HasSuffix(last.Text, "s") && e.summary.Has(lexicon.Identifier) && !e.mentions(lexicon.File|lexicon.Web|lexicon.Browser)
		return byName || e.hints.ReadOnly == HintTrue
	}
	return false
}

func (e *evidence) onlyDrafts(d deed) bool {
	writes := d.verb.Action == lexicon.Create || d.verb.Text == "update" || d.verb.Text == "edit"
	return writes && e.name.Has(lexicon.Unsent) && d.object.Has(lexicon.Unsent) && (d.head().Is(lexicon.Unsent | lexicon.Message)) &&
		!e.name.Has(lexicon.Money|lexicon.MaybeMoney) && d.verb.Text != "post" && d.verb.Text != "submit" && d.verb.Text != "schedule"
}

// changesSharedThing finds infrastructure, and files in a hosted repository.
func (e *evidence) changesSharedThing(d deed) bool {
	if e.name.Has(lexicon.Git) {
		return false
	}
	return e.mentions(lexicon.Infrastructure|lexicon.System) || d.head().Is(lexicon.File) && (e.summary.Has(lexicon.Shared) || e.params.has(paramCommit))
}

// classOfGuarded classes a change to secrets, access, money or a system's guards.
func (e *evidence) classOfGuarded(d deed) finding {
	object := d.object
	if d.source == "name" {
		object = e.name
	}
	head := d.head()
	if w, ok := e.secretIn(object); ok {
		if w.Is(lexicon.Credential) {
			return d.foundOn(w, IdentityAccess, "changes who has access")
		}
		return d.foundOn(w, SecuritySensitive, "can expose or change secrets")
	}
	if head.Is(lexicon.Marker) {
		return finding{}
	}
	if w, ok := object.Find(lexicon.Access); ok {
		return d.foundOn(w, IdentityAccess, "changes who has access")
	}
	if w, ok := d.object.Find(lexicon.Money); ok {
		return d.foundOn(w, Financial, "moves or commits money")
	}
	if w, ok := object.Find(lexicon.System); ok {
		return d.foundOn(w, PrivilegedAdmin, "administers a system")
	}
	switch {
	case head.Is(lexicon.MaybeAccess), head.Is(lexicon.Group) && object.Has(lexicon.MaybeAccess):
		return d.foundOn(head, IdentityAccess, "changes who has access")
	case head.Is(lexicon.MaybeMoney) && (!e.mentions(lexicon.NotMoney) || e.params.has(paramAmount)):
		return d.foundOn(head, Financial, "moves or commits money")
	}
	return finding{}
}

// plainWrite says where an ordinary change lands.
func (e *evidence) plainWrite() Class {
	p := e.params
	switch {
	case p.has(paramRemote):
		return WriteInternal
	case e.name.Has(lexicon.Git), p.has(paramOutput):
		return WriteLocal
	case p.has(paramPath) && e.mentions(lexicon.File) && !e.mentions(lexicon.Hosted):
		return WriteLocal
	case len(e.name) <= 3 && e.name.Has(lexicon.File) && !e.mentions(lexicon.Hosted) && p.kinds&^paramEffect == 0:
		return WriteLocal
	}
	return WriteInternal
}

func (e *evidence) drivesBrowser() bool { return len(e.name) > 0 && e.name[0].Text == "browser" }
