package annotations

import (
	"strings"

	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// secretExposure finds a tool that hands out secrets, given the finding so far.
func (e *evidence) secretExposure(f finding) finding {
	if f.class.Level() == Critical {
		return finding{}
	}
	if w, ok := e.secretIn(e.name); ok && (f.class.Level() != Low || !e.summary.Has(lexicon.Withheld)) {
		return exposes(inName, w)
	}
	if e.takes(lexicon.ParamReveal) {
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
	if w, ok := e.describedSecret(); ok {
		return exposes(inDescription, w)
	}
	return finding{}
}

// describedSecret finds a secret that the description gives as part of the result: "Returns the API key",
// "The signingSecret is returned", "The response includes the API key".
func (e *evidence) describedSecret() (lexicon.Word, bool) {
	if w, ok := returnedSecret(e.summary); ok {
		return w, true
	}
	for i, start := range e.prose {
		if start.Break == lexicon.Sentence && start.Is(lexicon.Inflected) && start.Action.OnlyReads() {
			if w, ok := returnedSecret(sentence(e.prose[i:])); ok {
				return w, true
			}
		}
	}
	for line := range strings.Lines(e.description) {
		if !lexicon.SecretStems.Match(line, strings.Contains) || !lexicon.GivingStems.Match(line, strings.Contains) {
			continue
		}
		e.scratch = lexicon.AppendText(e.scratch[:0], line, lexicon.Letters)
		for rest := e.scratch; len(rest) > 0; rest = rest[len(sentence(rest)):] {
			if w, ok := secretInResult(sentence(rest)); ok {
				return w, true
			}
		}
	}
	return lexicon.Word{}, false
}

func secretInResult(ws lexicon.Words) (lexicon.Word, bool) {
	if ws.Has(lexicon.Withheld) || ws.AnyIn(lexicon.Creation) {
		return lexicon.Word{}, false
	}
	subject := resultSubject(ws.Before(lexicon.Aside)).Before(lexicon.Preposition)
	for i, w := range subject {
		if rest := subject[i+1:]; w.Is(lexicon.Secret) && (len(rest) == 0 || rest[0].Is(lexicon.Conjunction) || rest[0].Break != lexicon.NoBreak) {
			return w, true
		}
	}
	return returnedSecret(resultObject(ws))
}

// resultSubject returns X of "X is returned".
func resultSubject(ws lexicon.Words) lexicon.Words {
	verb := ws.IndexIn(lexicon.Given)
	end := verb
	for ws.At(end - 1).In(lexicon.Auxiliary) {
		end--
	}
	if end == verb {
		return nil
	}
	return ws[:end]
}

// resultObject returns "includes X" of "The response includes X".
func resultObject(ws lexicon.Words) lexicon.Words {
	for i, w := range ws {
		// Alone, the plain form is advice to the caller: "Include your API key".
		if w.In(lexicon.Gives) && (i > 0 && !ws[0].In(lexicon.Additive) || w.IsPlural()) {
			return ws[i:]
		}
		if !w.In(lexicon.ResultNoun) {
			break
		}
	}
	return nil
}

// readsSecretStore finds words that mean secrets only in company: a vault that
// is not one of notes, the variables of a pipeline, and the keys of an account.
func (e *evidence) readsSecretStore() (finding, bool) {
	last := e.name.Last()
	if len(e.name) == 0 || last.Is(lexicon.AboutSecret|lexicon.State) {
		return finding{}, false
	}
	if e.mentionsVault() {
		return finding{class: SecuritySensitive, reason: "It reads from a vault, so it can expose secrets."}, true
	}
	if w, ok := e.name.Find(lexicon.Variable); ok && e.mentions(lexicon.Deployed) {
		return exposes(inName, w), true
	}
	if last.In(lexicon.Key) && e.summary.Has(lexicon.KeyHolder) {
		return exposes(inName, last), true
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
	if !ok && e.opener.Action != lexicon.None {
		w = phraseOf(e.summary).head()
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
		if rest.Before(lexicon.Preposition).Has(lexicon.AboutSecret) {
			continue
		}
		last := len(rest) == 0 || rest[0].Is(lexicon.Preposition) || len(rest) == 1 && canBeVerb(rest[0])
		counted := name.At(i - 1).Is(lexicon.AboutSecret | lexicon.Preposition)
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
			pair := ws.At(i-1).Text + "_" + w.Text
			incidental = !w.In(lexicon.PartOfResult) || lexicon.Incidental.Has(pair) || incidental && lexicon.Examples.Has(pair)
		case w.Is(lexicon.Examines):
			incidental = true
		case w.Break != lexicon.NoBreak || w.In(lexicon.Including) || w.Action == lexicon.Read:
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
