package shell

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
)

// invocation is a command while it is being judged.
type invocation struct {
	Command
	names  []string // the program, then with each known subcommand: git, git stash, git stash drop
	args   []word   // after the program and its global flags
	global []word
	around inherited
	// family is the grammar of names[root] and its subcommands, if it has one.
	family *family
	root   int
	// launches says that its arguments are another command, which is named by itself.
	launches bool
}

func (v *invocation) name() string { return v.names[len(v.names)-1] }

// rest returns the arguments after the words of names[n].
func (v *invocation) rest(n int) []word { return v.args[n:] }

// run inspects a program with its arguments, and returns what is known of its output.
func (in *inspector) run(words []word, around inherited) input {
	in.depth++
	defer func() { in.depth-- }()
	if !in.spend(sizeOf(words)) {
		return input{}
	}
	folders := in.folders
	v := in.identify(words, around)
	if program := v.names[0]; program != "cd" && program != "pushd" && program != "command" && program != "builtin" {
		defer func() { in.folders = folders }()
	}
	first := len(in.commands)
	if in.unwrap(v) {
		for i := first; i < len(in.commands); i++ {
			in.commands[i].Wrappers = append(in.commands[i].Wrappers, v.Words)
		}
		return input{}
	}
	in.noteEdit(v)
	output := in.judge(v)
	if v.around.doubt != "" {
		output = output.rough()
	}
	in.finish(v)
	return output
}

func sizeOf(words []word) (size int) {
	for _, w := range words {
		size += len(w.text) + wordWork
	}
	return size
}

// identify finds the program and its subcommands.
func (in *inspector) identify(words []word, around inherited) *invocation {
	first := words[0]
	folder, base := path.Split(strings.ReplaceAll(first.text, `\`, "/"))
	name := strings.TrimSuffix(strings.ToLower(base), ".exe")
	v := &invocation{names: []string{name}, args: words[1:], around: around}
	v.Literal = !slices.ContainsFunc(words, func(w word) bool { return w.dynamic || w.expanded })
	v.RunsGate = name == "mcpgate" || strings.HasPrefix(name, "mcpgate@") || first.glob && !first.dynamic && matchesGlob(name, "mcpgate")
	switch {
	case first.dynamic || first.glob:
		v.around.doubt, v.Hidden = "the program is only known at run time", strings.ContainsAny(base, "$`)*?[")
	case folder != "" && !has(systemFolders, folder) || name != base:
		v.around.doubt = "the program is given by a path or an unusual spelling"
		v.Reads = in.paths(nil, Path{Guessed: true}, first)
	}
	in.findSubcommands(v)
	v.Words = v.words()
	return v
}

func (v *invocation) words() []string { return append([]string{v.names[0]}, texts(v.args)...) }

func matchesGlob(pattern, name string) bool {
	ok, _ := path.Match(pattern, name)
	return ok
}

// isUnknown says whether a word could turn out to be any flag or file.
func isUnknown(w word) bool {
	name, _, _ := strings.Cut(w.text, "=")
	return w.dynamic || w.glob && isFlag(w) && strings.ContainsAny(name, "*?[{")
}

// judge finds what an unwrapped program does.
func (in *inspector) judge(v *invocation) input {
	program := v.names[0]
	v.Surveys = !has(selfContained, program) // until it is known to read files
	if len(v.args) == 1 && len(v.global) == 0 && asksVersion(program, v.args[0].text) {
		return input{}
	}
	if v.onlyExplains() {
		in.noteSettings(v, v.family.settings)
		return input{}
	}
	in.judgeRisks(v)
	in.judgeUnpacking(v)
	if client := in.clients[program]; client != nil {
		in.judgeClient(v, client)
		return input{}
	}
	if output, ok := in.judgeSpecial(v); ok {
		return output
	}
	for n := len(v.names) - 1; n >= 0; n-- {
		if p := in.programAt(v, n); p != nil && (len(v.Classes) == 0 || !strings.Contains(p.commands, "...")) {
			return in.judgeProgram(v, p, n)
		}
	}
	in.judgeUnknown(v, v.args)
	return input{}
}

func asksVersion(program, arg string) bool {
	return (arg == "--version" || arg == "--help") && versioned.Has(program) || has(versionCommands, program+":"+arg)
}

func (in *inspector) judgeRisks(v *invocation) {
	var early []word // flags that mean the same before the subcommand as after it
	if v.family != nil && v.family.anywhere {
		early = slices.DeleteFunc(slices.Clone(v.global), func(w word) bool { return !isFlag(w) })
	}
	for n, name := range v.names {
		args := append(slices.Clip(v.rest(n)), early...)
		for _, r := range in.risksAt(v, n) {
			switch {
			case !applies(args, r.when, r.unless):
			case r.local:
				v.addLocal(r.class, name+" "+r.reason)
			default:
				v.add(r.class, name+" "+r.reason)
			}
		}
		v.External = v.External || in.senders[name].fits(v.rest(n))
		v.Rewrites = v.Rewrites || in.rewriters[name].fits(v.rest(n))
		v.Configures = v.Configures || in.configurers[name].fits(v.rest(n))
	}
}

func (u *usage) fits(args []word) bool { return u != nil && applies(args, u.when, u.unless) }

func applies(args []word, when, unless string) bool {
	return (when == "" || mentions(args, when, "")) && !mentions(args, unless, "")
}

// judgeUnknown reports every argument as a possible path or host.
func (in *inspector) judgeUnknown(v *invocation, args []word) {
	if !slices.Contains(v.Classes, annotations.NetworkOpenWorld) {
		v.add(annotations.ProcessExecution, "it is not known to be read-only")
	}
	marks := Path{Guessed: true, Recursive: has(archivers, v.names[0]) || mentions(args, "--recursive", "")}
	onlyRecords := has(recorders, strings.ReplaceAll(v.name(), " ", ":"))
	for _, w := range args {
		candidates := pathsWithin(w)
		v.Reads = in.paths(v.Reads, marks, candidates...)
		if !onlyRecords {
			v.Writes = in.paths(v.Writes, Path{Guessed: true}, candidates...)
		}
		v.RunsGate = v.RunsGate || v.name() == "go run" && strings.Contains(w.text, "cmd/mcpgate")
	}
	v.findHosts(args)
}

// pathsWithin returns what may be a path in forms such as --file=x, if=x, -ox, @x and file:///x.
func pathsWithin(w word) (found []word) {
	switch {
	case strings.Contains(w.path, "\n"):
		return nil
	case strings.HasPrefix(w.path, "file://"):
		return []word{w.after("file://")}
	case strings.Contains(w.path, "://"):
		return nil
	case !isFlag(w):
		found = append(found, w)
	case w.text[1] != '-' && strings.ContainsAny(w.path, "./~"):
		found = append(found, w.after(w.text[:2]))
	}
	for _, sep := range []string{"=", "@"} {
		if strings.Contains(w.path, sep) {
			found = append(found, w.after(sep))
		}
	}
	return found
}

func (v *invocation) findHosts(args []word) {
	program := v.names[0]
	a := split(args, networkValues[program])
	for _, w := range args {
		if isFlag(w) {
			w = w.after("=")
		}
		if strings.Contains(w.text, "://") {
			v.addHost(w.text)
		}
	}
	for i, w := range a.operands {
		before, _, colon := strings.Cut(w.text, ":")
		switch {
		case strings.Contains(w.text, "://"):
		case has(socketTools, program) && i == 0 && len(a.operands) == 2 && isNumber(a.operands[1].text):
			v.addHost("//" + w.text + ":" + a.operands[1].text)
		case hostTools.Has(program) && (i == 0 || program == "curl" || program == "wget"):
			v.addHost("//" + strings.TrimPrefix(w.text, "@"))
		case colon && (has(copyTools, program) || program == "git" && strings.Contains(before, "@")):
			v.addHost("//" + before)
		}
	}
}

func (v *invocation) addHost(address string) {
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		v.Hosts = append(v.Hosts, strings.ToLower(u.Host))
	}
}

// finish applies what the command inherits, and records it.
func (in *inspector) finish(v *invocation) {
	if v.around.doubt != "" {
		v.distrust(v.around.doubt)
	}
	if v.around.elevated {
		v.add(annotations.PrivilegedAdmin, "it runs as another user")
	}
	if slices.Contains(v.Classes, annotations.Destructive) && (v.around.elsewhere || slices.Contains(v.Classes, annotations.NetworkOpenWorld)) {
		v.External = true
	}
	in.judgeDevices(&v.Command)
	in.noteFolders(v)
	in.noteNames(v)
	v.Name = in.commandName(v)
	if n := len(v.Spellings); n == 0 || !v.Spellings[n-1].Partial {
		v.Grant = in.grant(v)
	}
	v.spellWithoutChannel()
	if v.around.retargeted {
		v.retarget()
	}
	in.emit(v.Command)
}

// judgeDevices finds paths that are disks, sockets or a process's environment.
func (in *inspector) judgeDevices(c *Command) {
	for i, p := range slices.Concat(c.Reads, c.Writes) {
		clean, written := path.Clean(p.Text), i >= len(c.Reads)
		switch {
		case p.NameOnly:
		case matchesAny("/dev/tcp/* /dev/udp/*", clean):
			c.add(annotations.NetworkOpenWorld, "it opens a network connection")
			c.Hosts = append(c.Hosts, strings.ToLower(strings.Replace(clean[len("/dev/tcp/"):], "/", ":", 1)))
		case strings.HasPrefix(clean, "/proc/") && matchesGlob(path.Base(clean), "environ"):
			c.add(annotations.SecuritySensitive, "it reads a process's environment")
		case !strings.HasPrefix(clean, "/dev/") || !matchesAny(disks, clean):
		case written && !p.Guessed:
			c.add(annotations.Destructive, "it overwrites a disk")
		default:
			c.add(annotations.PrivilegedAdmin, "it uses a disk or memory device")
		}
	}
}
