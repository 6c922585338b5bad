package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file follows text from a here-document, echo or printf to the file that it is written to.

// InspectWithInput reports on a script that is given some text as its input.
func InspectWithInput(script, text string) Report {
	return inspect(script, inherited{input: input{content: text, known: true}})
}

// writing returns the change to a file that the input is written to.
func (i input) writing(appends bool) Change {
	switch {
	case !i.known:
		return Change{Kind: Alter}
	case appends:
		return Change{Kind: Append, Text: i.content}
	}
	return Change{Kind: Write, Text: i.content}
}

// rough forgets the exact input, for commands that may each take a part of it.
func (i input) rough() input {
	i.content, i.known, i.file = "", false, ""
	return i
}

func (in *inspector) inputFrom(file word) input {
	if places := in.locate(file); len(places) == 1 && isCertain(places[0]) && !places[0].glob {
		return input{file: places[0].path}
	}
	return input{}
}

// documentInput is exact if nothing in the here-document is expanded.
func documentInput(r *syntax.Redirect, text word) input {
	plain := r.Hdoc == nil || r.Hdoc.Lit() != ""
	content := text.text
	if r.Op == syntax.DashHdoc {
		var lines strings.Builder
		for line := range strings.Lines(content) {
			lines.WriteString(strings.TrimLeft(line, "\t"))
		}
		content = lines.String()
	}
	return input{text: []word{text}, content: content, known: plain && (r.N == nil || r.N.Value == "0")}
}

// isVerbatim says whether a word reaches the program as its text says.
func isVerbatim(w word) bool {
	return !w.dynamic && !w.glob && !w.expanded && !strings.Contains(w.text, "~")
}

// echoed returns what echo prints. Shells differ on its flags and on backslashes.
func echoed(args []word) (content string, known bool) {
	content = strings.Join(texts(args), " ") + "\n"
	return content, !slices.ContainsFunc(args, func(w word) bool { return !isVerbatim(w) }) && !strings.HasPrefix(content, "-") && !strings.Contains(content, `\`)
}

// formatted returns what printf prints, if it has no directive but %s and no escape but \n and \t.
func formatted(args []word) (content string, known bool) {
	pieces, values := strings.Split(strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(args[0].text), "%s"), texts(args[1:])
	if slices.ContainsFunc(args, func(w word) bool { return !isVerbatim(w) }) || isFlag(args[0]) ||
		strings.ContainsAny(strings.Join(pieces, ""), `%\`) || len(values)*len(args[0].text) > maxInput {
		return "", false
	}
	var text strings.Builder
	for more := true; more; more = len(values) > 0 && len(pieces) > 1 { // the format is used again while values are left
		text.WriteString(pieces[0])
		for _, piece := range pieces[1:] {
			if len(values) > 0 {
				text.WriteString(values[0])
				values = values[1:]
			}
			text.WriteString(piece)
		}
	}
	return text.String(), true
}

// noteOutput gives a statement's output to the file that it is redirected to, if nothing else goes there or away.
func noteOutput(stmt *syntax.Stmt, redirections []Command, output input) {
	outputs := slices.DeleteFunc(slices.Clone(stmt.Redirs), func(r *syntax.Redirect) bool {
		return r.N == nil && (r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc || r.Op == syntax.RdrIn) || r.N != nil && r.N.Value == "2" && r.Word.Lit() == "/dev/null"
	})
	if len(outputs) != 1 || outputs[0].N != nil || outputs[0].Op != syntax.RdrOut && outputs[0].Op != syntax.AppOut {
		return
	}
	output.known = output.known || stmt.Cmd == nil
	redirections = slices.DeleteFunc(slices.Clone(redirections), func(c Command) bool { return c.Edit == nil })
	if len(redirections) == 1 && len(redirections[0].Words) == 0 && redirections[0].Edit.Complete && len(redirections[0].Edit.Changes) == 1 {
		change, content := &redirections[0].Edit.Changes[0], output.writing(outputs[0].Op == syntax.AppOut)
		change.Kind, change.Text = content.Kind, content.Text
	}
}
