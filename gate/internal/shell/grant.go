package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// commandName returns the program with the subcommands that the tables know it to have. A word
// that is not shaped like a subcommand may be a secret, and is never kept.
func (in *inspector) commandName(v *invocation) string {
	program := v.names[0]
	if runsOnlyTests(v.Words) {
		return program + " " + v.Words[1]
	}
	if isInterpreter(program) || in.clients[program] != nil ||
		in.wrappers[program] != nil && len(v.args) == 0 {
		return ""
	}
	n := len(v.names)
	if has(taskRunners, strings.ReplaceAll(v.name(), " ", ":")) {
		n++
	} else if in.isGroup(v) && in.programAt(v, n-1) == nil {
		return ""
	}
	if n > len(v.Words) || slices.ContainsFunc(v.Words[:n], func(w string) bool { return !isSubcommand(w) }) {
		return ""
	}
	return strings.Join(v.Words[:n], " ")
}

// runsOnlyTests reports whether an interpreter is run as a test runner on files. Another
// flag, or a URL, could bring in code that is not in the project.
func runsOnlyTests(words []string) bool {
	return len(words) > 1 && has(testRunners, words[0]+":"+words[1]) && !slices.ContainsFunc(words[2:], func(w string) bool {
		flag, _, _ := strings.Cut(w, "=")
		if strings.HasPrefix(w, "-") {
			return !has(testFlags, flag)
		}
		return strings.Contains(w, ":") || strings.HasPrefix(path.Clean(w), "/dev/") || strings.HasPrefix(path.Clean(w), "/proc/")
	})
}

func isSubcommand(w string) bool {
	return w != "" && (len(w) <= 24 || isWords(w)) && 'a' <= w[0] && w[0] <= 'z' && strings.Trim(w, "abcdefghijklmnopqrstuvwxyz0123456789:.-") == ""
}

// grant extends a command's name with the subcommands that no table lists. It is empty where a
// subcommand cannot be told from an operand, which may be a secret.
func (in *inspector) grant(v *invocation) string {
	program := v.names[0]
	p := in.programAt(v, len(v.names)-1)
	takesOperands := p != nil && !in.isGroup(v) && (!p.usesService() || p.operands != 1) || plainPrograms.Has(program) || hostTools.Has(program)
	if v.Name == "" || v.launches || takesOperands || runsOnlyTests(v.Words) {
		return v.Name
	}
	s := subcommands{tables: in.tables, words: strings.Fields(v.Name), manyTasks: has(taskRunners, program)}
	rest, service := v.args[len(s.words)-1:], len(s.words) == 2 && v.family != nil && v.family.services != ""
	switch {
	case len(s.words) == 1 || s.manyTasks || service || !endsSubcommand(s.last()):
		if !s.read(rest) {
			return ""
		}
	case program != "git": // whose branches and files may have any name
		s.readObject(rest)
	}
	return strings.Join(s.words, " ")
}

// subcommands gathers the words that choose what a program does: groups, and then a verb.
type subcommands struct {
	*tables
	words []string
	// manyTasks says that a word after a verb is one more task, as in `make test deploy`.
	manyTasks bool
	// unsure says that one of the words is an operand, unless a verb follows.
	unsure bool
}

func (s *subcommands) last() string { return s.words[len(s.words)-1] }

// read reports whether the subcommand is certain, and free of operands.
func (s *subcommands) read(args []word) bool {
	const most = 8
	for i, w := range args {
		flag := "" // whose value the word may be
		if i > 0 && isFlag(args[i-1]) && args[i-1].text != "--" && !strings.Contains(args[i-1].text, "=") {
			flag = args[i-1].text
		}
		switch {
		case len(s.words) > most:
			return false
		case isFlag(w):
			s.readFlag(w.text)
		case isValue(w.text):
		case !isWords(w.text) || namesSecret(lexicon.SecretFlags, flag):
			return false
		case isVerb(w.text):
			s.words, s.unsure = append(s.words, w.text), false
			if flag == "" && !s.manyTasks && endsSubcommand(w.text) {
				s.readObject(args[i+1:])
				return true
			}
		case !s.readGroup(w.text, flag):
			return false
		}
	}
	return !s.unsure
}

// readFlag keeps a flag that does the work of a subcommand: --delete, --action=delete.
func (s *subcommands) readFlag(text string) {
	name, value, _ := strings.Cut(strings.TrimLeft(text, "-"), "=")
	switch {
	case !isWords(name) || namesSecret(lexicon.SecretFlags, name):
	case isPlainVerb(value):
		s.words = append(s.words, text)
	case isPlainVerb(name) || strings.HasPrefix(text, "--") && isVerb(name):
		s.words = append(s.words, strings.TrimSuffix(text, "="+value))
	}
}

// readGroup keeps a word that is no known verb, and reports false if it may well be a secret.
func (s *subcommands) readGroup(text, flag string) bool {
	before := strings.ToLower(s.last())
	switch {
	case nouns.Has(text):
	case flag != "" && !strings.HasPrefix(flag, "--"), len(s.words) > 1 && namesSecret(lexicon.SecretFlags, before):
		return false
	case len(s.words) > 1 && !nouns.Has(before) && opening(before) != lexicon.Leading && !s.groups[strings.Join(s.words, " ")]:
		s.unsure = true
	}
	s.words = append(s.words, text)
	return true
}

// readObject keeps the kind of thing that a verb acts on: `delete cluster`, `stop all`, `audit fix`.
func (s *subcommands) readObject(rest []word) {
	if len(rest) > 0 && (nouns.Has(rest[0].text) || isWords(rest[0].text) && isVerb(rest[0].text) && !isValue(rest[0].text)) && !namesSecret(lexicon.SecretFlags, s.last()) {
		s.words = append(s.words, rest[0].text)
	}
}

// isVerb also knows describe-instances, db:seed and deleteAll.
func isVerb(text string) bool {
	parts := lexicon.Split(text)
	return isPlainVerb(parts[0]) || isPlainVerb(parts[len(parts)-1]) && strings.ContainsAny(text, ":.")
}

// endsSubcommand says whether only operands follow a word.
func endsSubcommand(text string) bool {
	return isWords(text) && isVerb(text) && opening(text) != lexicon.Leading
}

// isValue recognises what cannot be a subcommand: a path, an address, a number or an assignment.
func isValue(text string) bool {
	return !strings.ContainsFunc(text, unicode.IsSpace) && (strings.ContainsAny(text, "/=@") || strings.HasPrefix(text, ".") ||
		strings.Trim(text, "0123456789.:,-") == "" || fileTypes.Has(strings.TrimPrefix(path.Ext(text), ".")))
}

var joinedWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*([-_:.][A-Za-z0-9]+)*$`) })

// isWords says whether text is made of words as a person writes them, unlike a generated value.
// Only a short word may have a digit, as ec2 and k8s do, and capitals need a verb in front.
func isWords(text string) bool {
	const longestText, longestWord, longestWithDigit = 48, 16, 4
	if len(text) > longestText || !joinedWords().MatchString(text) {
		return false
	}
	parts, short := lexicon.Split(text), 0
	for _, part := range parts {
		others := strings.Trim(part, "abcdefghijklmnopqrstuvwxyz")
		if len(part) > longestWord || others != "" && (len(part) > longestWithDigit || !isNumber(others)) {
			return false
		}
		if len(part) < 3 || others != "" {
			short++
		}
	}
	return short < 3 && (text == strings.ToLower(text) || isPlainVerb(parts[0]) && len(parts[0]) > 2)
}

// opening returns the place of the first word of a subcommand such as describe-instances.
func opening(text string) lexicon.Place {
	first, _ := lexicon.Cut(text, lexicon.Alphanumeric)
	return lexicon.VerbOf(strings.ToLower(first)).Place
}

func isPlainVerb(word string) bool { return lexicon.VerbOf(word).Place != lexicon.Operand }
