package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
)

// findSubcommands follows a program's groups to its verb, and sets global flags aside.
func (in *inspector) findSubcommands(v *invocation) {
	for n := 0; ; n++ {
		if f := in.families[v.name()]; f != nil && f != v.family {
			v.family, v.root = f.load(), n
			in.skipGlobalFlags(v, n, f.risky != "" || f.folder != "")
		} else if v.family != nil && v.family.anywhere && in.isGroup(v) {
			in.skipGlobalFlags(v, n, false)
		}
		if n == len(v.args) || !in.isGroup(v) || isFlag(v.args[n]) && !v.isFlagCommand(n) {
			return
		}
		if n == 0 && v.family != nil && has(v.family.channels, v.args[n].text) {
			v.names = append(v.names, v.name())
		} else {
			v.names = append(v.names, v.name()+" "+v.args[n].text)
		}
	}
}

// isFlagCommand recognises a subcommand that is spelled like a flag: brew --prefix.
func (v *invocation) isFlagCommand(n int) bool {
	return v.family != nil && n == v.root && v.family.index.readers.exact[v.args[n].text] != nil
}

// subcommand returns names[n] as the rows of its family have it.
func (v *invocation) subcommand(n int) string {
	return strings.TrimPrefix(v.names[n][len(v.names[v.root]):], " ")
}

func (in *inspector) isGroup(v *invocation) bool {
	return in.groups[v.name()] || v.family != nil && v.family.isGroup(v.subcommand(len(v.names)-1))
}

// programAt returns the row that says how names[n] uses its operands, or nil.
func (in *inspector) programAt(v *invocation, n int) *program {
	if v.family == nil || n < v.root {
		return in.programs[v.names[n]]
	}
	if found := v.family.index.readers.find(v.subcommand(n)); len(found) > 0 && !slices.ContainsFunc(v.args[:n], isNoSubcommand) {
		return found[0]
	}
	return nil
}

// isNoSubcommand finds a word that may fit a row and yet be something else to the program.
func isNoSubcommand(w word) bool {
	return isPattern(w) || w.text == "" || strings.ContainsAny(w.text, " \t\n")
}

func (in *inspector) risksAt(v *invocation, n int) []*risk {
	if v.family == nil || n < v.root {
		return in.risks[v.names[n]]
	}
	return append(v.family.index.risks.find(v.subcommand(n)), in.risks[v.names[n]]...)
}

// skipGlobalFlags sets aside the flags that follow n subcommands: all of them, or else those that are known.
func (in *inspector) skipGlobalFlags(v *invocation, n int, all bool) {
	f, args := v.family, v.args[n:]
	if len(args) < 2 || !isFlag(args[0]) {
		return
	}
	a, end, known := f.readGlobalFlags(args, all)
	if !all && end == len(args) {
		return // no subcommand follows
	}
	skipped := args[:end]
	v.setAside(n, end, a.uses(f.targets) || n > v.root && a.values != nil)
	v.around.retargeted = v.around.retargeted || n == v.root && a.uses(f.contexts)
	// A pattern may expand to a value and a subcommand. A loop's variable is one of its matches.
	several := slices.ContainsFunc(a.values, func(value flagValue) bool {
		return isPattern(value.word) && (!value.expanded || !has(f.folder, value.flag))
	})
	if !in.followFlags(&wrapper{values: f.values, folder: f.folder}, a) || !known || several || hidesFlag(a) || slices.ContainsFunc(skipped, isUnknown) ||
		mentions(skipped, "*git@* "+f.never, f.values) || f.misdirects(skipped) {
		v.around.doubt = "a global flag may change what it does"
	}
	v.Hidden = v.Hidden || mentions(a.valuesOf(f.risky), "alias.*", "")
	v.Reads = in.paths(v.Reads, Path{Guessed: true, NameOnly: true}, a.valuesOf(f.risky)...)
}

// setAside takes count words from after n subcommands, and keeps the spellings with and without them.
func (v *invocation) setAside(n, count int, partial bool) {
	if count == 0 {
		return
	}
	if v.Spellings == nil {
		v.Spellings = []Spelling{{Words: v.words()}}
	}
	v.global, v.args = append(v.global, v.args[n:n+count]...), append(v.args[:n:n], v.args[n+count:]...)
	v.Spellings = append(v.Spellings, Spelling{v.words(), partial || v.Spellings[len(v.Spellings)-1].Partial})
}

// readGlobalFlags returns the leading flags that may matter, how many words all of them take, and whether each is known.
func (f *family) readGlobalFlags(args []word, all bool) (a arguments, end int, known bool) {
	valued, known := f.values+" "+f.risky+" "+f.folder, true
	for end < len(args) && isFlag(args[end]) {
		flag := args[end].text
		name, _, _ := strings.Cut(flag, "=")
		switch {
		case has(f.flags, flag):
			end++
			continue
		case end+1 < len(args) && isVerbatim(args[end+1]) && matchesAny(f.presets, flag+":"+strings.ToLower(args[end+1].text)):
			end += 2
			continue
		case has(valued, name), !f.apart && has(valued, flag[:2]):
		case !all:
			return a, end, known
		default:
			known = false
		}
		end += 1 + a.takeFlag(args[end:], valued)
	}
	return a, end, known
}

// onlyExplains says whether a command of a family asks for help or for the version, and nothing else.
func (v *invocation) onlyExplains() bool {
	f := v.family
	if f == nil || f.others == "" || len(v.args) == v.root || len(v.args) > maxHelpWords || slices.ContainsFunc(v.args, isNoSubcommand) {
		return false
	}
	words, help := texts(v.args[v.root:]), cmp.Or(f.help, "--help -h")
	if has(f.channels, words[0]) && len(words) > 1 {
		words = words[1:]
	}
	switch last := len(words) - 1; {
	case last == 0 && (words[0] == "--version" || words[0] == "--help"):
		return true
	case has(help, words[last]):
		return f.knows(words[:last])
	}
	return words[0] == "help" && f.index.readers.exact["help"] == nil && f.knows(words[1:])
}

// knows says whether words are a command of the family, with no operand.
func (f *family) knows(words []string) bool {
	for n, w := range words {
		if !isSubcommand(w) || !f.isGroup(strings.Join(words[:n], " ")) {
			return false
		}
	}
	command := strings.Join(words, " ")
	return f.isGroup(command) || f.index.readers.find(command) != nil || f.index.others.find(command) != nil
}

// judgeService finds what takes a reader beyond the service or registry that it is set up for.
func (v *invocation) judgeService(p *program, a arguments, args []word, risky bool) bool {
	switch {
	case !p.usesService():
		return false
	case p.packages && slices.ContainsFunc(a.operands, func(w word) bool { return !isPackageName(w.text) }):
		v.add(annotations.ProcessExecution, v.names[0]+" is given a file or an address, whose code it may run")
	case p.family.misdirects(args):
		v.add(annotations.NetworkOpenWorld, v.names[0]+" may connect to another host")
	case slices.ContainsFunc(args, func(w word) bool { return mayExpandToAnything(w, risky) }):
		v.add(annotations.ProcessExecution, v.names[0]+" is given a pattern that may expand to any word")
	case p.only != "" && hidesFlag(a):
		v.add(annotations.ProcessExecution, v.names[0]+" is given a value that may be a flag")
	default:
		return false
	}
	return true
}

// mayExpandToAnything finds a pattern with no fixed start. Where some words are risky, that start must be a key=.
func mayExpandToAnything(w word, risky bool) bool {
	wildcard := strings.IndexAny(w.text, "*?[")
	return w.glob && !w.dynamic && (wildcard <= 0 || risky && !strings.Contains(w.text[:wildcard], "="))
}

// hidesFlag says whether a mistake about which flags take a value could hide one.
func hidesFlag(a arguments) bool {
	looksLikeFlag := func(w word) bool { return isFlag(w) && (w.text[1] < '0' || w.text[1] > '9') }
	return slices.ContainsFunc(a.operands, looksLikeFlag) || slices.ContainsFunc(a.values, func(f flagValue) bool { return looksLikeFlag(f.word) })
}

// misdirects says whether an argument could take a command to another host.
func (f *family) misdirects(args []word) bool {
	if slices.ContainsFunc(args, f.namesOtherHost) || f.repositories && slices.ContainsFunc(args, namesHostedRepository) {
		return true
	}
	for label := range strings.FieldsSeq(f.labels) {
		for i := range args {
			if strings.ContainsAny(valueOfLabel(label, args[i:]), `/\#?@:%`) { // which would end the host's name: --region evil.example/
				return true
			}
		}
	}
	return false
}

// valueOfLabel returns what the first word gives a label, if it has that.
func valueOfLabel(label string, args []word) string {
	text := args[0].text
	name, value, attached := strings.Cut(text, "=")
	switch {
	case label[0] != '-':
		_, value, _ = strings.Cut(text, label)
		value, _, _ = strings.Cut(value, "/")
	case len(label) == 2 && len(text) > 2 && text[:2] == label:
		return text[2:]
	case !abbreviates(name, label):
		return ""
	case !attached && len(args) > 1:
		return args[1].text
	}
	return value
}

func (f *family) namesOtherHost(w word) bool {
	before, rest, found := strings.Cut(w.text, "://")
	if !found {
		return false
	}
	if isFlag(w) {
		_, before, _ = strings.Cut(before, "=")
	}
	host, _, _ := strings.Cut(rest, "/")
	for address := range strings.FieldsSeq(f.addresses) {
		scheme, pattern, _ := strings.Cut(address, "://")
		if before == scheme && (pattern == "*" || strings.Count(host, ".") == strings.Count(pattern, ".") && isHostName(host) && matchesGlob(pattern, host)) {
			return strings.Contains(rest, "://")
		}
	}
	return true
}

func isHostName(s string) bool {
	return strings.Trim(s, "abcdefghijklmnopqrstuvwxyz0123456789.-") == ""
}

// namesHostedRepository recognises git@HOST:REPO and HOST/OWNER/REPO.
func namesHostedRepository(w word) bool {
	return !strings.Contains(w.text, "://") && (strings.Contains(w.text, "git@") || strings.Count(w.text, "/") >= 2 && !strings.HasPrefix(w.text, "github.com/"))
}

// isPackageName tells name, name@1.2 and @scope/name from a file, a folder or a repository.
func isPackageName(s string) bool {
	if scoped, ok := strings.CutPrefix(s, "@"); ok {
		s = strings.Replace(scoped, "/", "-", 1)
	}
	return !strings.ContainsAny(s, `/\:`) && !strings.Contains(s, "@.") && !strings.Contains(s, "@~") && !matchesAny(packageFiles, strings.ToLower(s))
}
