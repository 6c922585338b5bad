package argument

import (
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// ClassOfRoute returns the class that a decoded route shows whatever its method, or "".
// Some APIs act on a GET, and name the act in the route.
func ClassOfRoute(route string) annotations.Class {
	path, query, _ := strings.Cut(route, "?")
	var worst annotations.Class
	note := func(class annotations.Class) {
		if class != "" && class != annotations.ReadOnly && (worst == "" || class.Level() > worst.Level()) {
			worst = class
		}
	}
	for segment := range strings.SplitSeq(path, "/") {
		note(classOfSegment(segment))
	}
	for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' || r == ';' || r == '?' }) {
		if !onlyNarrows(pair) {
			note(ClassOfAction(pair))
		}
	}
	return worst
}

// ClassOfWriteTo returns the critical class that a write to a decoded route has, or "".
func ClassOfWriteTo(route string) annotations.Class {
	path, _, _ := strings.Cut(route, "?")
	if readingRoutes.Match(path, strings.HasSuffix) {
		return ""
	}
	for segment := range strings.SplitSeq(path, "/") {
		if class := classesBySegment.Find(lexicon.Normalize(segment)); class != "" {
			return class
		}
	}
	return ""
}

// classOfSegment tells the act in "merge" from the things in "merge_requests".
func classOfSegment(segment string) annotations.Class {
	words := lexicon.Split(segment)
	if len(words) == 1 && lexicon.SecretSegments.Has(words[0]) || NamesSecrets(words) {
		return annotations.SecuritySensitive
	}
	if len(words) == 2 && nounVerbs.Has(words[0]) && recordWords.Has(words[1]) {
		return ""
	}
	return ClassOfAction(segment)
}

// onlyNarrows reports whether a query parameter is a search, a filter or paging.
// With a slash, it may be part of the path, behind an encoded question mark.
func onlyNarrows(pair string) bool {
	key, value, ok := strings.Cut(pair, "=")
	return ok && narrowingNames.Has(lexicon.Normalize(key)) && !strings.Contains(value, "/")
}
