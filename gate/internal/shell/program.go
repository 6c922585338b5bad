package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
)

// judgeProgram judges a command from the table of programs, which knows it as v.names[n].
func (in *inspector) judgeProgram(v *invocation, p *program, n int) input {
	args, name := v.rest(n), v.names[n]
	valued := p.values + " " + p.text + " " + p.script
	a := splitKnowing(args, valued, p.only)
	if p.needs != "" && (!a.usesExactly(p.needs) || a.valuesOf(p.needs) != nil) || p.usesService() && p.tooManyOperands(a) {
		in.judgeUnknown(v, v.args)
		return input{}
	}
	deep := p.deep == "*" || a.uses(p.deep) || name == "git diff" && len(a.operands) == 2 // which may be any two folders
	if p.role >= writes {
		in.judgeWriter(v, p.role, a, deep)
		return input{}
	}
	v.Surveys = p.usesService() || p.role == prints && (v.Surveys || slices.Contains(v.names, "git config") || slices.ContainsFunc(args, isPattern))
	files, understood := a.operands, true
	if p.role == searches {
		files, understood = p.takeScript(a)
	} else if p.harmless != nil && !p.hasHarmlessFormat(a) {
		in.judgeUnknown(v, v.args)
		return input{}
	}
	switch {
	case mentions(args, p.never, valued) || !understood:
		v.distrust(name + " is given a flag or script that can write or run something")
	case v.judgeService(p, a, args, in.risksAt(v, n) != nil):
	case p.only != "" && !a.usesOnly(p.only+" "+valued), p.tooManyOperands(a), p.ordered && a.late != nil,
		p.apart && slices.ContainsFunc(args, p.isCluster),
		slices.ContainsFunc(a.operands, isPattern) && (p.packages || !p.usesService() && in.risksAt(v, n) != nil): // it may expand to a risky word
		v.add(annotations.ProcessExecution, name+" is given arguments that are not known to only read")
	default:
		if p.takesUnsafe(args, v.names[0] == "git" && p.role == reads || p.usesService() && p.harmless == nil) {
			v.distrust(name + " is given an argument that is only known at run time")
		}
		in.addReads(v, p, a, files, deep)
		in.noteSettings(v, p.settings)
		return in.outputOf(v, a, files)
	}
	in.addReads(v, p, a, files, deep)
	if p.usesService() {
		files = args // it is not known which of them take a file
	} else if p.only != "" && !a.usesOnly(p.only+" "+valued) {
		files = slices.Concat(files, slices.DeleteFunc(slices.Clone(args), func(w word) bool { return !isFlag(w) })) // --output=file
	}
	in.judgeUnknown(v, slices.Concat(files, a.valuesOf(p.never)))
	return input{}
}

// takeScript returns the operands that are files, and whether the pattern or script is harmless.
func (p *program) takeScript(a arguments) (files []word, harmless bool) {
	files, scripts := a.operands, a.valuesOf(p.script)
	if !a.uses(p.script+" "+patternFiles) && len(files) > 0 {
		scripts = files[:1]
		mayBeFile := p.optional && (len(files) == 1 || isDataFile(files[0]))
		if !mayBeFile && !files[0].glob && !files[0].tree { // a pattern that the shell expands may yield files too
			files = files[1:]
		}
	}
	return files, p.harmless == nil || !slices.ContainsFunc(scripts, func(w word) bool { return w.glob || !p.harmless(w.text) })
}

func (p *program) usesService() bool { return p.family != nil && !p.family.local }

func (p *program) hasHarmlessFormat(a arguments) bool {
	formats := a.valuesOf(p.script)
	return formats != nil && !slices.ContainsFunc(formats, func(w word) bool { return w.glob || !p.harmless(w.text) })
}

func (p *program) tooManyOperands(a arguments) bool {
	if p.operands == 0 || a.usesExactly(p.unless) {
		return false
	}
	return len(a.operands) >= p.operands || slices.ContainsFunc(a.operands, isPattern)
}

func isPattern(w word) bool { return w.glob || w.tree }

func (p *program) isCluster(w word) bool {
	return isFlag(w) && len(w.text) > 2 && !has(p.only, w.text) && !has(p.values, w.text) && !has(p.text, w.text) && !isNumber(w.text[2:])
}

// takesUnsafe says whether one of the arguments is unsafe, other than a commit or a path where the program takes any.
func (p *program) takesUnsafe(args []word, takesCommits bool) bool {
	for i, w := range args {
		if p.history && w.text == "--" && (i == 0 || isComplete(args[i-1])) {
			return false
		}
		if p.isUnsafe(w) && (!w.commit || !takesCommits) && (!w.listed || !p.history || i > 0 && !isComplete(args[i-1])) {
			return true
		}
	}
	return false
}

// isComplete says whether an argument of git's is sure not to take the next as its value.
func isComplete(w word) bool {
	return !isFlag(w) || strings.Contains(w.text, "=") || isNumber(w.text[1:]) || has(gitSwitches, w.text)
}

// isUnsafe says whether a word that is only known at run time could make the program do harm.
func (p *program) isUnsafe(w word) bool {
	showsNoContent := p.role == lists || p.role == prints
	anyFlag := p.only == "" && p.never == ""
	harmless := showsNoContent && p.operands == 0 && (anyFlag || w.listed && p.role == lists)
	searchesTree := p.role == searches && anyFlag && w.whole // as it could by itself
	return isUnknown(w) && !harmless && !searchesTree
}

func (in *inspector) addReads(v *invocation, p *program, a arguments, files []word, deep bool) {
	for _, value := range a.values {
		mayBeOperand := p.role == reads && p.deep == "" && slices.Contains(a.late, value.word)
		isText := has(p.text, value.flag) || has(p.script, value.flag) || p.family != nil && p.role == prints && !has(p.values, value.flag)
		if mayBeOperand || !isText {
			value.glob = value.glob || strings.ContainsAny(value.path, "*?[")
			in.addRead(v, value.word, Path{NameOnly: p.role == lists})
		}
	}
	if p.role == prints {
		return
	}
	if len(files) == 0 && (deep || p.role == lists) {
		files = []word{plain(".")}
	}
	marks := Path{Recursive: deep, NameOnly: p.role == lists}
	if deep {
		marks.Filter = filterOf(v, a)
	}
	for _, file := range files {
		in.addRead(v, file, marks)
	}
}

func (in *inspector) addRead(v *invocation, file word, marks Path) {
	if v.names[0] == "git" {
		file.glob = file.glob || strings.ContainsAny(file.path, "*?[")
		if end := strings.LastIndexAny(file.path, ":)"); end >= 0 { // HEAD:file, :0:file, :(top)file
			inner := file
			inner.path = file.path[end+1:]
			v.Reads = in.paths(v.Reads, marks, inner)
		}
	}
	v.Reads = in.paths(v.Reads, marks, file)
}

// outputOf says what a harmless command prints, where that is known.
func (in *inspector) outputOf(v *invocation, a arguments, files []word) input {
	switch {
	case v.names[0] == "echo":
		content, known := echoed(v.args)
		return input{text: a.operands, content: content, known: known}
	case v.names[0] == "cat" && len(v.args) == 0:
		return v.around.input
	case v.name() == "git ls-files" && a.usesOnly("-z"):
		return input{files: tracked(a.operands)}
	case v.names[0] == "ls" && len(a.flags) == 0 && len(files) > 0:
		listed := make([]word, len(files))
		for i, file := range files {
			listed[i] = someFile(file.path)
		}
		return input{files: listed}
	case v.name() == "git ls-files" && !a.uses("--format --eol --debug"), v.names[0] == "ls" && len(a.flags) == 0,
		v.name() == "git diff" && a.usesExactly("--name-only") && a.usesOnly("--name-only --cached --staged --diff-filter -z"):
		return input{files: []word{someFile(".")}}
	case v.name() == "git merge-base" && len(a.flags) == 0,
		has("docker podman", v.names[0]) && len(v.names) == 2 && v.args[0].text == "ps" && a.usesExactly("-q --quiet") && a.usesOnly("-q --quiet -a --all -l -f --filter"),
		v.name() == "git rev-list" && a.usesOnly(commitFilters),
		v.name() == "git log" && a.usesOnly(commitFilters+" --format --pretty") && printsHashes(a.valuesOf("--format --pretty")),
		v.name() == "git rev-parse" && has("HEAD --short|HEAD", strings.Join(texts(v.rest(1)), "|")):
		return input{commits: true}
	case has(lineFilters, v.names[0]) && len(files)+len(v.Reads) == 0 && a.usesOnly(lineFilterFlags):
		return input{files: v.around.input.files}
	}
	return input{}
}

func printsHashes(formats []word) bool {
	return len(formats) == 1 && has("%H %h format:%H format:%h", formats[0].text)
}

// tracked returns words that stand for the files that git has below some paths.
func tracked(paths []word) (files []word) {
	if len(paths) == 0 {
		paths = []word{plain(".")}
	}
	for _, p := range paths {
		w := someFile(".")
		w.path, w.tree, w.whole = p.path, true, !p.dynamic && !strings.HasPrefix(p.text, ":")
		files = append(files, w)
	}
	return files
}

func someFile(from string) word {
	w := unknown("{}")
	w.listed, w.from = true, from
	return w
}

func (in *inspector) judgeWriter(v *invocation, r role, a arguments, deep bool) {
	v.add(annotations.ProcessExecution, v.name()+" changes files")
	marks, sources := Path{Recursive: deep}, a.operands
	targets := a.valuesOf("-t --target-directory")
	if r >= copies && len(targets) == 0 && len(sources) > 1 {
		sources, targets = sources[:len(sources)-1], sources[len(sources)-1:]
	}
	for _, w := range sources {
		switch r {
		case writes:
			v.Writes = in.paths(v.Writes, marks, w)
		case removes:
			v.Removes = in.paths(v.Removes, marks, w)
			if w.tree || w.listed || w.glob && !w.dynamic && strings.Trim(path.Base(w.path), "*.") == "" {
				v.addLocal(annotations.Destructive, v.name()+" deletes every file that it finds")
			}
		case moves:
			v.Removes = in.paths(v.Removes, marks, w)
			fallthrough
		default:
			v.Reads = in.paths(v.Reads, marks, w)
		}
	}
	for _, target := range targets {
		v.Writes = in.paths(v.Writes, Path{}, target)
		for _, w := range sources { // the target may be a folder
			inside := target
			inside.path, inside.glob = strings.TrimSuffix(target.path, "/")+"/"+path.Base(w.path), target.glob || w.glob
			if !in.spend(len(inside.path)) {
				return
			}
			v.Writes = in.paths(v.Writes, marks, inside)
		}
	}
}
