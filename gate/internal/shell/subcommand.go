package shell

import (
	"slices"
	"strings"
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
	v.Reads = in.paths(v.Reads, Path{}, a.valuesOf(f.files)...)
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

// spellWithoutChannel lets a rule against `gcloud secrets` match `gcloud beta secrets`.
func (v *invocation) spellWithoutChannel() {
	if v.family == nil || len(v.Words) < 2 || !has(v.family.channels, v.Words[1]) {
		return
	}
	if v.Spellings == nil {
		v.Spellings = []Spelling{{Words: v.Words}}
	}
	v.Spellings = append(v.Spellings, Spelling{slices.Concat(v.Words[:1], v.Words[2:]), true})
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
