package inspect

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/address"
	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/gate/internal/shell"
	"github.com/mcpgate/mcpgate/internal/files"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// member is one that is read later, together with others of its object.
type member struct {
	kind          argument.Kind
	key, argument string
	value         wire.JSON
}

// commands reads the commands of one object, with the others that give them arguments, input or variables.
func (in *inspection) commands(commands, others []member, dirs []string, depth int) {
	var r run
	for _, m := range others {
		if len(commands) == 0 || m.kind == argument.Args && m.value.Kind() == '{' {
			in.argument = m.argument
			in.value(m.key, m.value, argument.Role{Harmless: m.kind == argument.Args && len(commands) == 0 && in.tool.Traits.SQL}, dirs, depth)
		} else {
			r.add(m)
		}
	}
	for _, m := range commands {
		in.argument, r.several = m.argument, len(commands) > 1
		r.piped = r.piped && in.tool.inWorkspace() && !r.several && len(r.args) == 0 && onlyPipes(m.value, r.stdin)
		r.altered = r.altered || r.stdin != "" && !r.piped
		in.unexplained = in.unexplained || r.altered || depth > 0 || !in.tool.Traits.Runs && in.tool.Kinds[m.key] == argument.Unknown
		in.command(m, r, dirs, depth)
	}
}

// run is what is given to a command besides its own text.
type run struct {
	args  []string
	stdin string
	// split means that the server splits args itself, and altered that input
	// or variables may change what the command does.
	split, altered bool
	// piped means that the input is only text to be written, and several that other commands run beside this one.
	piped, several bool
}

// onlyPipes reports whether a script has nothing but edits and cat, so that its input cannot be code.
func onlyPipes(script wire.JSON, stdin string) bool {
	report := shell.InspectWithInput(script.Text(), stdin)
	return script.Kind() == '"' && report.Understood && !slices.ContainsFunc(report.Commands, func(c shell.Command) bool {
		return c.Edit == nil && (!c.Literal || c.Name != "cat" && c.Name != "cd")
	})
}

func (r *run) add(m member) {
	switch text := m.value.Text(); {
	case m.kind == argument.Args && m.value.Kind() == '[':
		r.args = append(r.args, words(m.value)...)
	case m.kind == argument.Args && text != "":
		r.args, r.split = append(r.args, text), true
	case m.kind == argument.Stdin && text != "":
		r.stdin, r.piped = text, true
	case m.kind == argument.Env && len(m.value) > len("{}") && m.value.Kind() != 'n':
		r.altered = true
	}
}

func words(array wire.JSON) []string {
	var list []string
	for element := range array.Elements() {
		if element.Kind() == '"' {
			list = append(list, element.Text())
		} else {
			list = append(list, string(element))
		}
	}
	return list
}

func (in *inspection) command(m member, r run, dirs []string, depth int) {
	switch kind := m.value.Kind(); {
	case kind == '{' || kind == '[' && m.value[1:].Kind() == '{':
		in.unexplained = true
		in.value(m.key, m.value, argument.Role{}, dirs, depth)
	case kind == '[' && m.kind == argument.Scripts:
		// One shell may run them all, so that a cd carries over.
		in.script(strings.Join(words(m.value), "\n"), r, dirs)
	case kind == '[':
		in.argv(append(words(m.value), r.args...), r, dirs)
	case kind == '"' && len(r.args) == 0:
		in.script(m.value.Text(), r, dirs)
	case kind == '"':
		in.argv(append([]string{m.value.Text()}, r.args...), r, dirs)
	}
}

// argv judges a list of words. A server may run them as they are, or join them
// for a shell, so where that would differ both are judged.
func (in *inspection) argv(list []string, r run, dirs []string) {
	joined := strings.Join(list, " ")
	switch {
	case len(list) == 0:
	case len(joined) > maxArgument || r.split || strings.ContainsAny(list[0], " \t\n"):
		in.script(joined, r, dirs)
	default:
		in.report(shell.InspectArgv(list), r, dirs)
		if strings.ContainsAny(joined, "|&;<>()$`\n*?[{~'\"\\") || len(strings.Fields(joined)) != len(list) {
			again := shell.Inspect(joined)
			again.Understood = true // what a shell cannot parse, it does not run
			in.report(again, r, dirs)
		}
		in.guardText(joined)
	}
}

func (in *inspection) script(text string, r run, dirs []string) {
	if !in.fits(text) {
		return
	}
	var report shell.Report
	if r.piped {
		report = shell.InspectWithInput(text, r.stdin)
	} else {
		report = shell.Inspect(text)
	}
	if !report.Understood && in.tool.inWorkspace() && shell.MayLeave(text) {
		in.notUnderstood("It is not a shell script that mcpgate can read, and a part of it may push, publish or do something critical.")
	}
	in.report(report, r, dirs)
	in.guardText(text)
}

// resetsFactors matches the words of `mcpgate enroll --reset`, also as a list in another language and whatever the program is called.
var resetsFactors = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\benroll['", \t]+--reset\b`) })

// guardText finds the console's address, or a reset of the second factors, in code that only an interpreter or a terminal reads.
func (in *inspection) guardText(text string) {
	runsCode := func(p Part) bool { return p.Level > annotations.Medium }
	switch {
	case !slices.ContainsFunc(in.exact, runsCode) && !slices.ContainsFunc(in.raised, runsCode):
	case in.tool.Guard.mentionsConsole(text):
		in.forbid(reachesConsole)
	case strings.Contains(text, "--reset") && resetsFactors().MatchString(text):
		in.forbid(runsGate)
	}
}

func (in *inspection) report(report shell.Report, r run, dirs []string) {
	if !report.Understood {
		in.unexplained = true
		in.addRaised(Part{Risk: Risk{Level: annotations.High, Why: "It is not a shell script that mcpgate can read."}, Opaque: true, Effect: Runs})
	}
	doubtSettings(report.Commands)
	in.settleEdits(report.Commands, dirs, r.altered || r.several || !report.Understood)
	in.reachesOut = in.reachesOut || slices.ContainsFunc(report.Commands, func(c shell.Command) bool {
		return c.External || len(c.Hosts) > 0 || slices.Contains(c.Classes, annotations.NetworkOpenWorld)
	})
	readsScript := false
	for i := range report.Commands {
		c := &report.Commands[i]
		c.Literal = c.Literal && !r.altered && report.Understood
		readsScript = readsScript || len(c.Words) > 0 && shell.POSIXShells.Has(c.Words[0])
		if in.countPlace() {
			in.shellCommand(c, dirs)
		}
	}
	if r.stdin != "" && readsScript {
		in.script(r.stdin, run{altered: true}, dirs)
	} else if r.stdin != "" {
		in.guardText(r.stdin)
	}
}

func (in *inspection) shellCommand(c *shell.Command, dirs []string) {
	if c.RunsGate {
		in.forbid(runsGate)
	}
	if in.disk != nil {
		in.consultDisk(c, dirs)
	}
	if c.Edit != nil && c.Edit.Complete && in.tool.inWorkspace() {
		asWrite(c)
	}
	showsNoSecret := c.Hunch || c.ListsEnvironment && in.tool.PlainEnvironment
	if i := slices.Index(c.Classes, annotations.SecuritySensitive); i >= 0 && showsNoSecret && in.tool.Contained && !in.reachesOut {
		c.Classes[i] = annotations.ProcessExecution
	}
	base := Part{Command: c}
	for _, host := range c.Hosts {
		in.contact(address.Parse("//"+host), &base.Targets)
	}
	used := in.operands(c, dirs, base)
	if len(used) == 0 {
		used = []*File{nil}
	}
	why := finding(c.Reason)
	for _, class := range c.Classes {
		for _, base.File = range used {
			base.Risk, base.Effect = ClassRisk(class, why), commandEffect(c, class, base.File)
			if class == annotations.WriteLocal && c.Edit != nil && c.Edit.Kind < shell.Record && base.File != nil && !base.File.Changed() {
				base.Risk = ClassRisk(annotations.ReadOnly, "It reads the file.")
			}
			in.addExact(base)
		}
	}
}

func (in *inspection) operands(c *shell.Command, dirs []string, user Part) []*File {
	var used []*File
	// What is copied or moved in is judged by its own name, in transfer.
	receives := len(c.Removes) > 0 || slices.ContainsFunc(c.Reads, func(p shell.Path) bool { return !p.Guessed && p.Recursive })
	follows := slices.ContainsFunc(c.Words, mayFollowLinks)
	for i, paths := range [][]shell.Path{c.Reads, c.Writes, c.Removes} {
		for _, p := range paths {
			f := &File{Text: p.Text, dirs: dirs, decoded: true, access: reads + access(i), Recursive: p.Recursive, Guessed: p.Guessed, filter: p.Filter, FollowsLinks: follows}
			if p.NameOnly && f.access == reads {
				f.access = lists
			}
			f.picked = p.Picked && in.tool.Contained
			f.Recursive = f.Recursive && (f.access != writes || !receives)
			if mayBePath(p) && in.locate(f, p.Glob) {
				in.judgeFile(f, user)
				used = append(used, f)
			}
		}
	}
	if len(c.Words) > 0 && (shell.Copiers.Has(c.Words[0]) || c.Name == "git mv") {
		in.transfer(used)
	}
	for _, f := range used {
		if f.access == reads && f.Recursive && len(c.Words) > 0 && (shell.Packers.Has(c.Words[0]) || len(c.Hosts) > 0) {
			in.judgePacked(f, true)
		}
	}
	return used
}

// mayFollowLinks finds flags such as grep's -R and rg's -L.
func mayFollowLinks(word string) bool {
	if long, ok := strings.CutPrefix(word, "--"); ok {
		return strings.HasPrefix(long, "fol") || strings.HasPrefix(long, "der")
	}
	return strings.HasPrefix(word, "-") && strings.ContainsAny(word, "RLS")
}

// mayBePath sets aside the guessed operands that are prose, or wholly unknown.
func mayBePath(p shell.Path) bool {
	return !p.Guessed || strings.Trim(p.Text, "*") != "" && (!strings.ContainsAny(p.Text, " \n") || files.LooksLikePath(p.Text))
}
