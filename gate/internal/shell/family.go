package shell

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// family is the grammar of a program with subcommands: global flags, groups, a verb and the verb's arguments.
// The commands of its rows leave the program out. In them * stands for any part of a word, and a leading ... for any groups.
type family struct {
	commands string

	// These are the global flags, as in a wrapper. If risky or folder is set, one that is not listed is not harmless.
	// Otherwise it hides the subcommand.
	flags, values, risky, folder string
	// Of the values, these choose an account, a repository or a daemon. An allow rule must match a command with its targets in place,
	// and none covers a command above low that has one of the contexts.
	targets, contexts string
	// files are the values that name a file which it reads.
	files string
	// presets are the patterns for flag:value that are harmless, though the flag is risky.
	presets string
	// apart says that it does not read -nvalue as -n value.
	apart bool
	// anywhere says that they may also follow a subcommand.
	anywhere bool

	// services and groups name the groups of a tree too large to spell out. A service only comes first, so it may also be a verb: gcloud run.
	// A word that is in neither ends the command, so a verb's operand is never taken for the verb.
	services, groups string
	// channels come before the groups, and change nothing: gcloud beta.
	channels string

	// Every reader has options for its only, and never, text and settings for its own.
	options, never, text, settings string
	// addresses are the patterns for scheme://host that a reader may be given.
	addresses string
	// labels are the flags, and the words in a resource's path, whose value becomes part of a host's name.
	labels string
	// repositories says that an argument may be OWNER/REPO, which a host may come before.
	repositories bool
	// local says that its readers use no service, so an address is only text.
	local bool
	// others are commands that only print help if it is asked for, as the readers and groups do. Any other may be a plugin or a script.
	others string
	// help holds the last words that ask for it, if they are not --help and -h.
	help string

	readers []program
	risks   []risk

	once  sync.Once
	index *familyIndex
}

// familyIndex is built when a family's program is first met.
type familyIndex struct {
	readers rows[program]
	risks   rows[risk]
	others  rows[struct{}]
	// parents holds every command that a row gives a subcommand.
	parents map[string]bool
}

// rows finds the rows of a table by command.
type rows[T any] struct {
	exact    map[string][]*T
	patterns []patternRow[T]
}

type patternRow[T any] struct {
	words    []string
	trailing bool // groups may come first
	row      *T
}

func (f *family) load() *family {
	f.once.Do(func() {
		x := &familyIndex{parents: map[string]bool{"": true}}
		for _, p := range f.readers {
			x.readers.add(p.commands, f.complete(p), x.parents)
		}
		for i := range f.risks {
			x.risks.add(f.risks[i].commands, &f.risks[i], x.parents)
		}
		x.others.add(f.others, &struct{}{}, x.parents)
		f.index = x
	})
	return f
}

// complete gives a reader what all of its family share.
func (f *family) complete(p program) *program {
	join := func(lists ...string) string { return strings.TrimSpace(strings.Join(lists, " ")) }
	p.family = f
	p.only, p.never, p.text, p.settings = join(p.only, f.options), join(p.never, f.never), join(p.text, f.text), join(p.settings, f.settings)
	if f.anywhere {
		p.text = join(p.text, f.values)
		if p.only != "" {
			p.only = join(p.only, f.flags)
		}
	}
	return &p
}

func (r *rows[T]) add(commands string, row *T, parents map[string]bool) {
	if r.exact == nil {
		r.exact = map[string][]*T{}
	}
	for _, words := range lexicon.Phrases(commands) {
		if len(words) > 0 && words[0] == "..." {
			r.patterns = append(r.patterns, patternRow[T]{words[1:], true, row})
			continue
		}
		for n := range words {
			parents[strings.Join(words[:n], " ")] = true
		}
		if command := strings.Join(words, " "); strings.Contains(command, "*") {
			r.patterns = append(r.patterns, patternRow[T]{words, false, row})
		} else {
			r.exact[command] = append(r.exact[command], row)
		}
	}
}

// find returns the rows that spell a command out, and then those whose pattern fits it.
func (r *rows[T]) find(command string) []*T {
	found := slices.Clip(r.exact[command])
	if len(r.patterns) == 0 || len(command) > maxCommandName {
		return found
	}
	words := strings.Fields(command)
	for _, p := range r.patterns {
		own := words
		if p.trailing && len(words) >= max(2, len(p.words)) {
			own = words[len(words)-len(p.words):]
		} else if p.trailing {
			continue
		}
		if slices.EqualFunc(p.words, own, matchesWord) {
			found = append(found, p.row)
		}
	}
	return found
}

func matchesWord(pattern, word string) bool {
	if !strings.Contains(pattern, "*") {
		return pattern == word
	}
	ok, _ := path.Match(pattern, word)
	return ok
}

// isGroup says whether a subcommand follows a command, whose own groups are known to be such.
func (f *family) isGroup(command string) bool {
	last := command[strings.LastIndexByte(command, ' ')+1:]
	return f.index.parents[command] || last == command && has(f.services, last) || strings.Count(command, " ") < maxGroups && has(f.groups, last)
}
