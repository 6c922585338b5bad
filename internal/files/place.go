// Package files says where a path leads and what kind of file is there, from
// its text alone. Paths are kept with forward slashes on every system.
package files

import (
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Locator holds what is needed to make sense of a path.
type Locator struct {
	Home string
	// Dirs holds the folders that a relative path may be based on.
	Dirs []string
	// Disk may be nil.
	Disk Disk
}

// Disk is a view of the machine's files, as gate.Disk describes it.
type Disk interface {
	Resolve(path string) []string
	ReadDir(path string) ([]fs.DirEntry, error)
	ReadFile(path string) ([]byte, error)
}

// Place is everywhere that one path may lead.
type Place struct {
	// Forms holds the cleaned path, as written and as resolved, on every base.
	Forms []string
	// Glob means that the forms are shell patterns.
	Glob bool
	// real holds the resolved forms, and folded what Fold makes of Forms.
	real, folded []string
}

// Locate reads a path or file: URL in every way that a server might.
func (l Locator) Locate(text string) Place {
	var p Place
	for _, spelling := range spellings(text) {
		spelling = expandHome(spelling, l.Home)
		if isAbsolute(spelling) || len(l.Dirs) == 0 {
			p.add(spelling, l.Disk)
			continue
		}
		for _, dir := range l.Dirs {
			p.add(slashed(dir)+"/"+spelling, l.Disk)
		}
	}
	return p
}

func (p *Place) add(written string, disk Disk) {
	cleaned := clean(written)
	p.addForm(cleaned)
	// Some servers clean a path and then open it; others leave ".." to the
	// system, which applies it after following links.
	routes := []string{cleaned}
	if strings.Contains(written, "..") {
		routes = append(routes, written)
	}
	for _, route := range routes {
		targets := []string{cleaned}
		if disk != nil && isAbsolute(route) {
			targets = disk.Resolve(filepath.FromSlash(route))
		}
		for _, target := range targets {
			target = clean(filepath.ToSlash(target))
			p.addForm(target)
			if !slices.Contains(p.real, target) {
				p.real = append(p.real, target)
			}
		}
	}
}

func (p *Place) addForm(form string) {
	if !slices.Contains(p.Forms, form) {
		p.Forms, p.folded = append(p.Forms, form), append(p.folded, Fold(form))
	}
}

func spellings(text string) []string {
	text, _, _ = strings.Cut(text, "\x00")
	if trimmed := strings.TrimSpace(text); IsURL(trimmed) {
		return []string{fromURL(trimmed)}
	}
	list := []string{slashed(text)}
	if bare := strings.Trim(text, " \t\r\n\"'"); bare != text {
		list = append(list, slashed(bare))
	}
	if runtime.GOOS != "windows" && strings.Contains(text, `\`) && !hasDrive(list[0]) {
		list = append(list, text) // here a backslash is also a letter
	}
	return list
}

// IsURL reports whether text is a file: URL.
func IsURL(text string) bool { return len(text) > 5 && strings.EqualFold(text[:5], "file:") }

func fromURL(text string) string {
	rest := slashed(text[len("file:"):])
	if i := strings.IndexAny(rest, "?#"); i >= 0 {
		rest = rest[:i]
	}
	if decoded, err := url.PathUnescape(rest); err == nil {
		rest = slashed(decoded)
	}
	if after, ok := strings.CutPrefix(rest, "//"); ok {
		rest = after
		if host, local, _ := strings.Cut(after, "/"); strings.EqualFold(host, "localhost") || host == "127.0.0.1" {
			rest = "/" + local
		}
	}
	if local := strings.TrimPrefix(rest, "/"); hasDrive(local) {
		return local
	}
	return rest
}

func slashed(text string) string {
	text = strings.ReplaceAll(text, `\`, "/")
	for _, device := range []string{"//?/", "//./"} {
		if rest, ok := strings.CutPrefix(text, device); ok && hasDrive(rest) {
			return rest
		}
	}
	return text
}

var homeVariables = []struct{ name, below string }{
	{"~", ""}, {"$HOME", ""}, {"${HOME}", ""}, {"%USERPROFILE%", ""}, {"$env:USERPROFILE", ""},
	{"%APPDATA%", "/AppData/Roaming"}, {"%LOCALAPPDATA%", "/AppData/Local"},
}

func expandHome(text, home string) string {
	if home == "" || text == "" || !strings.ContainsAny(text[:1], "~$%") {
		return text
	}
	home = slashed(home)
	first, _, _ := strings.Cut(text, "/")
	for _, variable := range homeVariables {
		if strings.EqualFold(first, variable.name) {
			return home + variable.below + text[len(first):]
		}
	}
	if strings.HasPrefix(first, "~") && !strings.ContainsAny(first, "$.") {
		return path.Join(path.Dir(home), first[1:]) + text[len(first):] // ~user
	}
	return text
}

func hasDrive(p string) bool {
	return len(p) >= 2 && p[1] == ':' && 'a' <= p[0]|0x20 && p[0]|0x20 <= 'z' && (len(p) == 2 || p[2] == '/')
}

func isAbsolute(p string) bool { return strings.HasPrefix(p, "/") || hasDrive(p) }

func clean(p string) string {
	if hasDrive(p) {
		return strings.ToUpper(p[:2]) + path.Clean("/"+p[2:])
	}
	return path.Clean(p)
}

// LooksLikePath reports whether text is a path whatever it is called.
func LooksLikePath(text string) bool {
	start := slashed(text[:min(len(text), 8)])
	rooted := isAbsolute(start) || IsURL(start) || strings.HasPrefix(start, "~/") || strings.HasPrefix(start, "./") || strings.HasPrefix(start, "../")
	return rooted && !strings.Contains(text, "\n")
}

// Fold gives the same text to paths that some file system treats as one: in
// any case or Unicode form, with trailing dots or spaces, or with a stream.
func Fold(p string) string {
	p = strings.ToLower(norm.NFKC.String(p))
	if !strings.ContainsAny(p, " :") && !strings.Contains(p, "./") && !strings.HasSuffix(p, ".") {
		return p
	}
	names := strings.Split(p, "/")
	for i, name := range names {
		if i > 0 || !hasDrive(name) {
			name, _, _ = strings.Cut(name, ":")
		}
		if name = strings.TrimRight(name, ". "); name != "" {
			names[i] = name
		}
	}
	return strings.Join(names, "/")
}

// Within reports whether the cleaned path p is folder or below it.
func Within(folder, p string) bool {
	if folder == "." {
		return !isAbsolute(p) && !Within("..", p)
	}
	rest, ok := strings.CutPrefix(p, folder)
	return ok && (rest == "" || rest[0] == '/' || strings.HasSuffix(folder, "/"))
}

// Inside reports whether every form of the place is within one of the folders.
// A pattern never is, as the links among its matches are unknown.
func (p *Place) Inside(folders []string) bool {
	for _, form := range p.Forms {
		if !slices.ContainsFunc(folders, func(folder string) bool { return Within(folder, form) }) {
			return false
		}
	}
	return !p.Glob
}

// Under reports whether the place may be the folded path target or below it.
func (p *Place) Under(target string) bool {
	return slices.ContainsFunc(p.folded, func(form string) bool {
		return Within(target, form) || p.Glob && strings.Count(form, "/") >= strings.Count(target, "/") && sharePrefix(form, target)
	})
}

// Holds reports whether the folded path target may be the place or below it.
func (p *Place) Holds(target string) bool {
	return slices.ContainsFunc(p.folded, func(form string) bool {
		return Within(form, target) || p.Glob && strings.Count(form, "/") <= strings.Count(target, "/") && sharePrefix(form, target)
	})
}

// sharePrefix reports whether a glob matches target for as far as both go.
func sharePrefix(glob, target string) bool {
	patterns, names := strings.Split(glob, "/"), strings.Split(target, "/")
	for i := range min(len(patterns), len(names)) {
		if !matchName(patterns[i], names[i]) {
			return false
		}
	}
	return true
}

// matchName matches as a shell does: a wildcard skips names that start with a dot.
func matchName(pattern, name string) bool {
	if strings.HasPrefix(name, ".") && strings.IndexAny(pattern, "*?") == 0 {
		return false
	}
	ok, err := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	return ok || err != nil
}

// Native returns the files that the place leads to, or none if they cannot be named.
func (p *Place) Native() []string {
	var native []string
	for _, target := range p.real {
		if p.Glob || !isAbsolute(target) {
			return nil
		}
		native = append(native, filepath.FromSlash(target))
	}
	return native
}

// Folders returns the folders that the place is really in. It gives the place
// itself when asked to, and rather than a folder as wide as home.
func (p *Place) Folders(home string, itself bool) []string {
	folders := slices.Clone(p.real)
	for i, target := range folders {
		parent := path.Dir(target)
		if !itself && parent != "/" && path.Base(parent) != ".." && (len(parent) != 2 || !hasDrive(parent)) && !Within(parent, slashed(home)) {
			folders[i] = parent
		}
	}
	return folders
}
