package annotations

import "github.com/mcpgate/mcpgate/internal/lexicon"

// classOfWrite classes a change by what it changes.
func (e *evidence) classOfWrite(vp verbPhrase) finding {
	head, action := vp.head(), vp.verb.Action
	if e.looksUp(vp) {
		return vp.implies(ReadOnly, "only looks things up")
	}
	if e.onlyDrafts(vp) {
		return vp.implies(DraftOnly, "only prepares a draft")
	}
	if f := e.classOfCritical(vp); f.class != "" {
		return f
	}
	switch {
	case e.summary.Has(lexicon.Onchain):
		return e.impliesAbout(vp, lexicon.Onchain, Financial, "writes to a blockchain")
	case action == lexicon.Create && head.Is(lexicon.Message) && e.delivers(vp),
		action == lexicon.Create && e.opener.Action == lexicon.Send && e.summary.Has(lexicon.Message):
		return e.impliesAbout(vp, lexicon.Message, Communication, "sends something that people receive")
	case e.mentions(lexicon.Browser) && !e.takes(lexicon.ParamRemote) && e.mentions(lexicon.Web) || e.name.At(0).In(lexicon.BrowserPrefix):
		return e.classOfBrowserChange(vp)
	case vp.verb.In(lexicon.Restoring) && head.Is(lexicon.Database):
		return vp.impliesWith(head, Destructive, "overwrites data")
	case action == lexicon.Switch && head.Is(lexicon.Machine|lexicon.Database):
		return vp.impliesWith(head, PrivilegedAdmin, "can take a system out of service")
	case head.Is(lexicon.Machine), head.Is(lexicon.Shared):
		return vp.impliesWith(head, WriteExternal, "changes what others see or rely on")
	case !head.Is(lexicon.Marker) && e.changesSharedThing(vp):
		return e.impliesAbout(vp, lexicon.Infrastructure|lexicon.System|lexicon.Shared, WriteExternal, "changes what others see or rely on")
	}
	f := vp.implies(WriteInternal, "changes records")
	if e.plainWrite() == WriteLocal {
		f = vp.implies(WriteLocal, "changes files on this machine")
	}
	f.vague = action == lexicon.Manage || action == lexicon.Undo || action == lexicon.Switch
	return f
}

// classOfBrowserChange tells a change to the window, which sends nothing, from an act on a page.
func (e *evidence) classOfBrowserChange(vp verbPhrase) finding {
	head := vp.head()
	if head.In(lexicon.Window) && vp.verb.In(lexicon.ChangingWindow) && !vp.object.Has(lexicon.Conjunction) &&
		!e.takes(lexicon.ParamURL|lexicon.ParamLink|lexicon.ParamCode|lexicon.ParamCommand) && e.onlyNamed(vp) {
		return vp.impliesWith(head, WriteLocal, "changes a window on this machine")
	}
	return e.impliesAbout(vp, lexicon.Browser, NetworkOpenWorld, "acts on whatever page or screen is open")
}

// onlyNamed reports whether the verb is the name's, and the description adds no other to it.
func (e *evidence) onlyNamed(vp verbPhrase) bool {
	return vp.source == inName && (e.opener.Action == lexicon.None || e.openerAgrees(vp.verb)) &&
		!e.prose.Has(lexicon.Forever) && e.hiddenEffect().class == ""
}

// delivers reports whether to make a message is to send it.
func (e *evidence) delivers(vp verbPhrase) bool {
	return vp.verb.In(lexicon.Delivering) || vp.head().In(lexicon.Reply) || e.takes(lexicon.ParamRecipient)
}

// looksUp finds the harmless senses of "resolve" (a name, not a ticket) and
// "open" (records by their names, not a new one).
func (e *evidence) looksUp(vp verbPhrase) bool {
	if vp.source != inName || len(vp.object) == 0 {
		return false
	}
	last, readOnly := vp.object.Last(), e.hints.readOnly == hintTrue
	if vp.verb.In(lexicon.Opening) {
		return readOnly || last.IsPlural() && e.summary.Has(lexicon.Identifier) && !e.mentions(lexicon.File|lexicon.Web|lexicon.Browser)
	}
	return vp.verb.In(lexicon.Resolving) && (readOnly || last.Is(lexicon.Identifier))
}

func (e *evidence) onlyDrafts(vp verbPhrase) bool {
	writes := vp.verb.Action == lexicon.Create || vp.verb.In(lexicon.Editing)
	return writes && e.name.Has(lexicon.Unsent) && vp.object.Has(lexicon.Unsent) && (vp.head().Is(lexicon.Unsent | lexicon.Message)) &&
		!e.name.Has(lexicon.Money|lexicon.MaybeMoney) && !vp.verb.In(lexicon.Submitting)
}

// changesSharedThing finds infrastructure, and files in a hosted repository.
func (e *evidence) changesSharedThing(vp verbPhrase) bool {
	if e.name.Has(lexicon.Git) {
		return false
	}
	return e.mentions(lexicon.Infrastructure|lexicon.System) || vp.head().Is(lexicon.File) && (e.summary.Has(lexicon.Shared) || e.takes(lexicon.ParamCommit))
}

// classOfCritical classes a change to secrets, access, money or a system's guards.
func (e *evidence) classOfCritical(vp verbPhrase) finding {
	object := vp.object
	if vp.source == inName {
		object = e.name
	}
	head := vp.head()
	if w, ok := e.secretIn(object); ok {
		if w.Is(lexicon.Credential) {
			return vp.impliesWith(w, IdentityAccess, "changes who has access")
		}
		return vp.impliesWith(w, SecuritySensitive, "can expose or change secrets")
	}
	if head.Is(lexicon.Marker) {
		return finding{}
	}
	if w, ok := object.Find(lexicon.Access); ok {
		return vp.impliesWith(w, IdentityAccess, "changes who has access")
	}
	if w, ok := vp.object.Find(lexicon.Money); ok {
		return vp.impliesWith(w, Financial, "moves or commits money")
	}
	if vp.verb.PaysFor(head) || vp.verb.PaysFor(vp.object.Last()) {
		return vp.impliesWith(head, Financial, "commits money")
	}
	if e.checksOutCart(vp) {
		return vp.implies(Financial, "buys what is in a cart")
	}
	if w, ok := object.Find(lexicon.System); ok {
		return vp.impliesWith(w, PrivilegedAdmin, "administers a system")
	}
	switch {
	case head.In(lexicon.Member) && (e.summary.AnyIn(lexicon.KeyValueStore) || e.summary.Last().In(lexicon.DataType) && e.name.IndexIn(lexicon.Member) < 0):
	case head.Is(lexicon.MaybeAccess), head.Is(lexicon.Group) && object.Has(lexicon.MaybeAccess):
		return vp.impliesWith(head, IdentityAccess, "changes who has access")
	case head.Is(lexicon.MaybeMoney) && (!e.mentions(lexicon.NotMoney) || e.takes(lexicon.ParamAmount)):
		return vp.impliesWith(head, Financial, "moves or commits money")
	}
	return finding{}
}

// checksOutCart tells a shop's checkout from git's, or a library's.
func (e *evidence) checksOutCart(vp verbPhrase) bool {
	checksOut := lexicon.CheckingOut.Has(lexicon.Normalize(vp.verb.Text))
	if vp.source != inName {
		return checksOut && vp.object.AnyIn(lexicon.Shopping)
	}
	return (checksOut || vp.verb.In(lexicon.Finishing)) && e.name.AnyIn(lexicon.Shopping) ||
		checksOut && (e.name.AnyIn(lexicon.Finishing) || e.summary.AnyIn(lexicon.Shopping) || e.mentions(lexicon.Money))
}

// plainWrite says where an ordinary change lands.
func (e *evidence) plainWrite() Class {
	switch {
	case e.takes(lexicon.ParamRemote):
		return WriteInternal
	case e.name.Has(lexicon.Git), e.takes(lexicon.ParamOutput):
		return WriteLocal
	case e.takes(lexicon.ParamPath) && e.mentions(lexicon.File) && !e.mentions(lexicon.Hosted):
		return WriteLocal
	case len(e.name) <= 3 && e.name.Has(lexicon.File) && !e.mentions(lexicon.Hosted) && !e.takes(^lexicon.ParamEffect):
		return WriteLocal
	}
	return WriteInternal
}
