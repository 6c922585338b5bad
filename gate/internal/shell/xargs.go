package shell

import (
	"slices"
	"strconv"
	"strings"
)

// unwrapXargs inspects a command with the arguments that xargs reads for it.
func (in *inspector) unwrapXargs(a arguments, command []word, around inherited) {
	placeholder := "\x00"
	if named := a.valuesOf("-I"); len(named) > 0 && named[0].text != "" {
		placeholder = named[len(named)-1].text
	} else {
		command = append(slices.Clip(command), plain(placeholder))
	}
	runs := [][]word{{unknown("{}")}}
	switch stdin := around.input; {
	case a.uses("-a --arg-file -d --delimiter"):
	case stdin.files != nil:
		runs[0] = stdin.files
	case stdin.commits:
		runs[0][0].commit = true
	case stdin.none: // a terminal may yet give it some, so no rule or grant covers more than a read
		runs[0], around.retargeted = nil, true
	case stdin.known:
		if batches := batchesOf(stdin.content, a); batches != nil {
			runs = batches
		}
	}
	for _, words := range runs {
		in.runWith(command, placeholder, words, around)
	}
}

// batchesOf returns the words of a short text for each run of the command, or nil if xargs may divide it in another way.
func batchesOf(text string, a arguments) [][]word {
	const longest = 1000 // far below the size at which any xargs starts another run
	fields, counts := strings.Fields(text), a.valuesOf("-n --max-args")
	if len(text) > longest || len(fields) == 0 || len(fields) > maxExpansions || len(counts) > 1 || a.uses("-0 --null -L") ||
		strings.ContainsFunc(text, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' || strings.ContainsRune(`'"\`, r) }) {
		return nil
	}
	size := len(fields)
	if len(counts) == 1 {
		size, _ = strconv.Atoi(counts[0].text)
	}
	if a.uses("-I") { // which takes a whole line for a word, and may leave a placeholder as it is
		if size = 1; strings.Contains(text, " ") || counts != nil || slices.ContainsFunc(a.valuesOf("-I"), func(w word) bool { return w.text != "{}" }) {
			return nil
		}
	}
	if size < 1 {
		return nil
	}
	words := make([]word, len(fields))
	for i, field := range fields {
		words[i] = word{text: field, path: field, expanded: true}
	}
	return slices.Collect(slices.Chunk(words, size))
}
