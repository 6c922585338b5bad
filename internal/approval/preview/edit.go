package preview

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

var (
	errNoMatch    = errors.New("the text to replace is not in it exactly as given, so the server may fail or match it loosely")
	errEmptyOld   = errors.New("the text to replace is empty, and servers differ on what that means")
	errSeveral    = errors.New("the text to replace is in it more than once, and servers differ on which places they change")
	errCount      = errors.New("the text to replace is not in it as often as the call expects")
	errLineEnds   = errors.New("it or the edit has CR line ends, which some servers rewrite in the whole file")
	errDollar     = errors.New("the new text has $$, $&, $` or $', which some servers expand")
	errConverted  = errors.New("some servers convert the content for a file of this type")
	errNotUnicode = errors.New("the call's text is not valid Unicode, and servers differ on what they write for that")
	errOutgrown   = errors.New("it would be larger than 1 MiB")
)

type editKind uint8

const (
	overwrite editKind = iota
	appendTo
	replace
)

// An edit is one change to a file's text.
type edit struct {
	path      string // as the call spells it
	kind      editKind
	old, text string
	every     bool // a replacement is of every match
	count     int  // or of exactly so many; 0 if the call does not say
}

// rewrite returns what a file holds after its edits. It fails wherever servers would differ.
func rewrite(f file, edits []edit) (text string, err error) {
	if f.err != nil {
		return "", f.err
	}
	if slices.Contains(convertedExtensions, strings.ToLower(filepath.Ext(f.path))) {
		return "", errConverted
	}
	text = f.text
	for _, e := range edits {
		if strings.ContainsRune(e.old+e.text, utf8.RuneError) { // what half a surrogate pair decodes to
			return "", errNotUnicode
		}
		switch e.kind {
		case overwrite:
			text = e.text
		case appendTo:
			text += e.text
		case replace:
			if text, err = e.replaceIn(text); err != nil {
				return "", err
			}
		}
		if len(text) > maxSize {
			return "", errOutgrown
		}
	}
	return text, nil
}

func (e edit) replaceIn(text string) (string, error) {
	places := strings.Count(text, e.old)
	switch {
	case e.old == "":
		return "", errEmptyOld
	case strings.Contains(text, "\r") || strings.Contains(e.old+e.text, "\r"):
		return "", errLineEnds
	case places == 0:
		return "", errNoMatch
	case e.count > 0 && places != e.count:
		return "", errCount
	case places > 1 && !e.every && e.count == 0:
		return "", errSeveral
	case dollarPatterns.Match(e.text, strings.Contains):
		return "", errDollar
	case len(text)+places*(len(e.text)-len(e.old)) > maxSize:
		return "", errOutgrown
	}
	return strings.ReplaceAll(text, e.old, e.text), nil
}
