package shell

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
)

// unwrap inspects a command that runs another, and says whether this is one.
func (in *inspector) unwrap(v *invocation) bool {
	switch program := v.names[0]; {
	case has(shells, program), program == "su", program == "runuser":
		return in.unwrapShell(v)
	case program == "eval", program == "trap", program == "alias":
		v.distrust(program + " runs text as commands")
		in.finish(v)
		args := v.args
		if program == "alias" && len(args) > 0 {
			args = []word{args[0].after("=")}
		}
		in.nested(args, v.around)
		return true
	case program == "command" && len(v.args) > 0 && has("-v -V", v.args[0].text):
		in.finish(v)
		return true
	}
	for n := len(v.names) - 1; n >= 0; n-- {
		if w := in.wrappers[v.names[n]]; w != nil {
			return in.unwrapWith(v, w, v.rest(n))
		}
	}
	return false
}

// nested inspects words that a shell joins and runs as a script.
func (in *inspector) nested(words []word, around inherited) {
	if slices.ContainsFunc(words, func(w word) bool { return w.dynamic || w.glob || w.relative || w.tree }) {
		around.doubt = "the script is only known at run time"
		in.note(annotations.ProcessExecution, around.doubt)
	}
	in.script(strings.Join(texts(words), " "), around)
}

func (in *inspector) unwrapShell(v *invocation) bool {
	program, around := v.names[0], v.around
	switchesUser := !has(shells, program)
	var a arguments
	args := v.args
	if switchesUser {
		a, around.elevated = split(args, "-c --command -s -u"), true
		args = a.valuesOf("-c --command")
	}
	for !switchesUser && len(args) > 0 && isFlag(args[0]) {
		args = args[min(1+a.takeFlag(args, "-o -O --rcfile --init-file"), len(args)):]
	}
	if !a.usesOnly("-c -e -u -x -l -o --login --noprofile --norc") || !has(posixShells, program) ||
		slices.ContainsFunc(a.values, func(f flagValue) bool { return f.text != "pipefail" }) {
		around.doubt = "the shell or its flags may change what the script does"
	}
	switch {
	case a.uses("-c --command") && len(args) > 0:
		if len(args) > 1 {
			around.doubt = "the script is given arguments"
			in.judgeUnknown(v, args[1:])
			in.finish(v)
		}
		before := len(in.commands)
		if in.nested(args[:1], around); len(in.commands) == before || around.doubt != "" {
			v.around = around
			in.finish(v)
		}
		return true
	case len(args) == 0 && around.input.text != nil:
		script := around.input.text
		around.input = input{}
		in.nested(script, around)
	case len(args) == 0 && around.input.file == "":
		v.Hidden = true
	}
	v.around.elevated = around.elevated
	return false
}

func (in *inspector) unwrapWith(v *invocation, w *wrapper, args []word) bool {
	around := v.around
	a, command := in.wrapped(w, args, &around)
	if len(command) == 0 {
		if v.names[0] == "env" && !a.usesExactly("--version --help -S --split-string") {
			v.printsEnvironment()
		}
		v.around.elevated = around.elevated
		for _, script := range a.valuesOf(scriptFlags) {
			in.nested([]word{script}, around)
		}
		return false
	}
	own := args[:len(args)-len(command)]
	if w.kind >= launching || around.doubt != v.around.doubt {
		in.finishLauncher(v, w, own)
	} else if w.kind == elevating {
		in.noteElevation(v, command)
	}
	if w.kind == isolating || w.kind == remote {
		around.doubt, around.elsewhere = "it runs on another machine or in a container", true
	}
	switch {
	case w.kind >= remote:
		in.nested(command, around)
	case v.names[0] == "xargs":
		in.unwrapXargs(a, command, around)
	default:
		first := len(in.commands)
		if in.run(command, around); w.kind == launching {
			in.leaveToLauncher(first)
		}
	}
	return true
}

// wrapped separates a wrapper's own arguments from the command that it runs.
func (in *inspector) wrapped(w *wrapper, args []word, around *inherited) (a arguments, command []word) {
	around.elevated = around.elevated || w.kind == elevating
	operands, ended := w.operands, false
	for command = args; len(command) > 0; command = command[1:] {
		first := command[0]
		name, _, assigns := strings.Cut(first.text, "=")
		if first.text == "--" && !ended {
			ended = true
		} else if isFlag(first) && !ended {
			command = command[a.takeFlag(command, w.values+" "+w.risky+" "+w.folder):]
		} else if assigns && has("env sudo|doas|pkexec|run0", w.commands) {
			in.setEnvironment(name, first.after("="), around)
		} else if operands--; operands < 0 {
			break
		}
	}
	own := args[:len(args)-len(command)]
	if !in.followFlags(w, a) || slices.ContainsFunc(own, isPattern) {
		around.doubt = "a wrapper's flag may change what it does"
	}
	return a, command
}

// followFlags enters the folders that a wrapper's own flags name, and reports whether all of them are harmless.
func (in *inspector) followFlags(w *wrapper, a arguments) bool {
	for _, folder := range a.valuesOf(w.folder) {
		in.folders = in.locate(folder)
	}
	return a.usesOnly(w.flags + " " + w.values + " " + w.folder)
}

// finishLauncher records a wrapper that has an effect of its own.
func (in *inspector) finishLauncher(v *invocation, w *wrapper, own []word) {
	args := v.args
	v.args = args[:min(len(args), len(v.names)-1+len(own))] // what follows is the command's, not the wrapper's
	in.judgeRisks(v)
	v.args = args
	in.judgeUnknown(v, own)
	v.Literal, v.launches = v.Literal && w.kind >= launching, true
	in.finish(v)
	if w.kind != launching || len(own) > 0 {
		in.commands[len(in.commands)-1].Grant = ""
	}
}

// noteElevation shows `sudo make` to rules as well as `make`. The classes stay with the latter.
func (in *inspector) noteElevation(v *invocation, command []word) {
	c := Command{Words: append([]string{v.names[0]}, texts(command)...), Literal: v.Literal && v.around.doubt == ""}
	c.add(annotations.ReadOnly, "it is judged with the command that it runs")
	in.emit(c)
}

// leaveToLauncher lets one rule or grant for `npx tsc` cover both commands. The launched command is
// still reported, for deny rules, for its paths and for any other class.
func (in *inspector) leaveToLauncher(first int) {
	if first == 0 || first >= len(in.commands) {
		return
	}
	launcher, launched := &in.commands[first-1], &in.commands[len(in.commands)-1]
	launcher.External = launcher.External || launched.External
	if launched.Grant == "" || first != len(in.commands)-1 {
		launcher.Grant = ""
	} else if launcher.Grant != "" {
		launcher.Grant = strings.Join(launcher.Words[:max(0, len(launcher.Words)-len(launched.Words))], " ") + " " + launched.Grant
	}
	if launched.Literal && slices.Equal(launched.Classes, []annotations.Class{annotations.ProcessExecution}) {
		launched.Classes, launched.Reason = []annotations.Class{annotations.ReadOnly}, "it is judged with the command that launches it"
	}
}
