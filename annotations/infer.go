package annotations

import "github.com/mcpgate/mcpgate/annotations/internal/lexicon"

// infer classes the tool by its words and arguments. Hints settle only what the
// words leave open.
func (e *evidence) infer() finding {
	if e.overlong {
		return finding{}
	}
	f := e.byName()
	if f.class == "" || f.class.Level() == Low {
		f = riskier(f, e.byDescription(f.class != ""))
	} else if e.lead.Action == lexicon.Destroy || e.lead.Action == lexicon.Pay || e.lead.Action == lexicon.Grant {
		f = riskier(f, e.classOf(proseDeed(e.summary)))
	}
	if f.class == "" && e.hints.ReadOnly == HintTrue {
		f = finding{class: ReadOnly, reason: "The server marks it read-only, and nothing in its definition says otherwise."}
	}
	if f.class.Level() == Low {
		f = riskier(f, e.hiddenEffect())
	}
	return riskier(riskier(f, e.byArguments(f)), e.secretExposure(f))
}

func (e *evidence) byName() finding {
	var buf [4]deed
	var f finding
	for _, d := range e.nameDeeds(buf[:0]) {
		g := e.classOf(d)
		if g.class == "" || g.class.Level() == Low && !e.believable(d) {
			return riskier(g.ifRisky(), f.ifRisky())
		}
		f = riskier(f, g)
	}
	return f
}

func (f finding) ifRisky() finding {
	if f.class.Level() == Low {
		return finding{}
	}
	return f
}

// believable rejects a harmless word that may be the object of an unknown verb,
// as "list" is in "shuffle_list".
func (e *evidence) believable(d deed) bool {
	if onlyVerb(d.verb) || d.verb.Text == e.name[0].Text || e.lead.Action != lexicon.None || d.verb.Action == lexicon.Search {
		return true
	}
	return len(e.summary) == 0 && len(e.name) > 1 && e.name[len(e.name)-1].Text != d.verb.Text || e.summary.Has(lexicon.Report)
}

// byDescription classes the description's first verb. Beside a harmless name,
// loose verbs ("Runs a search", "Generates a list") are no evidence.
func (e *evidence) byDescription(namedHarmless bool) finding {
	if e.lead.Action == lexicon.None {
		return finding{}
	}
	d := proseDeed(e.summary)
	loose := d.verb.Action <= lexicon.Draft && !(d.verb.Action == lexicon.Run && d.object.Has(lexicon.Code))
	if namedHarmless && loose {
		return finding{}
	}
	if !namedHarmless && d.verb.Action.Looks() && e.mainVerb() >= 0 && e.name[e.mainVerb()].Action.Acts() {
		return finding{}
	}
	return e.classOf(d)
}

// hiddenEffect finds what a tool that looks harmless does besides.
func (e *evidence) hiddenEffect() finding {
	var buf [4]deed
	var f finding
	for _, d := range e.proseDeeds(buf[:0]) {
		f = riskier(f, e.classOf(d))
	}
	return f
}

// byArguments finds what the arguments let a caller do, given the finding so far.
func (e *evidence) byArguments(f finding) finding {
	p, low := e.params, f.class.Level() == Low
	open := low || f.class == ""
	switch {
	case p.has(paramCommand) && (open || f.vague || e.mentions(lexicon.Code)):
		return finding{class: ProcessExecution, reason: "It takes a command, so it can run anything."}
	case e.takesSQL() && !e.claimsHarmless():
		return finding{class: ProcessExecution, reason: "It takes a database statement, so it can change or drop data."}
	case p.has(paramURL) && (open || p.has(paramMethod)) && !(low && e.hints.OpenWorld == HintFalse && !e.name.Has(lexicon.Web)):
		return finding{class: NetworkOpenWorld, reason: "It takes a URL, so it can reach any address and carry data there."}
	case e.isGenericAPI():
		return finding{class: WriteExternal, reason: "It takes an HTTP method and a route, so it can do whatever the API can."}
	case open && p.choice.Action > lexicon.Draft:
		d := deed{p.choice, e.name, "schema"}
		if d.verb.Action == lexicon.Remove || d.verb.Action == lexicon.Destroy {
			return d.found(e.plainWrite(), "changes things when a call selects that")
		}
		return e.classOf(d)
	case low && p.has(paramOutput) && e.hints.ReadOnly != HintTrue:
		return finding{class: WriteLocal, reason: "It takes an output path, so it writes files."}
	}
	return finding{}
}

func (e *evidence) takesSQL() bool {
	return e.params.has(paramSQL) || e.params.has(paramQuery) && e.mentions(lexicon.Query) && !e.name.Has(lexicon.Web)
}

func (e *evidence) isGenericAPI() bool {
	return e.params.has(paramMethod) && e.params.has(paramRoute) && e.hints.ReadOnly != HintTrue && !e.lead.Action.Looks()
}

// claimsHarmless reports whether the server says outright that the tool only reads.
func (e *evidence) claimsHarmless() bool {
	return e.hints.ReadOnly == HintTrue || e.mentions(lexicon.Harmless) && !e.summary.Has(lexicon.Conjunction)
}
