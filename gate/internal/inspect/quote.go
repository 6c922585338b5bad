package inspect

import (
	"strconv"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
)

// maxQuoted is the most characters of a caller's text that a reason repeats.
const maxQuoted = 48

// Quote makes a caller's text short and harmless enough for a sentence.
func Quote(text string) string {
	count := 0
	for i := range text {
		if count++; count > maxQuoted {
			return strconv.Quote(text[:i] + "…")
		}
	}
	return strconv.Quote(text)
}

// Sentence turns a phrase into a sentence.
func Sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	if first := phrase[0]; 'a' <= first && first <= 'z' {
		phrase = string(first-'a'+'A') + phrase[1:]
	}
	if strings.ContainsAny(phrase[len(phrase)-1:], ".!?") {
		return phrase
	}
	return phrase + "."
}

// finding turns an inspector's phrase into a sentence. Unless that opens with an
// article or pronoun it opens with code, which keeps its case.
func finding(phrase string) string {
	switch first, _, _ := strings.Cut(phrase, " "); first {
	case "it", "the", "this", "a", "an", "arithmetic", "shells":
		return Sentence(phrase)
	}
	return phrase + "."
}

// QuotePath is like Quote, but keeps the end, which says the most.
func QuotePath(text string) string {
	if runes := []rune(text); len(runes) > maxQuoted {
		text = "…" + string(runes[len(runes)-maxQuoted:])
	}
	return strconv.Quote(text)
}

// Label names a file by as much of its path as it takes to know it: from the
// hidden folder that it is in, or else with its own folder. A cut is marked.
func (f *File) Label() string {
	const deepest = 4
	names := strings.Split(f.Forms[0], "/")
	if len(names) <= deepest {
		return QuotePath(f.Forms[0])
	}
	from := len(names) - 2
	for i := len(names) - deepest; i < len(names); i++ {
		if strings.HasPrefix(names[i], ".") {
			from = i
		}
	}
	return QuotePath("…/" + strings.Join(names[from:], "/"))
}

// flagEffect says what a call does once a flag has given it a class.
func flagEffect(class annotations.Class) string {
	switch class {
	case annotations.Destructive:
		return "can destroy data"
	case annotations.PrivilegedAdmin:
		return "runs as an administrator"
	}
	return "changes something"
}
