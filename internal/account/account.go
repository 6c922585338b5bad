// Package account says in words what a call does to what: "edited src/pricing.py".
//
// It reads only what a record or a question holds, and decides nothing. Its text is safe on a terminal.
package account

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// Call is what is known of a call.
type Call struct {
	// Tool is its listed name, such as files__edit_file or claude-code:Edit.
	Tool string
	// Class is the verdict's, and may be empty.
	Class annotations.Class
	// Arguments are masked JSON. Their end may be missing.
	Arguments []byte
	// Folder is the session's. Paths inside it are given relative to it.
	Folder string
}

// Past words a call that ran: "ran npm test".
func (c Call) Past() Line { return c.line(pastTense) }

// Plain words a call that is asked about, or that did not run: "run npm test".
func (c Call) Plain() Line { return c.line(func(verb string) string { return verb }) }

func (c Call) line(tense func(string) string) Line {
	own := ownName(c.Tool)
	w := wording{tense: tense, class: c.Class, folder: c.Folder, arguments: argumentsOf(c.Arguments)}
	w.name = readName(own, c.Class == annotations.ReadOnly || c.Class == annotations.SearchOnly)
	if action := w.text(lexicon.ActionArgument); w.name.takes(action) {
		w.name = readName(action, false).on(w.name)
	}
	if !w.protocol(c.Tool) && !w.patch() && !w.command() && !w.statement() && !w.message() && !w.search() && !w.transfer() {
		w.general(own)
	}
	if len(w.switches) > 0 {
		w.line.append(part{before: "(", text: visible(strings.Join(w.switches, ", ")), after: ")", cut: keepStart})
	}
	return w.line
}

// wording builds a line. Each of its forms reports whether it fitted the call, and adds nothing otherwise.
type wording struct {
	arguments
	name   toolName
	class  annotations.Class
	folder string
	tense  func(string) string
	line   Line
}

func (w *wording) verb(verb string) { w.line.add(whole, w.tense(verb)) }

// protocol words what the record holds beside tools' calls.
func (w *wording) protocol(tool string) bool {
	switch tool {
	case "network/connect":
		w.verb("connect to")
		w.line.add(keepEnd, w.json.Get("host").Text()+":"+string(w.json.Get("port")))
	case "resources/read":
		w.verb("read")
		w.line.add(keepEnd, w.json.Get("uri").Text())
	case "sampling/createMessage":
		w.verb("use the client's model")
	case "mcpgate/take_back":
		w.verb("change")
		w.paths(w.texts(lexicon.PathArgument))
	case "undo":
		if w.json.Get("session") == nil {
			return false
		}
		w.verb("undo changes of session")
		w.line.add(keepStart, w.json.Get("session").Text())
	default:
		return false
	}
	return true
}

func (w *wording) patch() bool {
	files := patchedFiles(w.text(lexicon.PatchArgument))
	if len(files) == 0 && slices.Contains(w.name.nouns, "patch") {
		files = patchedFiles(w.text(lexicon.PatchNames))
	}
	for _, verb := range [...]string{"delete", "edit", "create"} {
		if paths := files[verb]; len(paths) > 0 {
			w.line.separate()
			w.verb(verb)
			w.paths(paths)
		}
	}
	return len(files) > 0
}

func (w *wording) command() bool {
	command, runs := w.commandLine(), w.class == annotations.ProcessExecution || w.name.runs()
	if command == "" && runs {
		command = w.text(codeNames)
	}
	switch {
	case command == "":
		return false
	case !runs && !strings.ContainsAny(command, " \n") && w.name.takes(command): // an editor's "view"
		w.name = readName(command, false).on(w.name)
		return false
	case runs || w.name.verb == "":
		w.verb("run")
	default:
		w.verb(w.name.phrase() + ":")
	}
	w.line.addCommand(command, w.folder)
	if input := w.text(lexicon.StdinArgument); input != "" {
		w.line.add(whole, "with the input")
		w.line.addCommand(input, w.folder)
	}
	if place := w.text(placeNames); place != "" {
		w.line.add(whole, "on")
		w.line.add(keepEnd, place)
	}
	if folder := relative(w.text(runFolderNames), w.folder); folder != "" && folder != "." {
		w.line.add(whole, "in")
		w.line.add(keepEnd, folder)
	}
	return true
}

func (w *wording) statement() bool {
	statements := w.texts(lexicon.SQLArgument)
	if len(statements) == 0 && (w.name.runs() || w.name.verb == "query" || slices.ContainsFunc(w.name.nouns, databaseNouns.Has)) {
		statements = w.texts(lexicon.QueryNames)
	}
	if len(statements) == 0 {
		return false
	}
	if w.class.Level() == annotations.Low {
		w.verb("query")
	} else {
		w.verb("run")
	}
	w.line.addStatements(strings.Join(statements, "; "))
	return true
}

func (w *wording) message() bool {
	recipients := w.texts(lexicon.RecipientArgument)
	if len(recipients) == 0 || w.class != annotations.Communication && w.class != annotations.DraftOnly && w.name.action != lexicon.Send || w.name.verb == "" {
		return false
	}
	name := w.name
	name.nouns = slices.DeleteFunc(slices.Clone(name.nouns), func(noun string) bool { return noun == "to" })
	w.verb(name.phrase() + " to")
	w.line.addList(keepEnd, recipients)
	if subject := w.text(subjectNames); subject != "" {
		w.line.addQuoted(subject)
		w.line.parts[len(w.line.parts)-1].aside = true
	}
	return true
}

func (w *wording) search() bool {
	sought := w.text(soughtNames)
	if sought == "" || w.name.action != lexicon.Search || w.understates() {
		return false
	}
	if slices.Contains(w.name.all, "web") {
		w.verb("search the web for")
	} else {
		w.verb(strings.TrimSpace("search "+strings.Join(w.name.nounsBesidePath(), " ")) + " for")
	}
	w.line.addQuoted(sought)
	if in := w.texts(lexicon.PathArgument); len(in) > 0 && relative(in[0], w.folder) != "." {
		w.line.add(whole, "in")
		w.paths(in)
	}
	return true
}

// transfer words a move or a copy.
func (w *wording) transfer() bool {
	from, to := w.texts(sourceNames), w.text(lexicon.DestinationNames)
	if len(from) == 0 || to == "" || w.name.verb == "" || w.understates() {
		return false
	}
	w.verb(toolName{verb: w.name.verb, nouns: w.name.nounsBesidePath()}.phrase())
	w.paths(from)
	w.line.add(whole, "to")
	w.paths([]string{to})
	return true
}

// general gives the name's own verb and nouns, and the arguments that best name a target.
func (w *wording) general(own string) {
	name, paths, urls := w.name, w.texts(lexicon.PathArgument), w.texts(lexicon.URLArgument)
	if len(paths) == 0 && slices.ContainsFunc(name.all, fileNouns.Has) {
		paths = w.texts(lexicon.EndNames)
	}
	if len(paths) > 0 || len(urls) > 0 {
		name.nouns = name.nounsBesidePath()
	}
	switch {
	case len(name.all) > 1 && programs.Has(name.all[0]):
		w.verb("run " + strings.Join(name.all, " "))
		paths = slices.DeleteFunc(paths, func(path string) bool { return relative(path, w.folder) == "." })
	case name.verb == "" || w.understates():
		w.verb("call")
		w.line.add(keepEnd, own)
	default:
		w.verb(name.phrase())
	}
	w.line.add(keepStart, w.text(lexicon.ActionArgument, name.all...))
	if owner, repository := w.json.Get("owner").Text(), w.json.Get("repo").Text(); owner != "" && repository != "" {
		w.line.add(keepEnd, owner+"/"+repository)
	}
	for _, url := range urls[:min(len(urls), 1)] {
		w.line.addURL(url)
		w.line.addMore(len(urls) - 1)
	}
	if w.paths(paths); len(paths) > 0 || len(urls) > 0 {
		return
	}
	amount := w.text(amountNames)
	w.line.add(whole, strings.TrimSpace(amount+" "+w.text(currencyNames)))
	if payee := w.text(payeeNames); amount != "" && payee != "" {
		w.line.add(whole, "to")
		w.line.add(keepEnd, payee)
		return
	}
	if titles := w.texts(titleNames); len(titles) > 0 {
		w.line.addQuoted(titles[0])
		w.line.addMore(len(titles) - 1)
	} else {
		w.line.addList(keepEnd, w.texts(identifierNames))
	}
	if len(w.line.parts) == 1 && w.line.String() == w.tense(name.verb) && !strings.EqualFold(own, name.verb) { // a verb alone says too little
		w.line.add(keepEnd, "("+own+")")
	}
}

// understates reports whether the name only reads, while the call was judged to do more than that.
func (w *wording) understates() bool {
	return w.name.action.OnlyReads() && w.class != "" && w.class.Level() > annotations.Low &&
		w.class != annotations.NetworkOpenWorld && w.class != annotations.SecuritySensitive
}

func (w *wording) paths(paths []string) {
	shown := make([]string, len(paths))
	for i, path := range paths {
		shown[i] = relative(path, w.folder)
	}
	w.line.addList(keepEnd, shown)
}

// relative gives path from folder, if it is inside. A path with ".." stays whole, as a link may lead it elsewhere.
func relative(path, folder string) string {
	rest, ok := strings.CutPrefix(path, strings.TrimRight(folder, `/\`))
	switch {
	case !ok || len(folder) < 2 || lexicon.Delimited(rest, "..", `/\`):
		return path
	case strings.Trim(rest, `/\`) == "":
		return "."
	case rest[0] == '/' || rest[0] == '\\':
		return strings.TrimLeft(rest, `/\`)
	}
	return path
}

// patchedFiles lists the files of a unified diff or of Codex's patch, by what is done to them.
func patchedFiles(patch string) map[string][]string {
	files, old := map[string][]string{}, ""
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		if header, path, ok := strings.Cut(line, ": "); ok && patchHeaders[strings.TrimSpace(header)] != "" {
			verb := patchHeaders[strings.TrimSpace(header)]
			files[verb] = append(files[verb], path)
		}
		path, _, _ := strings.Cut(line[min(len(line), 4):], "\t")
		switch {
		case strings.HasPrefix(line, "--- "):
			old = path
			continue
		case old == "" || !strings.HasPrefix(line, "+++ "):
		case path == "/dev/null":
			files["delete"] = append(files["delete"], strings.TrimPrefix(old, "a/"))
		case old == "/dev/null":
			files["create"] = append(files["create"], strings.TrimPrefix(path, "b/"))
		default:
			files["edit"] = append(files["edit"], strings.TrimPrefix(path, "b/"))
		}
		old = ""
	}
	return files
}
