package shell

import (
	"slices"
	"strings"
)

// arguments is a command line split as getopt would.
type arguments struct {
	flags    []string
	values   []flagValue
	operands []word
	// late holds the words from the first flag after an operand. BSD's getopt takes them as operands.
	late []word
}

type flagValue struct {
	flag string
	word
}

func isFlag(w word) bool { return len(w.text) > 1 && w.text[0] == '-' }

// split separates flags from operands. valued lists the flags that take a value.
func split(args []word, valued string) arguments { return splitKnowing(args, valued, "") }

// splitKnowing is split for a program whose switches may be words with one dash, such as -json.
func splitKnowing(args []word, valued, switches string) (a arguments) {
	for i := 0; i < len(args); i++ {
		if a.late == nil && len(a.operands) > 0 && isFlag(args[i]) {
			a.late = args[i:]
		}
		switch {
		case args[i].text == "--":
			a.operands = append(a.operands, args[i+1:]...)
			return a
		case isFlag(args[i]) && has(switches, args[i].text):
			a.flags = append(a.flags, args[i].text)
		case isFlag(args[i]):
			i += a.takeFlag(args[i:], valued)
		default:
			a.operands = append(a.operands, args[i])
		}
	}
	return a
}

// takeFlag reads the flags in the first word, and returns how many more words it used.
func (a *arguments) takeFlag(args []word, valued string) int {
	w := args[0]
	name, _, attached := strings.Cut(w.text, "=")
	if strings.HasPrefix(name, "--") || len(name) > 2 && has(valued, name) {
		a.flags = append(a.flags, name)
		if attached {
			a.values = append(a.values, flagValue{name, w.after("=")})
		}
		if attached || !has(valued, name) {
			return 0
		}
	} else if a.takeCluster(w, valued) {
		return 0
	}
	if len(args) == 1 {
		return 0
	}
	a.values = append(a.values, flagValue{a.flags[len(a.flags)-1], args[1]})
	return 1
}

// takeCluster reads -abc, and says whether it is complete without the next word.
func (a *arguments) takeCluster(w word, valued string) bool {
	var seen [256]bool
	for i := 1; i < len(w.text); i++ {
		if seen[w.text[i]] {
			continue
		}
		seen[w.text[i]] = true
		flag := "-" + w.text[i:i+1]
		a.flags = append(a.flags, flag)
		if has(valued, flag) {
			if i+1 < len(w.text) {
				a.values = append(a.values, flagValue{flag, w.after(w.text[:i+1])})
			}
			return i+1 < len(w.text)
		}
	}
	return true
}

// uses says whether a flag in the list is given, perhaps abbreviated.
func (a *arguments) uses(list string) bool {
	for entry := range strings.FieldsSeq(list) {
		if slices.ContainsFunc(a.flags, func(flag string) bool { return abbreviates(flag, entry) }) {
			return true
		}
	}
	return false
}

// usesExactly says whether a flag in the list is given in full.
func (a *arguments) usesExactly(list string) bool {
	return slices.ContainsFunc(a.flags, func(flag string) bool { return has(list, flag) })
}

func abbreviates(flag, full string) bool {
	return flag == full || len(flag) > 2 && flag[1] == '-' && strings.HasPrefix(full, flag)
}

// usesOnly says whether every flag is in the list, in full.
func (a *arguments) usesOnly(list string) bool {
	return !slices.ContainsFunc(a.flags, func(flag string) bool { return !has(list, flag) && !isNumber(flag[1:]) })
}

func (a *arguments) valuesOf(list string) (values []word) {
	for _, v := range a.values {
		if has(list, v.flag) {
			values = append(values, v.word)
		}
	}
	return values
}

// mentions says whether any word matches one of the patterns. It looks at every word, also after --,
// so that a mistake about which flags take a value cannot hide one.
func mentions(args []word, patterns, valued string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if slices.ContainsFunc(args, func(w word) bool { return mentionedBy(w, pattern, valued) }) {
			return true
		}
	}
	return false
}

func mentionedBy(w word, pattern, valued string) bool {
	if pattern[0] != '-' || pattern == "--" || strings.HasSuffix(pattern, "*") {
		return matches(pattern, strings.ToLower(w.text))
	}
	if !isFlag(w) {
		return false
	}
	if len(pattern) == 2 && w.text[1] != '-' {
		at := strings.IndexByte(w.text, pattern[1])
		for flag := range strings.FieldsSeq(valued) {
			if at > 0 && len(flag) == 2 && strings.IndexByte(w.text[:at], flag[1]) > 0 {
				return false // the letter is part of a value
			}
		}
		return at > 0
	}
	name, _, _ := strings.Cut(w.text, "=")
	return abbreviates(name, pattern) || pattern[1] != '-' && strings.EqualFold(name, pattern)
}
