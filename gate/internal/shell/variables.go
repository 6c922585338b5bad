package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// call inspects a simple command.
func (in *inspector) call(cmd *syntax.CallExpr, around inherited) input {
	if len(cmd.Args) == 0 {
		for _, a := range cmd.Assigns {
			in.assign(a, around)
		}
		return input{}
	}
	args := in.expand(around, cmd.Args...)
	for _, a := range cmd.Assigns {
		in.setEnvironment(a.Name.Value, in.value(a, around), &around)
	}
	if len(args) == 0 {
		return input{}
	}
	return in.run(args, around)
}

// value inspects the right side of an assignment.
func (in *inspector) value(a *syntax.Assign, around inherited) word {
	if a.Array != nil || a.Index != nil || a.Append {
		in.opaque(a, around, "the script builds an array or appends to a variable")
		return unknown("")
	}
	if a.Value == nil {
		return word{}
	}
	return in.join(a.Value.Parts, around, bare)
}

// assign follows a plain variable that is set once, by a statement that always runs.
func (in *inspector) assign(a *syntax.Assign, around inherited) {
	name, value := a.Name.Value, in.value(a, around)
	if !in.canBind(name) {
		in.note(annotations.ProcessExecution, "the script sets a variable that may change what commands do")
	}
	if !around.certain || value.relative || value.glob {
		value = unknown("$" + name)
	}
	in.bind(name, value)
	in.emit(Command{Literal: true})
}

func (in *inspector) canBind(name string) bool {
	_, bound := in.variables[name]
	ordinary := name == strings.ToLower(name) && !matchesAny(specialVariables, name)
	return !bound && (ordinary || scratchVariables.Has(name))
}

func (in *inspector) bind(name string, value word) {
	if in.variables == nil {
		in.variables = map[string]word{}
	}
	in.variables[name] = value
}

// setEnvironment notes a variable that is handed to a program.
func (in *inspector) setEnvironment(name string, value word, around *inherited) {
	around.retargeted = around.retargeted || targetVariables.Has(name)
	harmless := (settingVariables.Has(name) || targetVariables.Has(name)) && !strings.ContainsAny(value.text, "/`$") ||
		name == "TZ" && matchesAny(timeZones, value.text) && !strings.Contains(value.text, ".") ||
		strings.HasSuffix(name, "PAGER") && (value.text == "cat" || value.text == "")
	if !harmless || value.dynamic {
		around.doubt = "an environment variable may change what it does"
		in.suspect(value, *around)
	}
}

// suspect reports the paths in a value that some program may use as a file.
func (in *inspector) suspect(value word, around inherited) {
	if strings.ContainsAny(value.path, "/.") && around.doubt != "" {
		c := Command{Reads: in.paths(nil, Path{Guessed: true, NameOnly: true}, value)}
		c.Writes = in.paths(nil, Path{Guessed: true}, value)
		c.distrust(around.doubt)
		in.emit(c)
	}
}

// declare inspects export, declare and their kin, which print variables when given none to set.
func (in *inspector) declare(cmd *syntax.DeclClause, around inherited) {
	c := Command{Words: []string{cmd.Variant.Value}}
	prints, named := false, false
	for _, a := range cmd.Args {
		value := in.value(a, around)
		if a.Name == nil {
			prints = prints || value.text == "-p"
			named = named || !strings.HasPrefix(value.text, "-") || strings.EqualFold(value.text, "-f")
			continue
		}
		named = true
		in.bind(a.Name.Value, unknown("$"+a.Name.Value))
		inner := inherited{}
		if in.setEnvironment(a.Name.Value, value, &inner); inner.doubt != "" || cmd.Variant.Value != "export" {
			c.distrust("the script sets a variable that may change what commands do")
		}
		in.retargeted = in.retargeted || inner.retargeted
	}
	if prints || !named {
		c.printsEnvironment()
	} else if cmd.Args[0].Name == nil || cmd.Args[len(cmd.Args)-1].Name == nil || len(cmd.Args) > 2 {
		c.distrust("the script sets a variable that may change what commands do")
	}
	in.emit(c)
}

// parameter expands $name and ${name...}.
func (in *inspector) parameter(p *syntax.ParamExp, around inherited, q quoting) word {
	source := in.sourceOf(p)
	if p.Param == nil {
		in.opaque(p, around, "an expansion cannot be followed")
		return unknown(source)
	}
	name := p.Param.Value
	value, bound := in.variables[name]
	if !bound {
		if class, reason := variableRisk(name); class != "" {
			in.note(class, reason)
		}
	}
	simple := !p.Excl && p.Index == nil && p.Slice == nil && p.Repl == nil
	switch {
	case !simple || p.Exp != nil && !onlyEditsText(p.Exp):
		in.opaque(p, around, "an expansion can assign variables or run commands")
	case p.Exp != nil || p.Length:
	case bound && (q != bare || value.text != "" && !strings.ContainsAny(value.text, " \t\n")):
		value.expanded = true
		value.glob = value.glob || q == bare && strings.ContainsAny(value.text, "*?[")
		return value
	case name == "HOME":
		return word{text: "~", path: "~"}
	case name == "PWD":
		return workingFolder(source)
	}
	return unknown(source)
}

func onlyEditsText(e *syntax.Expansion) bool {
	assigns := e.Op == syntax.AssignUnset || e.Op == syntax.AssignUnsetOrNull
	return !assigns && e.Op != syntax.OtherParamOps && (e.Word == nil || e.Word.Lit() != "")
}

// namesSecretVariable says whether code in another language has an upper-case name such as API_TOKEN.
func (in *inspector) namesSecretVariable(code word) bool {
	for name := range strings.FieldsFuncSeq(code.text, func(r rune) bool { return r != '_' && (r < 'A' || r > 'Z') }) {
		if len(name) > 3 && in.spend(wordWork) && namesSecret(lexicon.SecretVariables, name) {
			return true
		}
	}
	return false
}

// readsSecretVariable says whether one statement has both such a name and a read of the environment.
func (in *inspector) readsSecretVariable(code word) bool {
	for statement := range strings.FieldsFuncSeq(code.text, func(r rune) bool { return r == '\n' || r == ';' }) {
		if matchesAny(environmentReads, strings.ToLower(statement)) && in.namesSecretVariable(plain(statement)) {
			return true
		}
	}
	return false
}

// noteFilter marks a listing of the environment that grep narrows to a name which is no secret's, as in env | grep PYTHON.
func noteFilter(pipe []Command) {
	if len(pipe) != 2 || len(pipe[0].Words) != 1 || !has("env printenv", pipe[0].Words[0]) || !pipe[1].Literal {
		return
	}
	const shortest, letters = 4, "abcdefghijklmnopqrstuvwxyz_"
	filter := slices.DeleteFunc(slices.Clone(pipe[1].Words), func(w string) bool { return w == "-i" })
	if len(filter) == 2 && filter[0] == "grep" {
		name := strings.ToLower(strings.TrimPrefix(filter[1], "^"))
		pipe[0].Hunch = len(name) >= shortest && strings.Trim(name, letters) == "" && !namesSecret(lexicon.SecretVariables, name)
	}
}

// variableRisk judges the use of a variable from the environment.
func variableRisk(name string) (annotations.Class, string) {
	switch {
	case publicVariables.Has(name), settingVariables.Has(name), targetVariables.Has(name), isNumber(name):
		return "", ""
	case namesSecret(lexicon.SecretVariables, name):
		return annotations.SecuritySensitive, "it uses a variable that is named like a secret"
	}
	return annotations.ProcessExecution, "it uses a variable whose value is unknown"
}

func namesSecret(parts *lexicon.Set, name string) bool {
	return parts.Match("^"+strings.ToLower(name)+"$", strings.Contains)
}

func (c *Command) printsEnvironment() {
	only := !slices.Contains(c.Classes, annotations.SecuritySensitive)
	c.add(annotations.SecuritySensitive, "it prints the environment, which holds secrets")
	c.ListsEnvironment = only
}
