package shell

import (
	"slices"
	"strings"
)

// codeVerbs run or install whatever code their operand names.
const codeVerbs = "run exec eval x dlx install i add get"

// IsNarrowPrefix reports whether all commands that start with a grant's words do one kind of thing.
// An interpreter's do not, even as a test runner, nor do those whose next word may be a subcommand or name code.
func IsNarrowPrefix(grant string) bool {
	words := strings.Fields(grant)
	if slices.ContainsFunc(words, isInterpreter) || has(codeVerbs, words[len(words)-1]) && words[0] != "git" {
		return false
	}
	return len(words) > 1 || Inspect(grant + " deploy").Commands[0].Grant == grant
}

func isInterpreter(program string) bool {
	return interpreters.Has(strings.TrimRight(program, "0123456789.")) || has(shells, program)
}
