package secretfiles

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/internal/files"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// A longer string is content, not a path or a command.
	maxArgument = 4096
	// maxWords bounds the words of one call that are tried as paths.
	maxWords = 64
)

// unread returns the paths in a call's arguments that may lead to a folder that has not been searched.
// It errs towards taking a word for a path, since that costs only a look.
func (t *tree) unread(dirs []string, arguments wire.JSON) (paths []string) {
	if len(dirs) == 0 {
		return nil
	}
	var few [8]string
	for _, word := range appendWords(few[:0], arguments, 0) {
		if i := strings.IndexAny(word, "*?["); i >= 0 {
			word = word[:strings.LastIndexAny(word[:i], `/\`)+1]
		}
		for _, path := range t.candidatePaths(dirs, word) {
			if t.isUnread(path) && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func (t *tree) candidatePaths(dirs []string, word string) (paths []string) {
	switch {
	case strings.Trim(word, `/\`) == "":
	case word[0] == '~' || word[0] == '$' || word[0] == '%' || files.IsURL(word):
		for _, form := range (files.Locator{Home: t.home, Dirs: dirs}).Locate(word).Forms {
			paths = append(paths, filepath.FromSlash(form))
		}
	case filepath.IsAbs(word):
		paths = append(paths, filepath.Clean(word))
	default:
		for _, dir := range dirs {
			paths = append(paths, filepath.Join(dir, word))
		}
	}
	return paths
}

// isUnread is false for a folder that was searched, and for what a listing shows to be no folder.
func (t *tree) isUnread(path string) bool {
	if f := t.folders[path]; f != nil {
		return !f.searched
	}
	for above := filepath.Dir(path); above != path; path, above = above, filepath.Dir(above) {
		if f := t.folders[above]; f != nil {
			return !f.read
		}
	}
	return true
}

// appendWords appends each short string in value, and its words if it may be a command.
func appendWords(words []string, value wire.JSON, depth int) []string {
	switch kind := value.Kind(); {
	case len(words) >= maxWords || depth > 4:
	case kind == '{':
		for _, member := range value.Members() {
			words = appendWords(words, member, depth+1)
		}
	case kind == '[':
		for element := range value.Elements() {
			words = appendWords(words, element, depth+1)
		}
	case kind == '"' && len(value) <= maxArgument:
		text := value.Text()
		words = append(words, text)
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t\n\"'=;&|()<>", r) }) {
			if len(word) < len(text) && len(words) < maxWords {
				words = append(words, word)
			}
		}
	}
	return words
}
