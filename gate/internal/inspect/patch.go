package inspect

import (
	"strconv"
	"strings"

	"github.com/mcpgate/mcpgate/gate/internal/argument"
)

// patchHeaders open the lines that name a file, in the formats of diff, git and apply_patch.
var patchHeaders = []string{
	"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:",
	"rename from ", "rename to ", "copy from ", "copy to ", "Index: ", "+++ ",
}

// patch reads the files that a patch changes, and reports whether it names any.
func (in *inspection) patch(text string, dirs []string) bool {
	seen := map[string]bool{"": true, "/dev/null": true}
	note := func(name string) {
		name, _, _ = strings.Cut(strings.TrimSpace(name), "\t")
		if unquoted, err := strconv.Unquote(name); err == nil {
			name = unquoted
		}
		// The first name of a path is dropped or not, as the program is told.
		first, stripped, _ := strings.Cut(name, "/")
		prefixed := first == "a" || first == "b"
		for i, reading := range [...]string{name, stripped} {
			if !seen[reading] && !(i == 1 && first == "") {
				seen[reading] = true
				in.path(reading, argument.Role{Kind: argument.Path, Output: true}, dirs, prefixed == (i == 0))
			}
		}
	}
	previous := ""
	for line := range strings.Lines(text) {
		// A changed line starts with one sign, but a whole patch may be indented.
		line = strings.TrimLeft(strings.TrimRight(line, "\r\n"), " \t")
		for _, header := range patchHeaders {
			if len(line) > len(header) && strings.EqualFold(line[:len(header)], header) {
				note(line[len(header):])
			}
		}
		switch {
		case strings.HasPrefix(line, "+++ ") && strings.HasPrefix(previous, "--- "):
			note(previous[len("--- "):])
		case strings.HasPrefix(line, "--- ") && strings.HasPrefix(previous, "*** ") && !strings.HasSuffix(line, "----"):
			note(previous[len("*** "):])
			note(line[len("--- "):])
		case strings.HasPrefix(line, "diff --git "):
			for _, name := range gitNames(line[len("diff --git "):]) {
				note(name)
			}
		case strings.HasSuffix(line, " mode 120000"):
			in.leaveUnread("The patch makes a link, which may lead anywhere.")
		}
		previous = line
	}
	return len(seen) > 2
}

// gitNames splits "a/one b/other", which is all that names an empty or binary file.
func gitNames(pair string) []string {
	for _, second := range []string{` "`, " b/", " "} {
		if i := strings.LastIndex(pair, second); i > 0 {
			return []string{pair[:i], pair[i+1:]}
		}
	}
	return []string{pair}
}
