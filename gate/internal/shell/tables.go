package shell

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// In the tables, a list is separated by spaces, and a pattern may start or end with *.
// Commands are [lexicon.Phrases].

// role is what a program does with its operands.
type role uint8

const (
	prints   role = iota // they are text
	reads                // the content of files
	lists                // the names and metadata of files
	searches             // a pattern or script, and then files to read
	writes
	removes
	copies // reads them and writes the last
	moves  // removes them and writes the last
)

// program describes a command whose use of files is known. It is low if its role is reads, lists,
// prints or searches and the limits below hold.
type program struct {
	commands string
	role     role
	only     string // if set, the only flags that are harmless; - for none
	needs    string // if set, one of these flags must be given
	never    string // flags that write or run something, also when abbreviated
	values   string // flags whose value may be a file
	text     string // flags whose value is never a file
	script   string // flags that take the place of the first operand
	deep     string // flags that make it recursive; * for always
	operands int    // if set, one more than the number of operands that are harmless
	unless   string // flags that lift that limit
	ordered  bool   // some version takes a flag after an operand as one more operand
	apart    bool   // it does not read -ab as -a -b
	optional bool   // the script may be left out
	packages bool   // its operands are harmless only as the names of packages
	history  bool   // it shows no more for a file's name than for none
	settings string // files of a project that can make it run the project's code, or use another registry
	// harmless checks the script of a program that searches, or the format that one which prints must be given.
	harmless func(script string) bool
	family   *family
}

// risk gives a class to commands: always, or when an argument matches a pattern in when.
type risk struct {
	commands, when, unless string
	class                  annotations.Class
	reason                 string
	local                  bool // it only concerns files, or a local repository
}

// usage picks out commands: always, or when an argument matches a pattern in when.
type usage struct{ commands, when, unless string }

// wrapper is a command whose own flags come before another command.
type wrapper struct {
	commands string
	kind     wrapping
	flags    string // harmless, without a value
	values   string // harmless, with one
	risky    string // with a value, and not harmless
	folder   string // with the folder to work in
	operands int    // before the command
}

type wrapping uint8

const (
	transparent wrapping = iota
	elevating
	launching // it does work of its own
	isolating // and runs the command somewhere else
	remote    // and joins the words into a script
	repeating // it joins the words into a script
)

// tables holds the rows of each table by command.
type tables struct {
	programs  map[string]*program
	risks     map[string][]*risk
	families  map[string]*family
	wrappers  map[string]*wrapper
	clients   map[string]*sqlClient
	unpackers map[string]*unpacker
	// These add nothing to groups, so they change no command's name.
	editors                         map[string]*editor
	senders, rewriters, configurers map[string]*usage
	// groups holds every command to which these tables give a subcommand. A family has more.
	groups map[string]bool
}

var known = sync.OnceValue(func() *tables {
	k := &tables{risks: map[string][]*risk{}, groups: map[string]bool{}}
	k.programs = index(k, slices.Concat(programs, inspectionTools), func(p *program) string { return p.commands })
	k.families = map[string]*family{}
	for _, table := range [][]family{cloudFamilies, containerFamilies, gitFamilies, packageFamilies, systemFamilies} {
		maps.Copy(k.families, index(k, table, func(f *family) string { return f.commands }))
	}
	k.wrappers = index(k, wrappers, func(w *wrapper) string { return w.commands })
	k.clients = index(k, sqlClients, func(c *sqlClient) string { return c.commands })
	k.unpackers = index(k, unpackers, func(u *unpacker) string { return u.commands })
	apart := &tables{groups: map[string]bool{}}
	k.editors = index(apart, editors, func(e *editor) string { return e.commands })
	k.senders = index(apart, senders, func(u *usage) string { return u.commands })
	k.rewriters = index(apart, rewriters, func(u *usage) string { return u.commands })
	k.configurers = index(apart, configurers, func(u *usage) string { return u.commands })
	for i := range risks {
		for _, name := range k.names(risks[i].commands) {
			k.risks[name] = append(k.risks[name], &risks[i])
		}
	}
	return k
})

func index[T any](k *tables, table []T, commands func(*T) string) map[string]*T {
	byName := map[string]*T{}
	for i := range table {
		for _, name := range k.names(commands(&table[i])) {
			byName[name] = &table[i]
		}
	}
	return byName
}

// names spells out a table's commands, and notes their groups.
func (k *tables) names(commands string) (all []string) {
	for _, words := range lexicon.Phrases(commands) {
		for n := range words {
			k.groups[strings.Join(words[:n], " ")] = true
		}
		all = append(all, strings.Join(words, " "))
	}
	return all
}

// has says whether a list holds an item.
func has(list, item string) bool {
	const blanks = " \t\n"
	return item != "" && !strings.ContainsAny(item, blanks) && lexicon.Delimited(list, item, blanks)
}

func matchesAny(patterns, s string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if matches(pattern, s) {
			return true
		}
	}
	return false
}

func matches(pattern, s string) bool {
	rest, openStart := strings.CutPrefix(pattern, "*")
	core, openEnd := strings.CutSuffix(rest, "*")
	switch {
	case openStart && openEnd:
		return strings.Contains(s, core)
	case openStart:
		return strings.HasSuffix(s, core)
	case openEnd:
		return strings.HasPrefix(s, core)
	}
	return s == core
}
