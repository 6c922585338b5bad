package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpgate/mcpgate/annotations"
)

// word is an argument after quote removal and the expansions that can be done without running anything.
type word struct {
	text     string // with the source text of parts that are only known at run time
	path     string // with * for those parts
	from     string // the folder or pattern that a listed name comes from
	dynamic  bool   // it has such a part
	glob     bool
	expanded bool // it comes from a variable or from another command
	relative bool // it starts with the working folder
	listed   bool // it is the name of some file, and so no flag
	commit   bool // it starts with the hash of a commit or a container, and so is no flag
	tree     bool // it stands for files below the path
	whole    bool // and not for a chosen few of them
}

func plain(s string) word        { return word{text: s, path: s} }
func unknown(source string) word { return word{text: source, path: "*", dynamic: true, glob: true} }
func workingFolder(source string) word {
	return word{text: source, path: ".", expanded: true, relative: true}
}

// after returns the part of a word that follows the first sep.
func (w word) after(sep string) word {
	_, w.text, _ = strings.Cut(w.text, sep)
	_, w.path, _ = strings.Cut(w.path, sep)
	return w
}

func texts(words []word) []string {
	list := make([]string, len(words))
	for i, w := range words {
		list[i] = w.text
	}
	return list
}

type quoting uint8

const (
	bare quoting = iota
	doubleQuoted
	inDocument
)

func (in *inspector) expand(around inherited, words ...*syntax.Word) []word {
	all := make([]word, 0, len(words))
	for _, w := range words {
		all = in.appendExpanded(all, w, around)
	}
	return all
}

func (in *inspector) appendExpanded(all []word, w *syntax.Word, around inherited) []word {
	braces := 0
	for _, part := range w.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			braces += strings.Count(lit.Value, "{")
		}
	}
	split := *w
	if braces > maxExpansions {
		in.giveUp("a word has too many braces to follow")
	} else if braces > 0 && in.spend(braces*len(in.sourceOf(w))) && syntax.SplitBraces(&split) {
		for _, parts := range in.alternatives(split.Parts) {
			if one := in.join(parts, around, bare); one.text != "" {
				all = append(all, one)
			}
		}
		return all
	}
	return append(all, in.join(w.Parts, around, bare))
}

// alternatives expands braces. A sequence such as {1..9} is left for part to turn into a pattern.
func (in *inspector) alternatives(parts []syntax.WordPart) [][]syntax.WordPart {
	all := [][]syntax.WordPart{nil}
	for _, part := range parts {
		brace, ok := part.(*syntax.BraceExp)
		if !ok || brace.Sequence {
			for i := range all {
				all[i] = append(all[i], part)
			}
			continue
		}
		var next [][]syntax.WordPart
		for _, elem := range brace.Elems {
			for _, tail := range in.alternatives(elem.Parts) {
				for _, head := range all {
					if len(next) == maxExpansions || !in.spend(len(head)+len(tail)) {
						in.giveUp("a word has too many braces to follow")
						return all
					}
					next = append(next, append(head[:len(head):len(head)], tail...))
				}
			}
		}
		all = next
	}
	return all
}

func (in *inspector) join(parts []syntax.WordPart, around inherited, q quoting) word {
	if len(parts) == 1 {
		return in.part(parts[0], around, q)
	}
	var whole word
	var text, path strings.Builder
	for i, part := range parts {
		w := in.part(part, around, q)
		if w.relative && i > 0 {
			w = unknown(w.text)
		}
		whole.commit = i == 0 && w.commit || i == 1 && whole.commit && !w.glob && strings.HasPrefix(w.text, "..")
		text.WriteString(w.text)
		path.WriteString(w.path)
		whole.dynamic, whole.glob = whole.dynamic || w.dynamic || w.tree, whole.glob || w.glob
		whole.expanded, whole.relative = whole.expanded || w.expanded, whole.relative || w.relative
	}
	whole.text, whole.path = text.String(), path.String()
	whole.dynamic = whole.dynamic || whole.relative && whole.path != "." && !strings.HasPrefix(whole.path, "./")
	return whole
}

func (in *inspector) part(part syntax.WordPart, around inherited, q quoting) word {
	in.depth++
	defer func() { in.depth-- }()
	if !in.spend(wordWork) {
		return unknown("")
	}
	if w := in.evaluate(part, around, q); in.spend(len(w.text)) {
		return w
	}
	return unknown("")
}

func (in *inspector) evaluate(part syntax.WordPart, around inherited, q quoting) word {
	switch part := part.(type) {
	case *syntax.Lit:
		return literal(part.Value, q)
	case *syntax.SglQuoted:
		if part.Dollar {
			return in.escaped(part.Value)
		}
		return plain(part.Value)
	case *syntax.DblQuoted:
		return in.join(part.Parts, around, doubleQuoted)
	case *syntax.ParamExp:
		return in.parameter(part, around, q)
	case *syntax.BraceExp:
		if from, to := part.Elems[0].Lit(), part.Elems[1].Lit(); isNumber(from) && isNumber(to) {
			return word{text: "{" + from + ".." + to + "}", path: "[0-9]*", glob: true}
		}
		return unknown("{..}")
	case *syntax.CmdSubst:
		return in.substitution(part, around, q)
	case *syntax.ProcSubst:
		around.input = input{} // >(...) is given another
		in.subshell(part.Stmts, around)
		return word{text: "/dev/fd/63", expanded: true}
	case *syntax.ArithmExp:
		if strings.Trim(in.sourceOf(part)[1:], "0123456789+-*/%() ") != "" {
			in.opaque(part, around, "arithmetic on variables can run hidden commands")
		}
	default:
		in.giveUp("the script has a pattern that shells read in different ways")
	}
	return unknown(in.sourceOf(part))
}

// literal removes the backslashes that quote a character.
func literal(s string, q quoting) word {
	if !strings.Contains(s, `\`) {
		return word{text: s, path: s, glob: q == bare && s != "[" && strings.ContainsAny(s, "*?[")}
	}
	var text strings.Builder
	glob := false
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) && (q == bare || strings.IndexByte("$`\\", s[i+1]) >= 0 || q == doubleQuoted && s[i+1] == '"') {
			i++
		} else if q == bare && strings.IndexByte("*?[", s[i]) >= 0 {
			glob = true
		}
		text.WriteByte(s[i])
	}
	return word{text: text.String(), path: text.String(), glob: glob}
}

// escaped decodes $'...'.
func (in *inspector) escaped(s string) word {
	if strings.Contains(s, `\'`) {
		in.giveUp("sh ends a $'...' string sooner than Bash does")
	}
	decoded, err := strconv.Unquote(`"` + strings.ReplaceAll(s, `"`, `\"`) + `"`)
	if err != nil || strings.Contains(decoded, "\x00") {
		return unknown(s)
	}
	return plain(decoded)
}

// document returns the text of a here-document.
func (in *inspector) document(r *syntax.Redirect, around inherited) word {
	switch {
	case r.Hdoc == nil:
		return word{}
	case strings.ContainsAny(in.sourceOf(r.Word), `'"\`):
		in.spend(len(r.Hdoc.Lit()))
		return plain(r.Hdoc.Lit())
	case strings.Contains(in.sourceOf(r.Hdoc), "\\\n"):
		in.note(annotations.ProcessExecution, "shells disagree on where a here-document with continued lines ends")
	}
	return in.join(r.Hdoc.Parts, around, inDocument)
}
