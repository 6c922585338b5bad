// Package secrets picks, from the settings handed to a server, the values that
// their names show to be secret.
package secrets

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// minLength keeps out values so short that they occur in ordinary text.
const minLength = 8

// Set collects secret values. The zero value is empty.
type Set struct{ values []string }

// Values returns the secrets, sorted and without repeats.
func (s *Set) Values() []string {
	return slices.Compact(slices.Sorted(slices.Values(s.values)))
}

// Add adds a value that is known to be secret, without its "Bearer " or the like.
func (s *Set) Add(value string) {
	value = strings.TrimSpace(value)
	if scheme, credential, ok := strings.Cut(value, " "); ok && slices.Contains(authSchemes, strings.ToLower(scheme)) {
		if len(credential) < minLength {
			return
		}
		s.values = append(s.values, value)
		value = strings.TrimSpace(credential)
		if pair, err := base64.StdEncoding.DecodeString(value); err == nil && strings.EqualFold(scheme, "basic") {
			_, password, _ := strings.Cut(string(pair), ":")
			s.Add(password)
		}
	}
	if len(value) >= minLength && !slices.Contains(commonValues, strings.ToLower(value)) {
		s.values = append(s.values, value)
	}
}

// Named adds the value if the name is a secret's, and any secrets inside it.
func (s *Set) Named(name, value string) {
	s.addIfSecret(name, value)
	s.Inside(value)
}

// Args adds the secrets of a command line.
func (s *Set) Args(args []string) {
	for i, arg := range args {
		if i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=") && !strings.HasPrefix(arg, "--") {
			s.addIfSecret(args[i-1], arg)
		}
		s.Inside(arg)
		if flag, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(flag, "-") {
			s.Named(flag, value)
		}
	}
}

// Inside adds the secrets within a URL, a JSON object, a header line or a run
// of name=value pairs.
func (s *Set) Inside(text string) {
	var object map[string]any
	if strings.HasPrefix(text, "{") && json.Unmarshal([]byte(text), &object) == nil {
		s.inObject(object)
		return
	}
	if name, value, ok := strings.Cut(text, ":"); ok && !strings.ContainsAny(name, " =/") && !strings.HasPrefix(value, "//") {
		s.addIfSecret(name, value)
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" ;&?", r) }) {
		if name, value, ok := strings.Cut(word, "="); ok {
			addEscaped(strings.Trim(value, `"'`), url.QueryUnescape, func(value string) { s.addIfSecret(name, value) })
		}
		s.inUserinfo(word)
	}
}

func (s *Set) inObject(object map[string]any) {
	for name, value := range object {
		switch value := value.(type) {
		case string:
			s.Named(name, value)
		case map[string]any:
			s.inObject(value)
		}
	}
}

// inUserinfo does not use url.Parse, which refuses the unescaped passwords
// that database drivers take.
func (s *Set) inUserinfo(text string) {
	_, rest, _ := strings.Cut(text, "://")
	at := strings.LastIndexByte(rest, '@')
	if at < 0 {
		return
	}
	user, password, _ := strings.Cut(rest[:at], ":")
	port, _, hasPath := strings.Cut(password, "/")
	if isPort := hasPath && strings.Trim(port, "0123456789") == ""; !isPort && !strings.Contains(user, "/") && password != user {
		addEscaped(password, url.PathUnescape, s.Add)
	}
}

func addEscaped(value string, unescape func(string) (string, error), add func(string)) {
	add(value)
	if plain, err := unescape(value); err == nil {
		add(plain)
	}
}

func (s *Set) addIfSecret(name, value string) {
	if isSecretName(name) && !isPath(value) {
		s.Add(value)
	}
}

// isPath tells a key file from a base64 key that happens to start with a slash.
func isPath(value string) bool {
	if strings.HasPrefix(value, "./") || strings.HasPrefix(value, "~/") {
		return true
	}
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Stat(value)
	return err == nil || filepath.Ext(value) != ""
}

func isSecretName(name string) bool {
	words := splitWords(name)
	if len(words) == 0 || name == "PWD" {
		return false
	}
	last := words[len(words)-1]
	if last == "webhook" || last == "url" && slices.Contains(words, "webhook") {
		return true // whoever has a webhook's address can post to it
	}
	if slices.Contains(settingWords, last) {
		return false
	}
	for i, word := range words {
		if word == "key" && i > 0 && slices.Contains(plainKeyWords, words[i-1]) {
			continue
		}
		if slices.Contains(secretWords, word) || slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(word, ending) }) {
			return true
		}
	}
	return false
}

// splitWords splits at anything but a letter, and where camel case steps up.
func splitWords(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}
