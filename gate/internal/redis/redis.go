// Package redis finds what Redis and Valkey commands would do.
package redis

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/query"
)

const tooLong = "It is over 256 KiB, which is too long to inspect."

// Inspect judges text that holds commands, one to a line or between semicolons.
func Inspect(text string) query.Report {
	if len(text) > query.MaxInput {
		return query.Report{Unread: tooLong}
	}
	var r report
	commands, plain := split(text)
	for _, words := range commands {
		r.command(words)
	}
	if !plain || len(commands) == 0 {
		r.Unread = "It is not a Redis command that mcpgate can read."
	}
	r.withoutQuotes(text, plain)
	return r.Report
}

// InspectWords judges commands that are given word by word. The first word may be several, as in "CONFIG GET".
func InspectWords(commands ...[]string) query.Report {
	var r report
	for _, words := range commands {
		if len(words) == 0 {
			continue
		}
		head, plain := split(words[0])
		if !plain || len(head) != 1 {
			r.Unread = "It is not a Redis command that mcpgate can read."
		}
		for i, first := range head {
			if i == len(head)-1 {
				first = append(first, words[1:]...)
			}
			r.command(first)
		}
		if r.OnlyReads() { // a server may join the words, and split them again
			r.withoutQuotes(strings.Join(words, " "), plain)
		}
	}
	return r.Report
}

type report struct{ query.Report }

// withoutQuotes reads text as a server would that knows no quoting. What is then no command would only fail.
func (r *report) withoutQuotes(text string, plain bool) {
	ends := "\r\n;"
	if !plain {
		ends += "|&"
	}
	for line := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(ends, c) }) {
		words := strings.Fields(line)
		for len(words) > 0 && wrappers.Has(words[0]) {
			words = words[1:]
		}
		if _, _, _, known := find(words); known {
			r.command(words)
		}
	}
}

// fold spells a word as Redis compares it: in any case, and up to a NUL.
func fold(word string) string {
	word, _, _ = strings.Cut(word, "\x00")
	return strings.ToLower(strings.ToUpper(word))
}

// find returns a command's name, with any subcommand after a bar, its row and its arguments.
func find(words []string) (name string, found *row, args []string, known bool) {
	if len(words) == 0 {
		return "", nil, nil, false
	}
	name = fold(words[0])
	if len(words) > 1 {
		if found = rowsByName()[name+"|"+fold(words[1])]; found != nil {
			return name + "|" + fold(words[1]), found, words[2:], true
		}
	}
	found = rowsByName()[name]
	return name, found, words[1:], found != nil
}

func (r *report) command(words []string) {
	name, found, args, known := find(words)
	if !known || found.bare && len(args) > 0 {
		r.Unread = "It is not a Redis command that mcpgate knows."
		return
	}
	has := func(options string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(strings.Fields(options), fold(arg)) })
	}
	switch {
	case found.storesWith != "" && has(found.storesWith):
		found = &stores
	case name == "config|get" && slices.ContainsFunc(args, matchesSecretSetting):
		found = &showsPasswords
	case expiring.Has(name) && len(args) > 1 && isPast(name, args[1]):
		found = &expiresNow
	}
	r.add(name, found)
	for i, arg := range args {
		if found.showsValues && (i != 1 || !strings.HasPrefix(name, "ft.")) { // which is the words to search for
			r.Show(arg)
		} else if found.class == annotations.ProcessExecution {
			r.script(arg)
		}
	}
}

func (r *report) add(name string, found *row) {
	shown, grant := strings.ToUpper(strings.ReplaceAll(name, "|", " ")), ""
	if found.class == annotations.WriteInternal || found.class == annotations.Communication {
		grant = shown
	}
	r.Add(found.class, shown+" "+found.does+".", grant)
}

// script finds the critical commands that Lua calls by name. It asks in any case.
func (r *report) script(lua string) {
	for _, call := range strings.Split(lua, "call(")[1:] {
		call, _, _ = strings.Cut(call, ")")
		words := strings.FieldsFunc(call, func(c rune) bool { return strings.ContainsRune("'\", \t\r\n", c) })
		if name, found, _, known := find(words); known && found.class.Level() == annotations.Critical {
			r.add(name, found)
		}
	}
}

func matchesSecretSetting(pattern string) bool {
	pattern = fold(pattern)
	return strings.ContainsAny(pattern, `[\`) || secretSettings.Match(pattern, func(pattern, setting string) bool {
		matched, _ := path.Match(pattern, setting) // without [ and \ it cannot be malformed
		return matched
	})
}

// isPast reports whether an expiry deletes at once. The gate has no clock, so a moment counts only if it is long gone.
func isPast(name, when string) bool {
	const year2001 = 1e9
	n, err := strconv.ParseInt(when, 10, 64)
	return err == nil && (n <= 0 || strings.HasSuffix(name, "at") && n < year2001)
}
