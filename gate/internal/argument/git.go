package argument

import (
	"slices"

	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// The arguments that name a repository: the first in any tool, the others in a tool that runs git.
var (
	repositoryNames       = []string{"repopath", "repositorypath", "repodir", "reporoot", "gitdir"}
	repositoryFolderNames = []string{"repo", "repository", "path", "dir", "directory", "folder", "cwd", "workdir", "workingdir", "workingdirectory", "projectpath"}
)

// gitCommand returns the subcommand that a tool may run, and whether its name says git.
func gitCommand(name []string, properties wire.JSON) (command string, named bool) {
	if i := slices.Index(name, "git"); i >= 0 {
		return name[min(i+1, len(name)-1)], true
	}
	for key := range properties.Members() {
		if len(name) > 0 && slices.Contains(repositoryNames, lexicon.Normalize(key)) {
			return name[len(name)-1], false
		}
	}
	return "", false
}

// NamesRepository reports whether an argument of a tool that runs git says where.
func NamesRepository(key string) bool {
	name := lexicon.Normalize(key)
	return slices.Contains(repositoryNames, name) || slices.Contains(repositoryFolderNames, name)
}
