package oauth

import (
	"net/http"
	"strings"
)

// parseChallenge returns the parameters of the Bearer challenge in a
// response's WWW-Authenticate headers, by lower-case name.
func parseChallenge(header http.Header) map[string]string {
	params := map[string]string{}
	scheme := ""
	for rest := strings.Join(header.Values("WWW-Authenticate"), ","); rest != ""; {
		var name, value string
		name, rest = cutWord(strings.TrimLeft(rest, " \t,"), " \t,=")
		after, isParam := strings.CutPrefix(strings.TrimLeft(rest, " \t"), "=")
		if !isParam {
			scheme = name
			continue
		}
		value, rest = cutValue(strings.TrimLeft(after, " \t"))
		if strings.EqualFold(scheme, "Bearer") {
			params[strings.ToLower(name)] = value
		}
	}
	return params
}

func cutWord(text, delimiters string) (word, rest string) {
	if i := strings.IndexAny(text, delimiters); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

func cutValue(text string) (value, rest string) {
	if !strings.HasPrefix(text, `"`) {
		return cutWord(text, " \t,")
	}
	var unquoted []byte
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			return string(unquoted), text[i+1:]
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		unquoted = append(unquoted, text[i])
	}
	return string(unquoted), ""
}
