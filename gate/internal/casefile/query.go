package casefile

import (
	"testing"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/query"
)

// ClassesOf adapts an inspector of queries to [Inspector.Classes].
func ClassesOf(inspect func(string) query.Report) func(string) ([]annotations.Class, bool) {
	return func(text string) (classes []annotations.Class, understood bool) {
		r := inspect(text)
		for _, effect := range r.Effects {
			classes = append(classes, effect.Class)
		}
		return classes, r.Unread == ""
	}
}

// Fuzz checks that no text panics, and that none is low after or before a risky one and a new line.
func (in Inspector) Fuzz(f *testing.F, risky string) {
	for _, c := range in.Cases() {
		f.Add(c.Text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		in.Classes(text)
		if in.IsLow(risky+"\n"+text) || in.IsLow(text+"\n"+risky) {
			t.Errorf("%q hides %s", text, risky)
		}
	})
}

// TestGrants checks the grant of the last effect of each text.
func TestGrants(t *testing.T, inspect func(string) query.Report, grants map[string]string) {
	for text, want := range grants {
		if r := inspect(text); len(r.Effects) == 0 || r.Effects[len(r.Effects)-1].Grant != want {
			t.Errorf("%s: got %+v, want the grant %q", text, r, want)
		}
	}
}
