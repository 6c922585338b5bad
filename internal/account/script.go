package account

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxScript bounds the text that is parsed, and with it the parser's depth. A longer one is only cut.
const maxScript = 64 << 10

// A script is commands or statements, with where each begins.
type script struct {
	text  string
	steps []step
}

type step struct {
	name string
	// end is the offset at which its name ends.
	end int
}

func (l *Line) addCommand(command, folder string) {
	l.append(part{text: visible(command), cut: keepStart, steps: func() script { return shellScript(command, folder) }})
}

func (l *Line) addStatements(sql string) {
	text := visible(sql)
	l.append(part{text: text, cut: keepStart, steps: func() script { return sqlScript(text) }})
}

// shellScript leaves out the bodies of here-documents, and a leading cd to the session's own folder.
func shellScript(command, folder string) script {
	if rest, ok := strings.CutPrefix(command, "cd "+folder+" && "); ok && folder != "" {
		command = "… " + rest
	}
	if len(command) > maxScript {
		return script{text: visible(command)}
	}
	marked := strings.HasPrefix(command, "… ")
	source := strings.TrimPrefix(command, "… ")
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		return script{text: visible(command)}
	}
	var s script
	var bodies [][2]int
	for node := range syntax.Preorder(file) {
		switch n := node.(type) {
		case *syntax.CallExpr:
			if len(n.Args) > 0 {
				s.steps = append(s.steps, stepOf(n.Args))
			}
		case *syntax.Redirect:
			if n.Hdoc != nil && len(n.Hdoc.Parts) == 1 && n.Hdoc.Lit() != "" {
				bodies = append(bodies, [2]int{int(n.Hdoc.Pos().Offset()), int(n.Hdoc.End().Offset())})
			}
		}
	}
	slices.SortFunc(s.steps, func(a, b step) int { return a.end - b.end })
	slices.SortFunc(bodies, func(a, b [2]int) int { return a[0] - b[0] })
	s.rewrite(source, bodies, marked)
	return s
}

// stepOf names a command by its program, with the next word if that is what says what it does.
func stepOf(words []*syntax.Word) step {
	name, last := path.Base(cmp.Or(words[0].Lit(), "?")), words[0]
	if len(words) > 1 && (programs.Has(name) || wrappers.Has(name)) && words[1].Lit() != "" {
		name, last = name+" "+words[1].Lit(), words[1]
	}
	return step{visible(name), int(last.End().Offset())}
}

// rewrite sets the text to source on one line, less the spans, and moves the steps along.
func (s *script) rewrite(source string, spans [][2]int, marked bool) {
	var b strings.Builder
	if marked {
		b.WriteString("… ")
	}
	read := 0
	copyTo := func(end int) {
		if end = min(end, len(source)); end > read {
			// The dots keep the white space at either end.
			piece := visible("." + source[read:end] + ".")
			b.WriteString(piece[1 : len(piece)-1])
			read = end
		}
	}
	skipTo := func(end int) {
		for ; len(spans) > 0 && spans[0][0] < end; spans = spans[1:] {
			copyTo(spans[0][0] - 1)
			b.WriteString(" …")
			read = max(read, spans[0][1])
		}
		copyTo(end)
	}
	for i := range s.steps {
		skipTo(s.steps[i].end)
		s.steps[i].end = b.Len()
	}
	skipTo(len(strings.TrimRight(source, "\n")))
	s.text = b.String()
}

// sqlScript takes the first word after each semicolon for a statement's, which may name one too many.
func sqlScript(text string) script {
	s, offset := script{text: text}, 0
	for statement := range strings.SplitSeq(text, ";") {
		rest := strings.TrimLeft(statement, " ↵(")
		if word, _, _ := strings.Cut(rest, " "); word != "" {
			s.steps = append(s.steps, step{strings.ToUpper(word), offset + len(statement) - len(rest) + len(word)})
		}
		offset += len(statement) + 1
	}
	return s
}

// fit cuts the script's end, and names the steps that go with it. If none would, it keeps the last one's end too.
func (s script) fit(width int) string {
	if Width(s.text) <= width {
		return s.text
	}
	// A longer note hides more steps, so it is given its room first.
	for room := 0; ; {
		start := KeepStart(s.text, width-room)
		note := s.hiddenAfter(len(start)-len(mark), width*2/3)
		if note == "" {
			return s.keepBothEnds(width)
		}
		if Width(note) <= room {
			return start + note
		}
		room = Width(note)
	}
}

func (s script) keepBothEnds(width int) string {
	kept := width / 2
	if n := len(s.steps); n > 0 {
		kept = max(kept, Width(s.text[:s.steps[n-1].end])+2)
	}
	if kept >= width {
		return KeepStart(s.text, width)
	}
	start := KeepStart(s.text, kept)
	return start + strings.TrimPrefix(KeepEnd(s.text, width-Width(start)+1), mark)
}

// hiddenAfter names in width columns the steps that end after offset, and counts those that it has no room for.
func (s script) hiddenAfter(offset, width int) string {
	var names, routine []string
	seen := map[string]bool{}
	for _, step := range s.steps {
		switch {
		case step.end <= offset || seen[step.name]:
		case routinePrograms.Has(step.name):
			seen[step.name], routine = true, append(routine, step.name)
		default:
			seen[step.name], names = true, append(names, step.name)
		}
	}
	names = append(names, routine...)
	for shown := min(len(names), width); len(names) > 0 && shown >= 0; shown-- {
		listed := slices.Clone(names[:shown])
		if shown < len(names) {
			listed = append(listed, strconv.Itoa(len(names)-shown)+" more")
		}
		if note := " +" + strings.Join(listed, ", "); Width(note) <= width {
			return note
		}
	}
	return ""
}
