package shell

import (
	"cmp"
	"slices"
	"strings"
)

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
