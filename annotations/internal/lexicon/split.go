package lexicon

import "strings"

// Break is the punctuation between two words.
type Break uint8

// The breaks, from weakest to strongest.
const (
	NoBreak  Break = iota
	Comma          // also a slash, an ampersand or an opening parenthesis
	Label          // a colon, bar, dash or closing bracket, as after "Purpose:"
	Sentence       // also a new line
)

// AppendName appends the words of an identifier in any casing to ws.
func AppendName(ws Words, name string) Words {
	d, lower := known(), lowerASCII(name)
	start := 0
	for i := 0; i <= len(name); i++ {
		inWord := i < len(name) && isLetter(name[i])
		if inWord && !startsCamelWord(name, i) {
			continue
		}
		if start < i {
			ws = d.appendUnglued(ws, lower[start:i])
		}
		start = i
		if !inWord {
			start++
		}
	}
	return ws
}

// startsCamelWord finds the breaks in "getURLs" and "HTTPGet", and none in "OAuth".
func startsCamelWord(s string, i int) bool {
	switch {
	case i == 0 || !isUpper(s[i]):
		return false
	case !isUpper(s[i-1]):
		return true
	case strings.HasPrefix(s[i-1:], "OAuth") && (i == 1 || !isUpper(s[i-2])):
		return false
	}
	lowerAt := func(j int) bool { return j < len(s) && isLetter(s[j]) && !isUpper(s[j]) }
	plural := lowerAt(i+1) && s[i+1] == 's' && !lowerAt(i+2)
	return lowerAt(i+1) && !plural
}

// appendUnglued splits a word such as "deleteall" or "getpassword".
func (d dictionary) appendUnglued(ws Words, text string) Words {
	if _, ok := d[text]; !ok {
		for _, verb := range gluedVerbs {
			if rest, ok := strings.CutPrefix(text, verb); ok && d[rest].stem != "" && len(rest) > 2 {
				return d.appendWord(d.appendWord(ws, verb, NoBreak), rest, NoBreak)
			}
		}
	}
	return d.appendWord(ws, text, NoBreak)
}

// AppendProse appends the words of running text to ws. An identifier inside it,
// such as delete_file, stays one unknown word.
func AppendProse(ws Words, text string) Words {
	d, original, text := known(), text, lowerASCII(text)
	pending := NoBreak
	for i := 0; i < len(text); {
		start := i
		for i < len(text) && (isLetter(text[i]) || i > start && (text[i] == '_' || text[i] == '\'')) {
			i++
		}
		if i > start {
			ws, pending = d.appendWord(ws, text[start:i], pending), NoBreak
			if i-start > 1 && isUpper(original[start]) && !isUpper(original[start+1]) {
				ws[len(ws)-1].Traits |= Proper
			}
			continue
		}
		pending = max(pending, breakAt(text, i))
		i++
	}
	return ws
}

func breakAt(text string, i int) Break {
	spaceNext := i+1 == len(text) || text[i+1] <= ' '
	switch text[i] {
	case '\n':
		return Sentence
	case '.', '!', '?', ';':
		if spaceNext && !strings.HasSuffix(text[:i], "e.g") && !strings.HasSuffix(text[:i], "i.e") {
			return Sentence
		}
	case ':', '|', ']', '>':
		return Label
	case '-':
		if spaceNext {
			return Label
		}
	case ',', '/', '&', '(':
		return Comma
	}
	return NoBreak
}

func (d dictionary) appendWord(ws Words, text string, before Break) Words {
	if n := len(ws); n > 0 && before == NoBreak && ws[n-1].Is(opensPhrase) {
		last := &ws[n-1]
		if m, ok := d[last.stem+"_"+text]; ok {
			*last = Word{last.Text + " " + text, m.action, last.Break, m.traits, m.stem}
			return ws
		}
	}
	if strings.IndexByte(text, '_') >= 0 {
		return append(ws, Word{Text: text, Break: before})
	}
	m := d[text]
	return append(ws, Word{text, m.action, before, m.traits, m.stem})
}

func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || isUpper(c) }

// lowerASCII keeps every byte in its place, which strings.ToLower does not.
func lowerASCII(s string) string {
	b := append(make([]byte, 0, 512), s...)
	for i, c := range b {
		if isUpper(c) {
			b[i] += 'a' - 'A'
		}
	}
	return string(b)
}
