package shell

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"mvdan.cc/sh/v3/syntax"
)

// These limits keep time and memory linear in the input.
const (
	maxInput        = 1 << 20
	maxWork         = 8 << 20 // bytes handled, counting each time a loop or nested script repeats them
	wordWork        = 32      // what a word costs besides its bytes
	sqlWork         = 4       // what a byte of SQL costs
	maxCommands     = 10000
	maxDepth        = 400
	maxParserFrames = 2000
	maxFolders      = 32
	maxExpansions   = 64
	maxCommandName  = 200
	maxGroups       = 6
	maxHelpWords    = 10
)

// inspector walks one script and gathers its commands.
type inspector struct {
	*tables
	commands    []Command
	gaveUp      string
	work, depth int
	// retargeted says that the script exports one of targetVariables, which a loop may hand to any of its commands.
	retargeted bool
	scope
}

// scope is what one shell process knows.
type scope struct {
	source    string
	variables map[string]word
	// folders is where the shell may be if the last command succeeded, visited where it may be if not.
	folders, visited []word
}

// inherited is what a command inherits from the syntax and the wrappers around it.
type inherited struct {
	certain  bool   // it always runs, in the script's own process
	doubt    string // why its words may not mean what they say
	elevated bool
	// retargeted says that it is sent to another account, cluster or daemon.
	retargeted bool
	// elsewhere says that it runs on another machine or in a container.
	elsewhere bool
	input     input
	// fed says that a pipe or a redirection gives it that input. zsh adds a here-document to it.
	fed bool
}

// input is what is known about a command's standard input.
type input struct {
	text  []word // its text
	files []word // or the files that it lists
	// none says that the script gives it none.
	none bool
	// commits says that it is no more than the hashes of commits or containers.
	commits bool
	// content is exactly all of it, if known is set. Otherwise file may hold it.
	content, file string
	known         bool
}

func newInspector() *inspector {
	here := []word{{}}
	return &inspector{tables: known(), scope: scope{folders: here, visited: here}}
}

func (in *inspector) report() Report {
	if len(in.commands) == 0 {
		in.giveUp("the script has no command")
	}
	if in.gaveUp != "" {
		in.note(annotations.ProcessExecution, in.gaveUp)
	}
	for i := 0; in.retargeted && i < len(in.commands); i++ {
		in.commands[i].retarget()
	}
	return Report{Understood: in.gaveUp == "", Commands: in.commands}
}

func (in *inspector) giveUp(reason string) { in.gaveUp = cmp.Or(in.gaveUp, reason) }

// spend counts work and says whether to go on.
func (in *inspector) spend(n int) bool {
	in.work += n
	if in.work > maxWork || in.depth > maxDepth || len(in.commands) > maxCommands {
		in.work = maxWork + 1
		in.giveUp("the script is too long or too deeply nested to inspect")
		return false
	}
	return true
}

func (in *inspector) emit(c Command) {
	opensFiles := len(c.Writes)+len(c.Removes) > 0 || slices.ContainsFunc(c.Reads, func(p Path) bool { return !p.NameOnly })
	if opensFiles && slices.ContainsFunc(in.folders, isUnknown) {
		c.distrust("it uses files in a folder that is only known at run time")
	}
	if len(c.Classes) == 0 {
		c.add(annotations.ReadOnly, "it only reads")
	}
	if !c.Literal {
		c.Grant = ""
	}
	in.commands = append(in.commands, c)
}

// note records a risk that comes from syntax and not from a program.
func (in *inspector) note(class annotations.Class, reason string) {
	in.emit(Command{Classes: []annotations.Class{class}, Reason: reason})
}

// script inspects text as a shell of its own would run it.
func (in *inspector) script(source string, around inherited) {
	if !in.spend(len(source)) {
		return
	}
	outer := in.scope
	in.source, in.variables, in.visited = source, nil, in.folders
	around.certain = true
	in.list(in.parse(source), around)
	in.scope = outer
}

// parse returns the statements before the first error, since a shell runs those.
func (in *inspector) parse(source string) (stmts []*syntax.Stmt) {
	if readDifferently(source) {
		in.giveUp("shells disagree on a carriage return, a control character or a continued comment in the script")
	}
	defer func() {
		if recover() != nil {
			in.giveUp("the script does not parse")
		}
	}()
	for stmt, err := range syntax.NewParser().StmtsSeq(&shallowReader{*strings.NewReader(source)}) {
		if err != nil {
			in.giveUp("the script does not parse")
			break
		}
		stmts = append(stmts, stmt)
	}
	return stmts
}

func readDifferently(source string) bool {
	for line := range strings.Lines(source) {
		if strings.HasSuffix(line, "\\\n") && strings.Contains(line, "#") {
			return true
		}
	}
	return strings.ContainsAny(source, "\r\x00\x04") // a terminal ends a program's input at the last
}

var errTooDeep = errors.New("nested too deeply")

// shallowReader stops the parser, which recurses without a limit, once its stack is deep.
type shallowReader struct{ strings.Reader }

func (r *shallowReader) Read(p []byte) (int, error) {
	if left := int64(r.Len()); 0 < left && left < r.Size() && runtime.Callers(maxParserFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return r.Reader.Read(p)
}

func (in *inspector) sourceOf(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(in.source))
	return in.source[min(int(node.Pos().Offset()), end):end]
}

// changeFolder follows a cd, which may fail.
func (in *inspector) changeFolder(to word) {
	in.folders = in.locate(to)
	in.visited = in.union(in.visited, in.folders)
}

func (in *inspector) union(a, b []word) []word {
	for _, w := range b {
		if slices.Contains(a, w) {
			continue
		}
		if len(a) == maxFolders {
			in.giveUp("the script changes folder too often to follow")
			break
		}
		a = append(slices.Clip(a), w)
	}
	return a
}

// locate joins a path to each folder that the shell may be in.
func (in *inspector) locate(w word) []word {
	if strings.HasPrefix(w.path, "/") || strings.HasPrefix(w.path, "~") {
		return []word{w}
	}
	located := make([]word, 0, len(in.folders))
	for _, folder := range in.folders {
		joined := w
		if folder.path != "" && in.spend(len(folder.path)+len(w.path)+wordWork) {
			joined.path = strings.TrimSuffix(folder.path, "/") + "/" + w.path
			joined.glob, joined.dynamic = w.glob || folder.glob, w.dynamic || folder.dynamic
		}
		located = append(located, joined)
	}
	return located
}

// paths appends the places that words may name, with the given marks.
func (in *inspector) paths(list []Path, marks Path, words ...word) []Path {
	for _, w := range words {
		if w.path == "" || w.path == "-" || w.dynamic && w.path == "*" {
			continue
		}
		for _, at := range in.locate(w) {
			p := marks
			p.Text, p.Glob, p.Recursive = at.path, at.glob, marks.Recursive || w.tree
			if w.tree {
				p.Filter, p.Picked = nil, !w.dynamic // each file is an operand of its own
			}
			list = append(list, p)
		}
	}
	return list
}
