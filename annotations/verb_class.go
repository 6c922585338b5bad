package annotations

import (
	"strings"

	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// classOf classes one verb with its object. It finds no class where they could
// mean too many things.
func (e *evidence) classOf(vp verbPhrase) finding {
	switch vp.verb.Action {
	case lexicon.Compute, lexicon.Read, lexicon.Search:
		return e.classOfRead(vp)
	case lexicon.Produce:
		return e.classOfProduce(vp)
	case lexicon.Visit:
		return e.classOfVisit(vp)
	case lexicon.Run:
		return e.classOfRun(vp)
	case lexicon.Draft:
		return vp.implies(DraftOnly, "only prepares a draft")
	case lexicon.Operate:
		return e.classOfOperate(vp)
	case lexicon.Publish:
		return riskier(e.classOfPublish(vp), e.classOfCritical(vp))
	case lexicon.Send:
		return e.classOfSend(vp)
	case lexicon.Execute:
		return vp.implies(ProcessExecution, "runs code")
	case lexicon.Remove, lexicon.Destroy:
		return e.classOfRemoval(vp)
	case lexicon.Pay:
		return e.classOfPay(vp)
	case lexicon.Grant:
		return vp.implies(IdentityAccess, "changes who has access")
	case lexicon.Administer:
		return vp.implies(PrivilegedAdmin, "changes a live system")
	case lexicon.Reveal:
		return vp.implies(SecuritySensitive, "exposes or uses a secret")
	default:
		return e.classOfWrite(vp)
	}
}

func (e *evidence) classOfRead(vp verbPhrase) finding {
	switch {
	case e.changesObject(vp):
		return vp.implies(e.plainWrite(), "changes something here")
	case vp.verb.Action == lexicon.Search:
		return vp.implies(SearchOnly, "only searches")
	case vp.verb.In(lexicon.Fetching) && vp.head().Is(lexicon.Address), vp.source == inName && e.name[0].In(lexicon.HTTPPrefix), e.takesFromWeb(vp):
		return vp.implies(NetworkOpenWorld, "can reach any address and carry data there")
	case e.hints.readOnly != hintTrue && e.leavesOutput(vp):
		return vp.implies(e.plainWrite(), "may store what it makes")
	case vp.verb.Action == lexicon.Compute && !e.takes(lexicon.ParamPath|lexicon.ParamRemote):
		return vp.implies(ComputeOnly, "only works on its arguments")
	default:
		return vp.implies(ReadOnly, "only reads")
	}
}

// changesObject tells "show a notification" from "show the details of a notification".
func (e *evidence) changesObject(vp verbPhrase) bool {
	if len(vp.object) == 0 || e.hints.readOnly == hintTrue || e.mentions(lexicon.Report) {
		return false
	}
	consumes := vp.head().Is(lexicon.Message) && e.summary.AnyIn(lexicon.Queue) && !e.summary.AnyIn(lexicon.Peeking) && !vp.verb.In(lexicon.Peeking)
	if consumes || vp.source == inName && vp.verb.ActsOn(vp.object.Last()) {
		return true
	}
	return vp.verb.ActsOn(vp.head()) || vp.object[0].In(lexicon.Indefinite) && vp.verb.ActsOn(vp.object.At(1)) ||
		vp.verb.In(lexicon.Formatting) && vp.object.Has(lexicon.Layout)
}

// takesFromWeb finds "Extract the text from a web page".
func (e *evidence) takesFromWeb(vp verbPhrase) bool {
	from := e.summary.IndexIn(lexicon.Origin)
	if from < 0 || vp.verb.Action != lexicon.Read || e.hints.openWorld == hintFalse {
		return false
	}
	source := e.summary[from+1 : min(from+4, len(e.summary))]
	return source.Has(lexicon.Address) && source[0].In(lexicon.Arbitrary)
}

// leavesOutput finds conversions whose result is a file or a changed record.
func (e *evidence) leavesOutput(vp verbPhrase) bool {
	if vp.verb.Is(lexicon.Reshapes) {
		return e.takes(lexicon.ParamRemote|lexicon.ParamID|lexicon.ParamPath) || e.mentions(lexicon.File|lexicon.Media)
	}
	if !vp.verb.In(lexicon.Extracting) {
		return false
	}
	to := e.summary.IndexIn(lexicon.Toward)
	return vp.head().Is(lexicon.Media|lexicon.File) || to >= 0 && e.summary[to:].Has(lexicon.File)
}

func (e *evidence) classOfProduce(vp verbPhrase) finding {
	if f := e.classOfCritical(vp); f.class != "" && e.hints.readOnly != hintTrue {
		return f
	}
	if e.hints.readOnly == hintTrue || e.opener.Action.OnlyReads() {
		return vp.implies(ReadOnly, "only returns what it makes")
	}
	if vp.verb.In(lexicon.Generating) && vp.head().Is(lexicon.Value) && !e.takes(lexicon.ParamRemote|lexicon.ParamID|lexicon.ParamPath) {
		return vp.impliesWith(vp.head(), ComputeOnly, "only returns what it makes")
	}
	return vp.implies(e.plainWrite(), "may store what it makes")
}

func (e *evidence) classOfVisit(vp verbPhrase) finding {
	if vp.verb.Is(lexicon.AlsoNoun) && !e.takes(lexicon.ParamURL) && !vp.object.Has(lexicon.Web) {
		if e.hints.readOnly == hintTrue {
			return vp.implies(ReadOnly, "only reads")
		}
		if e.takes(lexicon.ParamPath | lexicon.ParamOutput) {
			return vp.implies(WriteLocal, "saves files on this machine")
		}
		if vp.verb.In(lexicon.Downloading) && vp.source == inName && e.takes(lexicon.ParamRemote|lexicon.ParamID) && !e.takes(lexicon.ParamLink) {
			return vp.implies(WriteInternal, "may store what it gets")
		}
	}
	return vp.implies(NetworkOpenWorld, "can reach any address and carry data there")
}

func (e *evidence) classOfRun(vp verbPhrase) finding {
	if f := e.classOfCritical(vp); f.class != "" && !vp.head().Is(lexicon.Report) {
		return f
	}
	head := vp.head()
	if e.claimsHarmless() && (head.Is(lexicon.Report) || vp.object.Has(lexicon.Query|lexicon.Harmless)) {
		return vp.implies(ReadOnly, "runs a query that the server calls read-only")
	}
	if head.In(lexicon.Deployment) {
		return vp.impliesWith(head, PrivilegedAdmin, "changes a live system")
	}
	if w, ok := vp.object.Find(lexicon.Code | lexicon.Job); ok {
		return vp.impliesWith(w, ProcessExecution, "runs code")
	}
	switch {
	case e.takes(lexicon.ParamCode | lexicon.ParamCommand):
		return vp.implies(ProcessExecution, "runs code")
	case e.hints.readOnly == hintTrue:
		return vp.implies(ReadOnly, "runs something that the server marks read-only")
	case vp.verb.In(lexicon.Scanning) && e.summary.Before(lexicon.Preposition).AnyIn(lexicon.Key) && !e.takes(lexicon.ParamPath|lexicon.ParamURL|lexicon.ParamLink):
		return vp.implies(SearchOnly, "only lists keys")
	case onlySearches(head) && !vp.object.Has(lexicon.Conjunction):
		return vp.impliesWith(head, SearchOnly, "only searches")
	case e.takes(lexicon.ParamRecipient) || vp.object.Has(lexicon.Message):
		return e.impliesAbout(vp, lexicon.Message, Communication, "reaches people")
	case e.isGenericAPI() || e.takes(lexicon.ParamURL):
		return finding{}
	}
	return vp.implies(ProcessExecution, "sets something running")
}

func (e *evidence) classOfOperate(vp verbPhrase) finding {
	if e.mentions(lexicon.Browser | lexicon.Web) {
		return vp.implies(NetworkOpenWorld, "acts on whatever page or screen is open")
	}
	if e.hints.readOnly == hintTrue {
		return finding{}
	}
	return vp.implies(WriteExternal, "operates another program")
}

func (e *evidence) classOfPublish(vp verbPhrase) finding {
	switch {
	case vp.verb.In(lexicon.Merging) && e.name.Has(lexicon.Git):
		return vp.implies(WriteLocal, "changes a repository on this machine")
	case vp.verb.In(lexicon.Merging) && vp.head().Is(lexicon.Layout):
		return vp.implies(e.plainWrite(), "changes a document")
	case vp.verb.In(lexicon.Sharing):
		return vp.implies(IdentityAccess, "changes who has access")
	case e.summary.Has(lexicon.System):
		return e.impliesAbout(vp, lexicon.System, PrivilegedAdmin, "changes a live system")
	}
	return vp.implies(WriteExternal, "changes what others see or rely on")
}

func (e *evidence) classOfSend(vp verbPhrase) finding {
	message := vp.implies(Communication, "sends something that people receive")
	switch {
	case vp.head().Is(lexicon.Message):
		return message
	case vp.object.At(0).Is(lexicon.Query) || vp.object.At(0).Is(lexicon.Article) && vp.object.At(1).Is(lexicon.Query):
		return vp.implies(ProcessExecution, "runs a query")
	case e.isGenericAPI() || e.takes(lexicon.ParamURL) && e.takes(lexicon.ParamMethod):
		return finding{}
	case e.takes(lexicon.ParamAmount) || vp.object.Has(lexicon.MaybeSecret) && e.mentions(lexicon.Crypto):
		return vp.implies(Financial, "moves money")
	}
	return riskier(message, e.classOfCritical(vp))
}

func (e *evidence) classOfPay(vp verbPhrase) finding {
	if vp.verb.Is(lexicon.AlsoNoun) && !vp.verb.In(lexicon.Buying) && vp.object.Has(lexicon.NotMoney|lexicon.Shared|lexicon.Access) && !e.takes(lexicon.ParamAmount) {
		if vp.verb.In(lexicon.Transferring) && vp.head().Is(lexicon.Shared) {
			return vp.impliesWith(vp.head(), IdentityAccess, "gives it another owner")
		}
		return e.classOfWrite(vp)
	}
	return vp.implies(Financial, "moves money")
}

func (e *evidence) classOfRemoval(vp verbPhrase) finding {
	if vp.verb.In(lexicon.Dropping) && e.name.Has(lexicon.Browser) {
		return e.classOfOperate(vp)
	}
	if vp.verb.In(lexicon.Expiring) && e.opener.Action == lexicon.Change && e.summary.AnyIn(lexicon.Lifetime) {
		return e.classOfWrite(vp)
	}
	critical := e.classOfCritical(vp)
	if critical.class == IdentityAccess && vp.verb.Action == lexicon.Remove {
		return critical
	}
	if vp.verb.Action == lexicon.Remove && critical.class == "" && e.describesSessionSetting() && e.onlyNamed(vp) {
		return finding{class: e.plainWrite(), reason: `Its description says "session" and "setting", so what it clears is not stored data.`, vague: true}
	}
	detaches := vp.head().Is(lexicon.Marker) || vp.source == inName && vp.object.AnyIn(lexicon.Origin) ||
		vp.source != inName && e.summary.AnyIn(lexicon.Element) && e.summary.AnyIn(lexicon.Origin) && e.summary.Last().In(lexicon.Container) && !e.summary.AnyIn(lexicon.Every)
	if vp.verb.Action == lexicon.Remove && detaches && critical.class == "" && !e.prose.Has(lexicon.Forever) && e.opener.Action != lexicon.Destroy {
		f := vp.implies(e.plainWrite(), "takes one thing off another")
		f.vague = true
		return f
	}
	return vp.implies(Destructive, "can destroy data")
}

// describesSessionSetting finds "Clear the session time zone setting", which would end with the session anyway.
func (e *evidence) describesSessionSetting() bool {
	if e.opener.Action != lexicon.Remove {
		return false
	}
	object := skipFiller(e.summary[1:])
	return len(object) > 1 && lexicon.Session.Match(object[0].Text, strings.HasPrefix) && object.Last().In(lexicon.Setting) &&
		!object.Has(lexicon.Conjunction|lexicon.Preposition|lexicon.Relative|lexicon.Aside|lexicon.Article)
}
