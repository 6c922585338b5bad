package annotations

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// infer classes the tool by its words and arguments. Hints settle only what the
// words leave open.
func (e *evidence) infer() finding {
	f := e.byMainVerb()
	if hidden := e.hiddenEffect(); f.class.Level() == Low || hidden.class == Financial || hidden.class == ProcessExecution {
		f = riskier(f, hidden)
	}
	f = riskier(riskier(f, e.byArguments(f)), e.secretExposure(f))
	if (f.class == "" || f.class == WriteInternal) && e.prose.Has(lexicon.Irreversible) {
		return finding{class: Destructive, reason: "Its description warns that the change is for good."}
	}
	return f
}

func (e *evidence) byMainVerb() finding {
	if e.asksModel() {
		return verbPhrase{verb: e.name.Last(), source: inName}.implies(ComputeOnly, "only returns a model's answer")
	}
	f := e.byName()
	if f.class == "" || f.class.Level() == Low {
		f = riskier(f, e.byDescription(f.class != ""))
	} else {
		f = riskier(f, e.riskierDescription())
	}
	if f.class == "" {
		return e.withoutVerb()
	}
	return f
}

// asksModel finds "run_inference", but not "delete_inference" or "create_inference_endpoint".
func (e *evidence) asksModel() bool {
	other := func(w lexicon.Word) bool {
		return w.Action != lexicon.None && w.Action != lexicon.Produce && !w.In(lexicon.AskingModel)
	}
	return e.name.Last().Is(lexicon.Inference) && !slices.ContainsFunc(e.name, other) && !other(e.opener)
}

// byName classes the name's main verb, and any other that the name joins to it.
func (e *evidence) byName() (f finding) {
	main, doubt := e.mainVerb(), false
	if main < 0 {
		return finding{}
	}
	for i, w := range e.name {
		if i == main || canBeVerb(w) && w.Action.HasEffects() && e.isSecondVerb(i, main) {
			vp := verbPhrase{w, e.objectInName(i), inName}
			g := e.classOf(vp)
			doubt = doubt || g.class == "" || g.class.Level() == Low && !e.isSurelyVerb(vp)
			f = riskier(f, g)
		}
	}
	if doubt && f.class.Level() == Low {
		return finding{}
	}
	return f
}

// withoutVerb finds the reads that no verb shows.
func (e *evidence) withoutVerb() finding {
	if e.hints.readOnly == hintTrue {
		return finding{class: ReadOnly, reason: "The server marks it read-only, and nothing in its definition says otherwise.", vague: true}
	}
	if e.name.Last().Is(lexicon.State) && firstVerb(e.name) < 0 &&
		e.opener.Action == lexicon.None && len(e.summary) > 0 && !e.opensWithName() {
		return verbPhrase{verb: e.name.Last(), source: inName}.implies(ReadOnly, "only reads")
	}
	return finding{}
}

// opensWithName reports whether the description starts with a word from the
// front of the name, which is then likely to be a verb that we do not know.
func (e *evidence) opensWithName() bool {
	return len(e.summary) > 0 && slices.ContainsFunc(e.name[:len(e.name)-1], func(w lexicon.Word) bool {
		return strings.HasPrefix(e.summary[0].Text, w.Text)
	})
}

// opensWithUnknownVerb finds "search_index_reheat: Reheat the index".
func (e *evidence) opensWithUnknownVerb() bool {
	return len(e.summary) > 1 && e.opener.Action == lexicon.None && e.summary[1].Is(lexicon.Article) &&
		slices.ContainsFunc(e.name, func(w lexicon.Word) bool { return strings.HasPrefix(e.summary[0].Text, w.Text) })
}

// riskierDescription finds a description that says worse than a risky name does.
func (e *evidence) riskierDescription() finding {
	if e.opener.Action < lexicon.Produce || e.opener.Is(lexicon.Loose) && len(e.name) > 1 {
		return finding{}
	}
	vp := phraseOf(e.summary)
	vp.object = vp.object.Before(lexicon.Preposition | lexicon.Conjunction)
	if vp.verb.Action >= lexicon.Destroy || vp.verb.Action == lexicon.Execute || vp.verb.Action == lexicon.Send && vp.object.Has(lexicon.Message) ||
		vp.verb.In(lexicon.Running) && vp.object.Has(lexicon.Job|lexicon.Shared) {
		return e.classOf(vp)
	}
	if vp.head().Is(lexicon.Secret|lexicon.Access|lexicon.Money) || len(e.name) == 1 {
		return e.classOfCritical(vp)
	}
	return finding{}
}

// isSurelyVerb rejects a harmless word that may be the object of an unknown verb,
// as "list" is in "shuffle_list", or is joined to one, as in "find_and_recolor".
func (e *evidence) isSurelyVerb(vp verbPhrase) bool {
	if o := vp.object; len(o) > 1 && o[0].Is(lexicon.Conjunction) && o[1].Action == lexicon.None {
		return false
	}
	if !onlyVerb(vp.verb) && e.opensWithUnknownVerb() {
		return false
	}
	if onlyVerb(vp.verb) || vp.verb.Text == e.name[0].Text || e.opener.Action != lexicon.None || vp.verb.Action == lexicon.Search {
		return true
	}
	if e.opensWithName() {
		return false
	}
	// Beside a plural, as in "pods_list" and "k8s_list_pods", it is the verb.
	return vp.head().IsPlural() || vp.verb.Is(lexicon.Report)
}

// byDescription classes the description's first verb. Beside a harmless name,
// loose verbs ("Runs a search", "Generates a list") are no evidence.
func (e *evidence) byDescription(namedHarmless bool) finding {
	if e.opener.Action == lexicon.None {
		return finding{}
	}
	vp := phraseOf(e.summary)
	if (namedHarmless || e.hints.readOnly == hintTrue) && e.isLoose(vp) {
		return finding{}
	}
	if !namedHarmless && vp.verb.Action.OnlyReads() && e.mainVerb() >= 0 {
		return finding{} // the name's verb was left in doubt
	}
	return e.classOf(vp)
}

func (e *evidence) isLoose(vp verbPhrase) bool {
	switch action := vp.verb.Action; action {
	case lexicon.Run:
		return !vp.object.Has(lexicon.Code) || vp.object.Has(lexicon.Query) && e.claimsHarmless()
	case lexicon.Manage:
		return e.claimsHarmless()
	case lexicon.Visit:
		return vp.verb.Is(lexicon.AlsoNoun)
	default:
		return action == lexicon.Produce || action == lexicon.Draft || vp.verb.Is(lexicon.Loose)
	}
}

// byArguments finds what the arguments let a caller do, given the finding so far.
func (e *evidence) byArguments(f finding) finding {
	low := f.class.Level() == Low
	open := low || f.class == ""
	switch {
	case e.takes(lexicon.ParamCommand) && (open || f.vague || e.mentions(lexicon.Code)):
		return finding{class: ProcessExecution, reason: "It takes a command, so it can run anything."}
	case e.takesSQL() && (!e.claimsHarmless() || e.choice.Action == lexicon.Operate): // "select" is SQL here, not a click
		return finding{class: ProcessExecution, reason: "It takes a database statement, so it can change or drop data."}
	case e.takes(lexicon.ParamURL) && (open || e.takes(lexicon.ParamMethod)) && (!low || e.hints.openWorld != hintFalse || e.name.Has(lexicon.Web)):
		return finding{class: NetworkOpenWorld, reason: "It takes a URL, so it can reach any address and carry data there."}
	case low && f.class != SearchOnly && e.takes(lexicon.ParamLink) && e.mentions(lexicon.Address) && e.hints.openWorld != hintFalse:
		return finding{class: NetworkOpenWorld, reason: "It takes a web address, so it can reach any host and carry data there."}
	case e.isGenericAPI():
		return finding{class: WriteExternal, reason: "It takes an HTTP method and a route, so it can do whatever the API can."}
	case open && e.choice.Action > lexicon.Draft && !e.choiceFilters():
		vp := verbPhrase{e.choice, e.name, inSchema}
		if vp.verb.Action == lexicon.Remove || vp.verb.Action == lexicon.Destroy {
			return vp.implies(e.plainWrite(), "changes things when a call selects that")
		}
		return e.classOf(vp)
	case low && e.takes(lexicon.ParamOutput) && e.hints.readOnly != hintTrue:
		return finding{class: WriteLocal, reason: "It takes an output path, so it writes files."}
	case low && f.class != DraftOnly && e.takes(lexicon.ParamEffect) && e.hints.readOnly != hintTrue:
		return finding{class: e.plainWrite(), reason: "It has an argument that makes it change things."}
	}
	return finding{}
}

// choiceFilters finds a read-only listing, whose "action" says which records to show.
func (e *evidence) choiceFilters() bool {
	return e.hints.readOnly == hintTrue && e.opener.Action.OnlyReads() && e.name.AnyIn(lexicon.Listing)
}

func (e *evidence) takesSQL() bool {
	return e.takes(lexicon.ParamSQL) || e.takes(lexicon.ParamQuery) && e.mentions(lexicon.Query|lexicon.Database) &&
		!slices.ContainsFunc(e.name, onlySearches) && !onlySearches(e.opener)
}

func onlySearches(w lexicon.Word) bool { return w.Action == lexicon.Search && !w.In(lexicon.Querying) }

func (e *evidence) isGenericAPI() bool {
	return e.takes(lexicon.ParamMethod) && e.takes(lexicon.ParamRoute) && e.hints.readOnly != hintTrue && !e.opener.Action.OnlyReads()
}

// claimsHarmless reports whether the server says outright that the tool only reads.
func (e *evidence) claimsHarmless() bool {
	writes := func(w lexicon.Word) bool {
		return w.Action > lexicon.Draft && (onlyVerb(w) || w.Is(lexicon.Alters)) && w.Text != e.opener.Text
	}
	return e.hints.readOnly == hintTrue ||
		(e.mentions(lexicon.Harmless) || e.name.AnyIn(lexicon.Reading)) && !slices.ContainsFunc(e.summary, writes)
}
