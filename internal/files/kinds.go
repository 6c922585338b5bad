package files

import (
	"path"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// Secret reports whether the place may hold credentials.
func (p *Place) Secret() bool { return p.any(isSecret) }

// IsSecret reports whether a file with this absolute path may hold credentials.
func IsSecret(file string) bool { return isSecret(Fold(slashed(file))) }

// IsClientConfig reports whether a file with this absolute path is an MCP client's list of servers.
func IsClientConfig(file string) bool { return clientConfigs.has(Fold(slashed(file))) }

// Accounts reports whether the place says who may log in to the machine.
func (p *Place) Accounts() bool { return p.any(accounts.has) }

// Executed reports whether something runs what is written to the place.
func (p *Place) Executed() bool { return p.any(executed.has) }

// ClientConfig reports whether the place is an MCP client's list of servers.
func (p *Place) ClientConfig() bool { return p.any(clientConfigs.has) }

// ClientFolder reports whether the place is a folder that holds such a list.
func (p *Place) ClientFolder() bool {
	return p.any(func(form string) bool {
		return slices.ContainsFunc(clientConfigs.tails, func(tail string) bool { return hasTail(form, path.Dir(tail)) })
	})
}

// any tries each form and, for a pattern, the well-known names that it matches.
func (p *Place) any(is func(string) bool) bool {
	return slices.ContainsFunc(p.folded, func(form string) bool { return is(form) || p.Glob && slices.ContainsFunc(instances(form), is) })
}

// Selective reports whether a pattern picks files by their names, as * and *.json do not.
func (p *Place) Selective() bool { return slices.ContainsFunc(p.folded, isSelective) }

func isSelective(glob string) bool {
	dir, name := path.Split(glob)
	stem := strings.ReplaceAll(name, "*", "")
	return !strings.HasPrefix(name, "*") || stem != "" && stem[0] != '.' || strings.HasPrefix(path.Base(dir), ".") && len(path.Base(dir)) > 1
}

// instances fills a pattern's last two names with well-known ones. A file name
// such as * or *.json is not aimed at any of them unless its folder is a hidden one.
func instances(glob string) []string {
	dir, name := path.Split(glob)
	above, folder := path.Split(strings.TrimSuffix(dir, "/"))
	folders, names := []string{folder}, []string{name}
	stem := strings.ReplaceAll(name, "*", "")
	selective := isSelective(glob)
	if stem != "" {
		names = append(names, stem)
	}
	for _, known := range wellKnown {
		if strings.IndexAny(folder, "*?") != 0 && folder != known && matchName(folder, known) {
			folders = append(folders, known)
		}
		if selective && matchName(name, known) {
			names = append(names, known)
		}
	}
	var found []string
	for _, f := range folders {
		for _, n := range names {
			found = append(found, path.Join(above, f, n))
		}
	}
	return found
}

// pathSet describes files by their folded paths.
type pathSet struct {
	tails    []string // the last names of the path
	folders  []string // names that the path is or goes through
	suffixes []string // ends of the file's name
	prefixes []string // starts of the file's name
	globs    []string // patterns for the last names of the path
}

func (f *pathSet) has(p string) bool {
	name := p[strings.LastIndexByte(p, '/')+1:]
	return slices.ContainsFunc(f.tails, func(tail string) bool { return hasTail(p, tail) }) ||
		slices.ContainsFunc(f.suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) }) ||
		slices.ContainsFunc(f.prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) ||
		slices.ContainsFunc(f.folders, func(folder string) bool { return lexicon.Delimited(p, folder, "/") }) ||
		slices.ContainsFunc(f.globs, func(glob string) bool { return matchesTail(p, glob) })
}

func matchesTail(p, glob string) bool {
	start := len(p)
	for range strings.Count(glob, "/") + 1 {
		start = strings.LastIndexByte(p[:max(start, 0)], '/')
	}
	ok, _ := path.Match(glob, p[start+1:]) // the tables' patterns are well-formed
	return ok
}

func hasTail(p, tail string) bool {
	rest := len(p) - len(tail)
	return rest >= 0 && (rest == 0 || p[rest-1] == '/') && tail != "." && p[rest:] == tail
}

func isSecret(p string) bool {
	if dir, name := path.Split(p); strings.HasPrefix(name, ".") && slices.Contains(swapSuffixes, path.Ext(name)) &&
		secrets.has(dir+strings.TrimSuffix(name[1:], path.Ext(name))) {
		return true // an editor's copy
	}
	for _, suffix := range backupSuffixes {
		p = strings.TrimSuffix(p, suffix)
	}
	environ := strings.HasPrefix(p, "/proc/") && hasTail(p, "environ")
	return environ || (secrets.has(p) || namedAsSecrets(path.Base(p)) || isSecretValue(p)) && !harmless.has(p)
}

// isSecretValue finds files such as secrets/db_password, which containers mount.
func isSecretValue(p string) bool {
	dir, name := path.Split(strings.TrimSuffix(p, ".txt"))
	return hasTail(dir, "secrets/") && slices.ContainsFunc(valueEndings, func(end string) bool { return strings.HasSuffix(name, end) })
}

// namedAsSecrets finds data files such as db-credentials.json and secrets.prod.yaml.
func namedAsSecrets(name string) bool {
	if !slices.Contains(dataExtensions, path.Ext(name)) {
		return false
	}
	name = strings.ReplaceAll(name, "_", "-")
	contains := func(part string) bool { return strings.Contains(name, part) }
	if slices.ContainsFunc(madeUpParts, contains) {
		return false
	}
	return slices.ContainsFunc(secretParts, contains) || path.Ext(name) == ".json" && slices.ContainsFunc(accountParts, contains)
}
