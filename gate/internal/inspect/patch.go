package inspect

import (
	"strconv"
	"strings"

	"github.com/mcpgate/mcpgate/gate/internal/argument"
)

// patchHeaders open the lines that name a file, in the formats of diff, git and apply_patch.
// A line of context starts with a space, but the indented ones count there too.
var (
	patchHeaders    = []string{"rename from ", "rename to ", "rename old ", "rename new ", "copy from ", "copy to ", "Index: "}
	indentedHeaders = []string{"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:", "+++ "}
)

// patch reads the files that a patch changes, and reports whether it names any.
func (in *inspection) patch(text string, dirs []string) bool {
	seen := map[string]bool{"": true} // a name that was only guessed may come again for certain
	add := func(name string, guessed bool) {
		if !seen[name] && in.Stop == nil {
			seen[name] = !guessed
			in.path(name, argument.Role{Kind: argument.Path, Output: true}, dirs, guessed)
		}
	}
	names := patchedFiles(text)
	for _, name := range names {
		// The first name of a path is dropped or not, as the program is told.
		first, stripped, _ := strings.Cut(name, "/")
		prefixed := first == "a" || first == "b"
		if add(name, prefixed); first != "" {
			add(stripped, !prefixed)
		}
	}
	if strings.Contains(text, "mode 120000") || strings.Contains(text, " 120000\n--- ") {
		in.leaveUnread("The patch makes a link, which may lead anywhere.")
	}
	return len(names) > 0
}

// patchedFiles returns each name in a patch's headers once.
func patchedFiles(text string) []string {
	names := map[string]bool{"": true, "/dev/null": true}
	var ordered []string
	note := func(name string) {
		name, _, _ = strings.Cut(strings.TrimSpace(name), "\t")
		if unquoted, err := strconv.Unquote(name); err == nil {
			name = unquoted
		}
		if !names[name] {
			names[name], ordered = true, append(ordered, name)
		}
	}
	noteAfter := func(headers []string, line string) {
		for _, header := range headers {
			if name, ok := strings.CutPrefix(line, header); ok {
				note(name)
			}
		}
	}
	previous := ""
	for line := range strings.Lines(text) {
		noteAfter(patchHeaders, line)
		line = strings.TrimSpace(line)
		noteAfter(indentedHeaders, line)
		switch {
		case strings.HasPrefix(line, "+++ ") && strings.HasPrefix(previous, "--- "):
			note(previous[len("--- "):])
		case strings.HasPrefix(line, "--- ") && strings.HasPrefix(previous, "*** ") && !strings.HasSuffix(previous, "****"):
			note(previous[len("*** "):])
			note(line[len("--- "):])
		case strings.HasPrefix(line, "diff --git "):
			for _, name := range gitNames(line[len("diff --git "):]) {
				note(name)
			}
		}
		previous = line
	}
	return ordered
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
