package store

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"
)

// appendArguments appends the text of JSON as a person would type it: its values, and the keys below the top.
// A NUL ends each, except that a space joins a list's, as in a command. The JSON may be cut, or be none.
func appendArguments(out, arguments []byte) []byte {
	if len(arguments) == 0 || arguments[0] != '{' {
		return append(append(out, arguments...), 0)
	}
	depth, topKey := 0, false
	var lists uint64 // bit 0 says that the innermost container is a list
	for i := 0; i < len(arguments); i++ {
		switch c := arguments[i]; c {
		case '"':
			end, escaped := endOfString(arguments, i)
			switch {
			case topKey:
			case escaped:
				out = appendUnquoted(out, arguments[i:min(end+1, len(arguments))])
			default:
				out = append(out, arguments[i+1:end]...)
			}
			i = end
		case '{':
			depth, lists, topKey = depth+1, lists<<1, depth == 0
		case '[':
			depth, lists = depth+1, lists<<1|1
		case '}', ']':
			depth, lists = depth-1, lists>>1
		case ',':
			out, topKey = append(out, ' '*byte(lists&1)), depth == 1
		case ':':
			out, topKey = append(out, 0), false
		case ' ', '\t', '\r', '\n':
		default:
			out = append(out, c)
		}
	}
	return append(out, 0)
}

// endOfString gives the place of the quote that closes the one at start, or the end of json.
func endOfString(json []byte, start int) (end int, escaped bool) {
	for end = start + 1; ; end++ {
		n := bytes.IndexByte(json[end:], '"')
		if n < 0 {
			end = len(json)
			break
		}
		end += n
		if slashes := end - len(bytes.TrimRight(json[:end], `\`)); slashes%2 == 0 {
			break
		}
	}
	return end, bytes.IndexByte(json[start:end], '\\') >= 0
}

func appendUnquoted(out, quoted []byte) []byte {
	out, _ = jsontext.AppendUnquote(out, quoted) // of a string that is cut, it gives what there is
	return out
}

// fold gives one spelling to text in any case and Unicode form. It may reuse text's memory.
func fold(text []byte) []byte {
	var seen byte
	for i, c := range text {
		if seen |= c; c-'A' <= 'Z'-'A' {
			text[i] = c | 0x20
		}
	}
	if seen < utf8.RuneSelf {
		return text
	}
	return bytes.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, norm.NFC.Bytes(text))
}
