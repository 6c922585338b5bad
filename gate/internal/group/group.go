// Package group knows the ways in which identity providers spell a group. It errs towards a match, so use it only to
// tighten a decision.
package group

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// firstRDN finds the name in an LDAP distinguished name, in lower case.
var firstRDN = lazy(`^(?:cn|ou|uid) *=((?:\\.|[^,\\])*)`)

// id matches what a provider makes up: Entra's GUID, a Windows SID, Okta's id, a hash.
var id = lazy(`^(?:\{?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\}?|s-1(?:-[0-9]+)+|00g[0-9a-z]{17}|[0-9a-f]{20,})$`)

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Name is a group, or a glob on groups, as the folded names that lead to it. `/org/ops`, `ORG\ops`, `org:ops` and
// `ops@org` are all [org ops]. A distinguished name is its first value.
type Name []string

// Parse reads any spelling.
func Parse(text string) Name {
	text = strings.ToLower(norm.NFKC.String(strings.TrimSpace(text)))
	if strings.Contains(text, "=") {
		if found := firstRDN().FindStringSubmatch(text); found != nil {
			text = strings.ReplaceAll(found[1], `\`, "")
		}
	}
	if name, domain, found := strings.Cut(text, "@"); found && name != "" {
		text = domain + "/" + name
	}
	name := strings.FieldsFunc(text, func(r rune) bool { return r == '/' || r == '\\' || r == ':' })
	for i := range name {
		name[i] = strings.TrimSpace(name[i])
	}
	return name
}

// ParseAll reads each of a list.
func ParseAll(texts []string) []Name {
	names := make([]Name, len(texts))
	for i, text := range texts {
		names[i] = Parse(text)
	}
	return names
}

// Includes reports whether a member of g may be one of n: g is n, a subgroup of it, or n with less of its path.
func (n Name) Includes(g Name) bool {
	if len(n) == 0 || len(g) == 0 {
		return false
	}
	if len(g) < len(n) { // /org/* says nothing of a group without a path
		return strings.Trim(n[len(n)-1], "*") != "" && slices.EqualFunc(n[len(n)-len(g):], g, doublestar.MatchUnvalidated)
	}
	for ; len(g) >= len(n); g = g[1:] {
		if slices.EqualFunc(n, g[:len(n)], doublestar.MatchUnvalidated) {
			return true
		}
	}
	return false
}

// Hides reports whether the caller's groups hold an id while a rule has only names, so that nothing tells whether the
// caller is a member.
func Hides(groups, rule []Name) bool {
	isID := Name.isID
	// Among names a number is a name too, such as a year.
	if !slices.ContainsFunc(groups, func(n Name) bool { return !n.isNumber() }) {
		isID = Name.isNumber
	}
	return slices.ContainsFunc(groups, isID) && !slices.ContainsFunc(rule, isID)
}

func (n Name) isID() bool { return len(n) == 1 && id().MatchString(n[0]) }

func (n Name) isNumber() bool { return len(n) == 1 && strings.Trim(n[0], "0123456789") == "" }
