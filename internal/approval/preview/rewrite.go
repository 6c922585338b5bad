package preview

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// maxEdits bounds the passes over one file.
const maxEdits = 1000

var (
	errOpaque   = errors.New("its arguments do not say exactly what the file would hold")
	errNoMatch  = errors.New("text to replace is not in the file exactly as given")
	errTooMany  = errors.New("there are more than 1,000 edits")
	errOutgrown = errors.New("it would be larger than 1 MiB")
)

// requestsFor finds the objects among the arguments that change path: the arguments themselves, or entries of a list
// of files. If path is the only one written, the arguments need not spell it as we do.
func requestsFor(path string, arguments wire.JSON, only bool) ([]wire.JSON, error) {
	var requests []wire.JSON
	for _, value := range arguments.Members() {
		for entry := range value.Elements() {
			if names(entry, path) && changesText(entry) {
				requests = append(requests, entry)
			}
		}
	}
	if !changesText(arguments) || !only && !names(arguments, path) {
		return requests, nil
	}
	if len(requests) > 0 {
		return nil, errOpaque // the server may follow either
	}
	return []wire.JSON{arguments}, nil
}

func changesText(request wire.JSON) bool {
	if field(request, contentKeys).Kind() == '"' || field(request, oldKeys).Kind() == '"' {
		return true
	}
	for edit := range field(request, editListKeys).Elements() {
		return field(edit, pathKeys) == nil // edits that name their own files are requests themselves
	}
	return false
}

func names(request wire.JSON, path string) bool {
	given := field(request, pathKeys).Text()
	if given == "" {
		return false
	}
	if filepath.IsAbs(given) {
		return filepath.Clean(given) == path
	}
	return strings.HasSuffix(path, string(filepath.Separator)+filepath.Clean(strings.TrimPrefix(given, "~/")))
}

// A rewrite is a file's text as requests change it.
type rewrite struct {
	text      string
	edits     int
	ambiguous bool // some text to replace was there more than once
}

func (r *rewrite) apply(tool string, request wire.JSON) error {
	how := fold(tool + " " + field(request, modeKeys).Text())
	if mentions(how, opaqueWords) || isOpaque(request) {
		return errOpaque
	}
	if list := field(request, editListKeys); list.Kind() == '[' {
		for edit := range list.Elements() {
			if err := r.replace(edit); err != nil {
				return err
			}
		}
		return nil
	}
	if field(request, oldKeys).Kind() == '"' {
		return r.replace(request)
	}
	if !mentions(how, appendWords) && !field(request, appendKeys).IsTrue() {
		r.text = ""
	}
	if r.text += field(request, contentKeys).Text(); len(r.text) > maxSize {
		return errOutgrown
	}
	return nil
}

func (r *rewrite) replace(edit wire.JSON) error {
	if r.edits++; r.edits > maxEdits {
		return errTooMany
	}
	before, after := field(edit, oldKeys), field(edit, newKeys)
	if before.Kind() != '"' || after.Kind() != '"' || isOpaque(edit) {
		return errOpaque
	}
	from, to := before.Text(), after.Text()
	if from == "" && r.text != "" {
		return errOpaque
	}
	places := strings.Count(r.text, from)
	if places == 0 {
		return errNoMatch
	}
	if places > 1 && !field(edit, everyKeys).IsTrue() && !expectsSeveral(edit) {
		places, r.ambiguous = 1, true
	}
	if len(r.text)+places*(len(to)-len(from)) > maxSize {
		return errOutgrown
	}
	r.text = strings.Replace(r.text, from, to, places)
	return nil
}

func expectsSeveral(edit wire.JSON) bool {
	count := field(edit, countKeys)
	return count.Kind() == '0' && string(count) != "1"
}

func isOpaque(request wire.JSON) bool {
	for key, value := range request.Members() {
		if slices.Contains(opaqueKeys, fold(key)) && value.Kind() != 'n' && value.Kind() != 'f' {
			return true
		}
	}
	return !slices.Contains(plainEncodings, fold(field(request, encodingKeys).Text())) || hasTwins(request)
}

// hasTwins reports whether two arguments claim one role. The server may read the one that we would not show.
func hasTwins(request wire.JSON) bool {
	var contents, olds, news, lists int
	for key := range request.Members() {
		switch key = fold(key); {
		case slices.Contains(oldKeys, key):
			olds++
		case slices.Contains(newKeys, key):
			news++
		case slices.Contains(contentKeys, key):
			contents++
		case slices.Contains(editListKeys, key):
			lists++
		}
	}
	return olds > 1 || contents+news+lists > 1
}

func field(object wire.JSON, keys []string) wire.JSON {
	for key, value := range object.Members() {
		if slices.Contains(keys, fold(key)) {
			return value
		}
	}
	return nil
}

func fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}

func mentions(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
