package argument

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// gitCommand returns the subcommand that a tool may run, and whether its name says git.
func gitCommand(name []string, properties wire.JSON) (command string, named bool) {
	if i := slices.IndexFunc(name, gitNames.Has); i >= 0 {
		return name[min(i+1, len(name)-1)], true
	}
	for key := range properties.Members() {
		if len(name) > 0 && repositoryNames.Has(lexicon.Normalize(key)) {
			return name[len(name)-1], false
		}
	}
	return "", false
}

// RefKind says whether an argument names a branch, tag or commit.
type RefKind uint8

// The answers.
const (
	NoRef     RefKind = iota
	RefOrPath         // git's operand, which may be either
	OnlyRef
)

func (t *Traits) refKind(role Role, words, about []string) RefKind {
	if n := len(words); n > 1 && refSuffixes.Has(words[n-1]) {
		words = words[:n-1]
	}
	name, git := strings.Join(words, ""), t.Git || t.ChecksOut
	switch {
	case role.Kind != Unknown && role.Kind != Path || role.MaybeFile:
		return NoRef
	case role.Kind == Unknown && refWords.Has(words[len(words)-1]), git && gitRefNames.Has(name):
		return OnlyRef
	case !operandNames.Has(name):
		return NoRef
	case refWords.HasAny(about) && !fileWords.HasAny(about) && (git || role.Kind == Unknown):
		if t.ChecksOut {
			return RefOrPath
		}
		return OnlyRef
	case t.ChecksOut && role.Kind == Path, git && role.Kind == Unknown, git && refWords.HasAny(about):
		return RefOrPath
	}
	return NoRef
}

// MakesBranch reports whether a checkout is told to create the branch that it names.
func (t *Traits) MakesBranch(arguments wire.JSON) bool {
	for key, value := range arguments.Members() {
		if value.IsTrue() && newBranchFlags.Has(lexicon.Normalize(key)) && !t.Unlisted(key) {
			return true
		}
	}
	return false
}

// LocalGitCommands change no repository but the local one. Servers add set and clear, for their working folder.
var LocalGitCommands = lexicon.NewSet(`add am apply bisect branch checkout cherry clean clear clone commit create fetch gc init merge mv notes pull
	rebase reflog remote reset restore revert rm set stash submodule switch tag worktree`)
