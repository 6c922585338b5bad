package annotations

import "github.com/mcpgate/mcpgate/annotations/internal/lexicon"

// secretExposure finds a tool that hands out secrets, given the finding so far.
func (e *evidence) secretExposure(f finding) finding {
	if f.class.Level() == Critical {
		return finding{}
	}
	if w, ok := e.secretIn(e.name); ok && (f.class.Level() != Low || !e.summary.Has(lexicon.Withheld)) {
		return exposes("name", w)
	}
	if e.params.has(paramReveal) {
		return finding{class: SecuritySensitive, reason: "It has an argument that reveals secret values."}
	}
	if f.class == WriteInternal && e.mentionsVault() {
		return finding{class: SecuritySensitive, reason: "It writes to a vault, so it can change secrets."}
	}
	if f.class != "" && f.class.Level() != Low {
		return finding{}
	}
	if f, ok := e.readsSecretStore(); ok {
		return f
	}
	if w, ok := returnedSecret(e.summary); ok {
		return exposes("description", w)
	}
	for i, start := range e.prose {
		if start.Break == lexicon.Sentence && start.Is(lexicon.Inflected) && start.Action.Looks() {
			if w, ok := returnedSecret(sentence(e.prose[i:])); ok {
				return exposes("description", w)
			}
		}
	}
	if w, ok := e.describedSecret(); ok {
		return exposes("description", w)
	}
	return finding{}
}

// readsSecretStore finds words that mean secrets only in company: a vault that
// is not one of notes, the variables of a pipeline, and the keys of an account.
func (e *evidence) readsSecretStore() (finding, bool) {
	if len(e.name) == 0 || e.name[len(e.name)-1].Is(lexicon.AboutSecret|lexicon.State) {
		return finding{}, false
	}
	if e.mentionsVault() {
		return finding{class: SecuritySensitive, reason: "It reads from a vault, so it can expose secrets."}, true
	}
	last := e.name[len(e.name)-1]
	if w, ok := e.name.Find(lexicon.Variable); ok && e.mentions(lexicon.Deployed) {
		return exposes("name", w), true
	}
	if (last.Text == "key" || last.Text == "keys") && e.summary.Has(lexicon.KeyHolder) {
		return exposes("name", last), true
	}
	return finding{}, false
}

func (e *evidence) mentionsVault() bool {
	return e.mentions(lexicon.Vault) && !e.mentions(lexicon.Notes|lexicon.Crypto)
}

// unlessSensitive takes the class from a read of something that often holds a
// secret. It then asks, where a known secret would be denied.
func (e *evidence) unlessSensitive(f finding) finding {
	w, ok := e.name.Find(lexicon.Sensitive)
	if !ok && e.lead.Action != lexicon.None {
		w = proseDeed(e.summary).head()
	}
	if f.class.Level() != Low || !w.Is(lexicon.Sensitive) {
		return f
	}
	return finding{reason: `Its definition says "` + w.Text + `", which may expose a secret; give it a class in the config.`}
}

func exposes(source string, w lexicon.Word) finding {
	return finding{class: SecuritySensitive, reason: "Its " + source + ` says "` + w.Text + `", so it can expose or change secrets.`}
}

// secretIn returns the word of a name that stands for a secret itself, unlike
// "secret" in "secret_scanning_alerts" and "token" in "token_price".
func (e *evidence) secretIn(name lexicon.Words) (lexicon.Word, bool) {
	for i, w := range name {
		rest := name[i+1:]
		if len(rest) > 0 && rest.Before(lexicon.Preposition).Has(lexicon.AboutSecret) {
			continue
		}
		last := len(rest) == 0 || rest[0].Is(lexicon.Preposition) || len(rest) == 1 && canBeVerb(rest[0])
		counted := i > 0 && name[i-1].Is(lexicon.AboutSecret|lexicon.Preposition)
		if w.Is(lexicon.Secret) || w.Is(lexicon.MaybeSecret) && last && !counted && !e.mentions(lexicon.Crypto) {
			return w, true
		}
	}
	return lexicon.Word{}, false
}

// returnedSecret returns a secret that a sentence gives as a result, and not as
// a means or an owner: "for this API key".
func returnedSecret(ws lexicon.Words) (lexicon.Word, bool) {
	if ws.Has(lexicon.Withheld) {
		return lexicon.Word{}, false
	}
	ws = ws.Before(lexicon.Aside)
	incidental := false
	for i, w := range ws {
		switch {
		case w.Is(lexicon.Preposition):
			incidental = (w.Text != "as" || i > 0 && ws[i-1].Text == "such" && incidental) && w.Text != "of" && (w.Text != "with" || i > 0 && ws[i-1].Text == "associated")
		case w.Is(lexicon.Examines):
			incidental = true
		case w.Break != lexicon.NoBreak || w.Text == "including" || w.Action == lexicon.Read:
			incidental = false
		}
		if w.Is(lexicon.Secret) && !incidental && !qualifies(ws[i+1:]) {
			return w, true
		}
	}
	return lexicon.Word{}, false
}

// qualifies reports whether the words after a secret's name make it a mere
// attribute, as in "password reset policy".
func qualifies(rest lexicon.Words) bool {
	for _, w := range rest[:min(len(rest), 2)] {
		if w.Break != lexicon.NoBreak || w.Is(lexicon.Conjunction|lexicon.Preposition) {
			return false
		}
		if w.Is(lexicon.AboutSecret) {
			return true
		}
	}
	return false
}
