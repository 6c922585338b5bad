package redact

import (
	"bytes"
	"unicode"
)

// A fragment is so many letters and digits of a secret, in lower case, that no other text has them by chance.
type fragment [6]rune

// Derived masks text that was written about source, which is JSON. It hides what
// is left of source's secrets after cutting, splitting or a change of case.
func (m *Masker) Derived(text string, source []byte) string {
	known := map[fragment]bool{}
	for _, s := range m.find(source, byValue) {
		raw := source[s.start:s.end]
		for _, encoding := range []string{string(unescapeAll(bytes.Clone(raw))), string(raw)} {
			eachFragment(encoding, func(f fragment, _ span) { known[f] = true })
		}
	}
	if len(known) == 0 {
		return text
	}
	var found spans
	text = m.Text(text)
	eachFragment(text, func(f fragment, where span) {
		if known[f] {
			found = found.with(where.start, where.end)
		}
	})
	return maskText(text, found)
}

func eachFragment(text string, visit func(fragment, span)) {
	var f fragment
	var starts [len(f)]int
	for i, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			copy(f[:], f[1:])
			copy(starts[:], starts[1:])
			if f[len(f)-1], starts[len(f)-1] = unicode.ToLower(r), i; f[0] != 0 {
				visit(f, span{starts[0], i + len(string(r))})
			}
		}
	}
}
