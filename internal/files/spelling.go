package files

import (
	"net/url"
	"path"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// spellings returns the paths that a server might take text for, before they
// are based on a folder. The first is the likeliest.
func (l Locator) spellings(text string) []string {
	text, _, _ = strings.Cut(text, "\x00")
	if isPlain(text) {
		return []string{text}
	}
	var list []string
	add := func(more ...string) {
		for _, spelling := range more {
			if !slices.Contains(list, spelling) {
				list = append(list, spelling)
			}
		}
	}
	if trimmed := strings.TrimSpace(text); IsURL(trimmed) {
		add(fromURL(trimmed)...)
	} else {
		bare := strings.Trim(text, " \t\r\n\"'")
		writings := []string{slashed(text), slashed(bare)}
		if strings.HasPrefix(l.Home, "/") && strings.Contains(text, `\`) && !isAbsolute(slashed(bare)) {
			writings = append(writings, text, bare) // here a backslash is a letter, also after ~/
		}
		for _, written := range writings {
			add(l.expansions(written)...)
			add(withoutPathspecMagic(written)...)
			if decoded, err := url.PathUnescape(written); err == nil && decoded != written && !l.Decoded {
				add(slashed(decoded))
			}
		}
	}
	for _, spelling := range list {
		add(l.onWindows(spelling)...)
	}
	if l.mayBeLiteral(text) {
		add(text, slashed(text))
	}
	return list
}

// isPlain reports whether text has only one reading.
func isPlain(text string) bool {
	return text != "" && !strings.ContainsAny(text, "\\:%~$\"' \t\r\n") && !strings.HasPrefix(text, "//")
}

// mayBeLiteral reports whether a server may open text just as it is. Nearly all
// expand ~/, so there that counts only if it would lead somewhere.
func (l Locator) mayBeLiteral(text string) bool {
	first, _, _ := strings.Cut(text, "/")
	switch {
	case runtime.GOOS == "windows" && IsURL(text), hasDrive(slashed(text)) && !l.onPOSIX():
		return false
	case first != "~" && !l.Decoded, strings.Contains(text, ".."):
		return true
	}
	return !isAbsolute(text) && (strings.Contains(text, `\`) || l.Disk != nil && slices.ContainsFunc(l.Dirs, func(dir string) bool {
		_, err := l.Disk.ReadDir(dir + "/" + first)
		return isAbsolute(slashed(dir)) && err == nil
	}))
}

// OpensAsName reports whether a web address may lead to a file if a server takes
// it for a relative name: it climbs out of its scheme, or the disk has that name.
func (l Locator) OpensAsName(text string) bool {
	first, _, _ := strings.Cut(text, "/")
	return strings.Contains(text, "..") || l.Disk != nil && slices.ContainsFunc(l.Dirs, func(dir string) bool {
		_, err := l.Disk.ReadDir(dir + "/" + first)
		return err == nil || slices.ContainsFunc(l.Disk.Resolve(dir+"/"+first), func(target string) bool { return !strings.HasSuffix(target, first) })
	})
}

// onPOSIX reports whether the server is known to have no drives.
func (l Locator) onPOSIX() bool { return len(l.Dirs) > 0 && strings.HasPrefix(l.Dirs[0], "/") }

// IsURL reports whether text is a file: URL.
func IsURL(text string) bool { return len(text) > 5 && strings.EqualFold(text[:5], "file:") }

// fromURL reads a file: URL as a parser does, and as a server that only cuts off the scheme.
func fromURL(text string) []string {
	rest := slashed(text[len("file:"):])
	if after, ok := strings.CutPrefix(rest, "//"); ok {
		rest = after
		if host, local, _ := strings.Cut(after, "/"); strings.EqualFold(host, "localhost") || host == "127.0.0.1" {
			rest = "/" + local
		}
	}
	parsed := rest
	if i := strings.IndexAny(rest, "?#"); i >= 0 {
		parsed = rest[:i]
	}
	list := []string{unescape(parsed), unescape(rest), rest}
	for i, spelling := range list {
		if local := strings.TrimPrefix(spelling, "/"); hasDrive(local) {
			list[i] = local
		}
	}
	return list
}

func unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return slashed(decoded)
	}
	return text
}

// withoutPathspecMagic reads git's ":/name" and ":(glob)name".
func withoutPathspecMagic(text string) []string {
	if !strings.HasPrefix(text, ":") {
		return nil
	}
	if magic, rest, ok := strings.Cut(text, ")"); ok && strings.HasPrefix(magic, ":(") {
		return []string{rest}
	}
	return []string{strings.TrimLeft(text, ":/")}
}

func slashed(text string) string {
	text = strings.ReplaceAll(text, `\`, "/")
	for _, device := range []string{"//?/", "//./", "/??/"} {
		if rest, ok := strings.CutPrefix(text, device); ok && hasDrive(rest) {
			return rest
		}
	}
	return text
}

var homeVariables = []struct{ name, below string }{
	{"$HOME", ""}, {"${HOME}", ""}, {"%USERPROFILE%", ""}, {"$env:USERPROFILE", ""},
	{"%APPDATA%", "/AppData/Roaming"}, {"%LOCALAPPDATA%", "/AppData/Local"},
	{"$XDG_CONFIG_HOME", "/.config"}, {"${XDG_CONFIG_HOME}", "/.config"},
}

var folderVariables = []string{"$PWD", "${PWD}", "%CD%", "${workspaceFolder}", "~+"}

// expansions returns what text is once its first name is expanded.
func (l Locator) expansions(text string) []string {
	first, _, _ := strings.Cut(text, "/")
	if slices.Contains(folderVariables, first) {
		return []string{"." + text[len(first):]}
	}
	list := []string{expandHome(text, l.Home)}
	// Some servers take ~x for a name in the home folder. ~$ starts an office program's lock file.
	if len(first) > 1 && first[0] == '~' && first[1] != '$' && l.Home != "" && !l.Decoded {
		list = append(list, slashed(l.Home)+"/"+text[1:])
	}
	return list
}

func expandHome(text, home string) string {
	if home == "" || text == "" || !strings.ContainsAny(text[:1], "~$%") {
		return text
	}
	first, _, _ := strings.Cut(text, "/")
	for _, variable := range homeVariables {
		if strings.EqualFold(first, variable.name) {
			return slashed(home) + variable.below + text[len(first):]
		}
	}
	if strings.ContainsAny(first, "$.") { // more likely a file's name than a user's
		return text
	}
	return ExpandTilde(text, slashed(home))
}

// ExpandTilde expands ~ and ~user at the start of a path. It and home have forward slashes.
func ExpandTilde(text, home string) string {
	first, _, _ := strings.Cut(text, "/")
	switch user, found := strings.CutPrefix(first, "~"); {
	case !found:
		return text
	case user != "":
		home = path.Join(path.Dir(home), user)
	}
	return home + text[len(first):]
}

// onWindows returns the plain names of a path that Windows reads in a way of its own.
func (l Locator) onWindows(p string) (plain []string) {
	if len(p) > 2 && hasDrive(p[:2]) && p[2] != '/' { // C:name is in that drive's working folder
		plain = append(plain, p[2:], p[:2]+"/"+p[2:])
	}
	if share, ok := strings.CutPrefix(p, "//"); ok { // \\host\C$ is a drive, and the host may be this one
		if len(share) > 6 && strings.EqualFold(share[1:6], "/unc/") {
			share = share[6:]
		}
		if _, rest, _ := strings.Cut(share, "/"); len(rest) > 1 && rest[1] == '$' && hasDrive(rest[:1]+":"+rest[2:]) {
			plain = append(plain, rest[:1]+":"+rest[2:])
		}
	}
	for _, known := range append(plain[:len(plain):len(plain)], p) {
		plain = append(plain, longNames(known)...)
	}
	return plain
}

// onDrives returns what a path from the root is where there are drives: it is
// on the working folder's, or names one as Git Bash does.
func (l Locator) onDrives(p string) (list []string) {
	if l.onPOSIX() || !strings.HasPrefix(p, "/") || strings.HasPrefix(p, "//") {
		return nil
	}
	for _, dir := range append(l.Dirs[:len(l.Dirs):len(l.Dirs)], l.Home) {
		if hasDrive(slashed(dir)) {
			list = append(list, dir[:2]+p)
		}
	}
	if len(list) > 0 && len(p) > 2 && p[2] == '/' {
		list = append(list, p[1:2]+":"+p[2:])
	}
	return list
}

// longNames spells out the 8.3 names in a path, such as ENV~1, that may stand
// for well-known ones. Only the disk knows the others.
func longNames(p string) (list []string) {
	if !strings.Contains(p, "~") {
		return nil
	}
	const mostNames = 3
	names := strings.Split(p, "/")
	for i, found := len(names)-1, 0; i >= 0 && found < mostNames; i-- {
		stem, rest, _ := strings.Cut(strings.ToLower(names[i]), "~")
		number, extension, _ := strings.Cut(rest, ".")
		if len(number) != 1 || !unicode.IsDigit(rune(number[0])) {
			continue
		}
		for _, known := range wellKnown {
			if s, e := shortName(known); s == stem && e == extension {
				names[i], found = known, found+1
				list = append(list, strings.Join(names, "/"))
			}
		}
	}
	return list
}

func shortName(long string) (stem, extension string) {
	long = strings.TrimLeft(long, ".")
	extension = path.Ext(long)
	stem = strings.ReplaceAll(strings.TrimSuffix(long, extension), ".", "")
	extension = strings.TrimPrefix(extension, ".")
	return stem[:min(len(stem), 6)], extension[:min(len(extension), 3)]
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

// CanBeOpened reports whether text, once cleaned, is short enough to name a file.
func CanBeOpened(text string) bool {
	const longestPath, longestName = 32 << 10, 4 * 255
	if len(text) <= longestName {
		return true
	}
	text = clean(slashed(text))
	return len(text) <= longestPath && !slices.ContainsFunc(strings.Split(text, "/"), func(name string) bool { return len(name) > longestName })
}

// Fold gives the same text to paths that some file system treats as one: in any
// case or Unicode form, with trailing dots or spaces, with a stream, or through
// one of the aliases of macOS.
func Fold(p string) string {
	p = foldLetters(p)
	for _, alias := range rootAliases {
		if rest, ok := strings.CutPrefix(p, alias); ok && (rest == "" || rest[0] == '/') {
			p = path.Join("/", rest)
		}
	}
	p = strings.TrimSuffix(p, "/..namedfork/data")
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

// foldLetters folds in full, as APFS does, for which ß is ss. HFS+ skips invisible characters.
func foldLetters(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, text)
	return norm.NFKC.String(cases.Fold().String(norm.NFKC.String(text)))
}

// HasWildcard reports whether a path holds * or ?, other than in a URL or a device's prefix.
func HasWildcard(text string) bool {
	return strings.ContainsAny(text, "*?") && !strings.Contains(text, "://") && !IsURL(text) && strings.ContainsAny(strings.TrimPrefix(slashed(text), "//?/"), "*?")
}

// Alternatives splits a filter such as "*.{js,ts}|.env" into plain patterns, and
// leaves out those that exclude. It reports false if they are too many.
func Alternatives(filter string) (patterns []string, ok bool) {
	expanded, ok := expandBraces(filter)
	for _, text := range expanded {
		for pattern := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("|,; ", r) }) {
			if !strings.HasPrefix(pattern, "!") && !slices.Contains(patterns, pattern) {
				patterns = append(patterns, pattern)
			}
		}
	}
	return patterns, ok
}

// expandBraces reports false for a pattern that is too long or stands for too many.
func expandBraces(pattern string) (patterns []string, ok bool) {
	const longest, most = 1024, 256
	queue := []string{pattern}
	for i := 0; i < len(queue); i++ {
		if len(pattern) > longest || len(queue) > most {
			return nil, false
		}
		open := strings.LastIndexByte(queue[i], '{') // the innermost first
		choices, after, closed := strings.Cut(queue[i][open+1:], "}")
		if open < 0 || !closed {
			patterns = append(patterns, queue[i])
			continue
		}
		for choice := range strings.SplitSeq(choices, ",") {
			queue = append(queue, queue[i][:open]+choice+after)
		}
	}
	return patterns, true
}
