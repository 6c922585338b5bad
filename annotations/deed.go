package annotations

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations/internal/lexicon"
)

// classOf classes one verb with its object. It finds no class where they could
// mean too many things.
func (e *evidence) classOf(d deed) finding {
	switch d.verb.Action {
	case lexicon.Compute, lexicon.Read, lexicon.Search:
		return e.classOfLook(d)
	case lexicon.Produce:
		return e.classOfProduce(d)
	case lexicon.Visit:
		return e.classOfVisit(d)
	case lexicon.Run:
		return e.classOfRun(d)
	case lexicon.Draft:
		return d.found(DraftOnly, "only prepares a draft")
	case lexicon.Operate:
		return e.classOfOperate(d)
	case lexicon.Publish:
		return riskier(e.classOfPublish(d), e.classOfGuarded(d))
	case lexicon.Send:
		return e.classOfSend(d)
	case lexicon.Execute:
		return d.found(ProcessExecution, "runs code")
	case lexicon.Remove, lexicon.Destroy:
		return e.classOfRemoval(d)
	case lexicon.Pay:
		return e.classOfPay(d)
	case lexicon.Grant:
		return d.found(IdentityAccess, "changes who has access")
	case lexicon.Administer:
		return d.found(PrivilegedAdmin, "changes a live system")
	case lexicon.Reveal:
		return d.found(SecuritySensitive, "exposes or uses a secret")
	default:
		return e.classOfWrite(d)
	}
}

func (e *evidence) classOfLook(d deed) finding {
	switch {
	case e.actsAfterAll(d):
		return d.found(e.plainWrite(), "changes something here")
	case d.verb.Action == lexicon.Search:
		return d.found(SearchOnly, "only searches")
	case d.verb.Text == "fetch" && d.head().Is(lexicon.Address), d.source == "name" && e.name[0].Text == "http", e.takesFromWeb(d):
		return d.found(NetworkOpenWorld, "can reach any address and carry data there")
	case e.hints.ReadOnly != HintTrue && e.leavesOutput(d):
		return d.found(e.plainWrite(), "may store what it makes")
	case d.verb.Action == lexicon.Compute && !e.params.has(paramPath|paramRemote):
		return d.found(ComputeOnly, "only works on its arguments")
	default:
		return d.found(ReadOnly, "only reads")
	}
}

// actsAfterAll tells "show a notification" from "show the details of a notification".
func (e *evidence) actsAfterAll(d deed) bool {
	if len(d.object) == 0 || e.hints.ReadOnly == HintTrue || e.mentions(lexicon.Report) {
		return false
	}
	if d.source == "name" && d.verb.ActsOn(d.object[len(d.object)-1]) {
		return true
	}
	return d.verb.ActsOn(d.head()) || len(d.object) > 1 && d.object[0].Text == "a" && d.verb.ActsOn(d.object[1]) ||
		d.verb.Text == "format" && d.object.Has(lexicon.Layout)
}

// takesFromWeb finds "Extract the text from a web page".
func (e *evidence) takesFromWeb(d deed) bool {
	from := slices.IndexFunc(e.summary, isFrom)
	if from < 0 || d.verb.Action != lexicon.Read || e.hints.OpenWorld == HintFalse {
		return false
	}
	source := e.summary[from+1 : min(from+4, len(e.summary))]
	return source.Has(lexicon.Address) && (source[0].Text == "a" || source[0].Text == "any")
}

// leavesOutput finds conversions whose result is a file or a changed record.
func (e *evidence) leavesOutput(d deed) bool {
	if d.verb.Is(lexicon.Reshapes) {
		return e.params.has(paramRemote|paramID|paramPath) || e.mentions(lexicon.File|lexicon.Media)
	}
	return d.verb.Text == "extract" && (d.head().Is(lexicon.Media|lexicon.File) || e.savesToFile())
}

func (e *evidence) savesToFile() bool {
	to := slices.IndexFunc(e.summary, func(w lexicon.Word) bool { return w.Text == "to" || w.Text == "into" })
	return to >= 0 && e.summary[to:].Has(lexicon.File)
}

func (e *evidence) classOfProduce(d deed) finding {
	if f := e.classOfGuarded(d); f.class != "" && e.hints.ReadOnly != HintTrue {
		return f
	}
	if e.hints.ReadOnly == HintTrue || e.lead.Action.Looks() {
		return d.found(ReadOnly, "only returns what it makes")
	}
	if d.verb.Text == "generate" && d.head().Is(lexicon.Value) && !e.params.has(paramRemote|paramID|paramPath) {
		return d.foundOn(d.head(), ComputeOnly, "only returns what it makes")
	}
	return d.found(e.plainWrite(), "may store what it makes")
}

func (e *evidence) classOfVisit(d deed) finding {
	if d.verb.Is(lexicon.AlsoNoun) && !e.params.has(paramURL) && !d.object.Has(lexicon.Web) {
		if e.hints.ReadOnly == HintTrue {
			return d.found(ReadOnly, "only reads")
		}
		if e.params.has(paramPath | paramOutput) {
			return d.found(WriteLocal, "saves files on this machine")
		}
		if d.verb.Text == "download" && d.source == "name" && e.params.has(paramRemote|paramID) && !e.params.has(paramLink) {
			return d.found(WriteInternal, "may store what it gets")
		}
	}
	return d.found(NetworkOpenWorld, "can reach any address and carry data there")
}

func (e *evidence) classOfRun(d deed) finding {
	if f := e.classOfGuarded(d); f.class != "" && !d.head().Is(lexicon.Report) {
		return f
	}
	head := d.head()
	if e.claimsHarmless() && (head.Is(lexicon.Report) || d.object.Has(lexicon.Query|lexicon.Harmless)) {
		return d.found(ReadOnly, "runs a query that the server calls read-only")
	}
	if head.Text == "deploy" || head.Text == "deployment" {
		return d.foundOn(head, PrivilegedAdmin, "changes a live system")
	}
	if w, ok := d.object.Find(lexicon.Code | lexicon.Job); ok {
		return d.foundOn(w, ProcessExecution, "runs code")
	}
	switch {
	case e.params.has(paramCode | paramCommand):
		return d.found(ProcessExecution, "runs code")
	case e.hints.ReadOnly == HintTrue:
		return d.found(ReadOnly, "runs something that the server marks read-only")
	case head.Action == lexicon.Search && head.Text != "query" && !d.object.Has(lexicon.Conjunction):
		return d.foundOn(head, SearchOnly, "only searches")
	case e.params.has(paramRecipient) || d.object.Has(lexicon.Message):
		return e.foundAbout(d, lexicon.Message, Communication, "reaches people")
	case e.isGenericAPI() || e.params.has(paramURL):
		return finding{}
	}
	return d.found(ProcessExecution, "sets something running")
}

func (e *evidence) classOfOperate(d deed) finding {
	if e.mentions(lexicon.Browser | lexicon.Web) {
		return d.found(NetworkOpenWorld, "acts on whatever page or screen is open")
	}
	if e.hints.ReadOnly == HintTrue {
		return finding{}
	}
	return d.found(WriteExternal, "operates another program")
}

func (e *evidence) classOfPublish(d deed) finding {
	switch {
	case d.verb.Text == "merge" && e.name.Has(lexicon.Git):
		return d.found(WriteLocal, "changes a repository on this machine")
	case d.verb.Text == "merge" && d.head().Is(lexicon.Layout):
		return d.found(e.plainWrite(), "changes a document")
	case d.verb.Text == "share":
		return d.found(IdentityAccess, "changes who has access")
	case e.summary.Has(lexicon.System):
		return e.foundAbout(d, lexicon.System, PrivilegedAdmin, "changes a live system")
	}
	return d.found(WriteExternal, "changes what others see or rely on")
}

func (e *evidence) classOfSend(d deed) finding {
	message := d.found(Communication, "sends something that people receive")
	switch {
	case d.head().Is(lexicon.Message):
		return message
	case e.isGenericAPI() || e.params.has(paramURL) && e.params.has(paramMethod):
		return finding{}
	case e.params.has(paramAmount) || d.object.Has(lexicon.MaybeSecret) && e.mentions(lexicon.Crypto):
		return d.found(Financial, "moves money")
	}
	return riskier(message, e.classOfGuarded(d))
}

func (e *evidence) classOfPay(d deed) finding {
	if d.verb.Is(lexicon.AlsoNoun) && d.object.Has(lexicon.NotMoney|lexicon.Shared|lexicon.Access) && !e.params.has(paramAmount) {
		return e.classOfWrite(d)
	}
	return d.found(Financial, "moves money")
}

func (e *evidence) classOfRemoval(d deed) finding {
	if d.verb.Text == "drop" && e.name.Has(lexicon.Browser) {
		return e.classOfOperate(d)
	}
	guarded := e.classOfGuarded(d)
	if guarded.class == IdentityAccess && d.verb.Action == lexicon.Remove {
		return guarded
	}
	if d.verb.Action == lexicon.Remove && guarded.class == "" && e.describesSessionSetting() && e.onlyNamed(d) {
		return finding{class: e.plainWrite(), reason: `Its description says "session" and "setting", so what it clears is not stored data.`, vague: true}
	}
	detaches := d.head().Is(lexicon.Marker) || d.source == "name" && slices.ContainsFunc(d.object, isFrom)
	if d.verb.Action == lexicon.Remove && detaches && guarded.class == "" && !e.prose.Has(lexicon.Forever) && e.lead.Action != lexicon.Destroy {
		f := d.found(e.plainWrite(), "takes one thing off another")
		f.vague = true
		return f
	}
	return d.found(Destructive, "can destroy data")
}

// describesSessionSetting finds "Clear the session time zone setting", which would end with the session anyway.
func (e *evidence) describesSessionSetting() bool {
	if e.lead.Action != lexicon.Remove {
		return false
	}
	object := skipFiller(e.summary[1:])
	return len(object) > 1 && strings.HasPrefix(object[0].Text, "session") && object[len(object)-1].Text == "setting" &&
		!object.Has(lexicon.Conjunction|lexicon.Preposition|lexicon.Relative|lexicon.Aside|lexicon.Article)
}

func isFrom(w lexicon.Word) bool { return w.Text == "from" }
