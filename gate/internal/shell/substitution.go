package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpgate/mcpgate/annotations"
)

// substitution inspects $(...), and returns what is known of the word that it leaves.
func (in *inspector) substitution(part *syntax.CmdSubst, around inherited, q quoting) word {
	around.input = around.input.rough() // the command or another substitution may take a part of it
	output, source := in.subshell(part.Stmts, around), in.sourceOf(part)
	if source == "$(pwd)" || source == "`pwd`" {
		return workingFolder(source)
	}
	switch {
	case part.TempFile || part.ReplyVar:
		in.note(annotations.ProcessExecution, "a substitution runs in the script's own process")
	case strings.Contains(source, "<<") && (part.Backquotes || in.mayEndElsewhere(part)):
		in.note(annotations.ProcessExecution, "shells disagree on where a substitution with this here-document ends")
	case output.known && q == doubleQuoted:
		return plain(strings.TrimRight(output.content, "\n"))
	}
	w := unknown(source)
	if w.listed, w.commit = output.files != nil, output.commits; len(output.files) > 0 {
		w.from = output.files[0].from
	}
	if slices.ContainsFunc(output.files, func(file word) bool { return file.from != w.from }) {
		w.from = "."
	}
	return w
}

// mayEndElsewhere says whether a shell could run some of a here-document, or of the quoted text after it, as commands.
// Bash 3.2, which is macOS's sh, ends a substitution at the matching parenthesis even in a here-document.
// Later versions end both at a line such as EOF).
func (in *inspector) mayEndElsewhere(part *syntax.CmdSubst) bool {
	source := in.sourceOf(part)
	rest := in.source[min(int(part.Pos().Offset())+len("$("), len(in.source)):]
	end, own := closingParenthesis(rest), len(source)-len("$()")
	if !in.spend(max(end, own)) || end < 0 && !in.spend(len(rest)) {
		return true
	}
	if end > own || 0 <= end && end < own && (!in.isQuoted(part) || strings.ContainsAny(rest[end:own], "\"$`\\")) {
		return true
	}
	found := false
	in.walk(part, func(node syntax.Node) bool {
		if r, ok := node.(*syntax.Redirect); ok && r.Hdoc != nil {
			delimiter := strings.Map(dropQuotes, in.sourceOf(r.Word))
			for line := range strings.Lines(in.sourceOf(r.Hdoc)) {
				found = found || strings.HasPrefix(strings.TrimLeft(line, "\t"), delimiter) && strings.Contains(line, ")")
			}
			found = found || !in.spend(len(source))
		}
		return true
	})
	return found
}

func (in *inspector) isQuoted(part *syntax.CmdSubst) bool {
	before := in.source[:min(int(part.Pos().Offset()), len(in.source))]
	return strings.HasSuffix(before, ` "`) || strings.HasSuffix(before, `="`)
}

func dropQuotes(r rune) rune {
	if strings.ContainsRune(`'"\`, r) {
		return -1
	}
	return r
}

// closingParenthesis returns where an open one is closed for a reader that knows only quotes and comments, or -1.
func closingParenthesis(text string) int {
	open := []byte{')'} // what closes each
	for i := 0; i < len(text); i++ {
		switch c, closer := text[i], open[len(open)-1]; {
		case c == closer:
			if open = open[:len(open)-1]; len(open) == 0 {
				return i
			}
		case closer == '\'', closer == '\n':
		case c == '\\':
			i++
		case c == '`' || closer == ')' && (c == '\'' || c == '"'):
			open = append(open, c)
		case c == '(' && (closer == ')' || closer == '"' && text[i-1] == '$'):
			open = append(open, ')')
		case c == '#' && closer == ')' && (i == 0 || strings.IndexByte(" \t\n", text[i-1]) >= 0):
			open = append(open, '\n')
		}
	}
	return -1
}
