package oauth

import (
	"net/http"
	"regexp"
	"strings"
)

// parseChallenge returns the parameters of the Bearer challenge in a
// response's WWW-Authenticate headers, by lower-case name.
func parseChallenge(header http.Header) map[string]string {
	// An item is a scheme, or a name with a quoted or a bare value. Few runs get here, so nothing is compiled at start-up.
	item := regexp.MustCompile(`(?s)([^\s,=]+)(\s*=\s*(?:"((?:[^"\\]|\\.)*)"?|([^\s,]*)))?`)
	escape := regexp.MustCompile(`(?s)\\(.)`)
	params, scheme := map[string]string{}, ""
	for _, match := range item.FindAllStringSubmatch(strings.Join(header.Values("WWW-Authenticate"), ","), -1) {
		if name, assignment, quoted, bare := match[1], match[2], match[3], match[4]; assignment == "" {
			scheme = name
		} else if strings.EqualFold(scheme, "Bearer") {
			params[strings.ToLower(name)] = escape.ReplaceAllString(quoted, "$1") + bare
		}
	}
	return params
}
