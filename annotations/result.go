package annotations

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations/internal/lexicon"
)

// describedSecret finds a secret that any sentence of the description gives as part of the
// result: "The signingSecret is returned", "The response includes the API key".
func (e *evidence) describedSecret() (lexicon.Word, bool) {
	for line := range strings.Lines(e.description) {
		if !lexicon.MayGiveSecret(line) {
			continue
		}
		e.scratch = lexicon.AppendProse(e.scratch[:0], lexicon.SpaceNames(line))
		for rest := e.scratch; len(rest) > 0; {
			ws := sentence(rest)
			if w, ok := secretInResult(ws); ok {
				return w, true
			}
			rest = rest[len(ws):]
		}
	}
	return lexicon.Word{}, false
}

func secretInResult(ws lexicon.Words) (lexicon.Word, bool) {
	if ws.Has(lexicon.Withheld) || slices.ContainsFunc(ws, lexicon.Word.NamesCreation) {
		return lexicon.Word{}, false
	}
	subject := lexicon.ResultSubject(ws.Before(lexicon.Aside)).Before(lexicon.Preposition)
	for i, w := range subject {
		if rest := subject[i+1:]; w.Is(lexicon.Secret) && (len(rest) == 0 || rest[0].Is(lexicon.Conjunction) || rest[0].Break != lexicon.NoBreak) {
			return w, true
		}
	}
	return returnedSecret(lexicon.ResultObject(ws))
}
