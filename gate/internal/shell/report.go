// Package shell says what a shell script would do. It parses the text and never runs it.
package shell

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
)

// Report lists the commands of a script.
type Report struct {
	// Understood is false when some of the script is empty, too large, too deeply nested or does not parse.
	// Such a script is never low and no allow rule covers it; Commands still holds what was found.
	Understood bool
	// Commands holds every command, wherever it stands: in a pipe, a substitution, a function or `sh -c`.
	// It is never empty.
	Commands []Command
}

// Command is one program run, or one assignment or redirection that stands alone.
type Command struct {
	// Words are the program and its arguments once assignments, wrappers and global flags are set aside,
	// for matching by prefix. The program is a bare name: /bin/rm gives rm. A word that is only known
	// at run time is given as its source text. Words is empty when no program runs.
	Words []string
	// Spellings holds the command as it was written, and then as each run of global flags is set aside.
	// It is nil if there are none.
	Spellings []Spelling
	// Wrappers holds the words of each command that runs this one, such as `timeout 5 make` or `sh -c make`.
	Wrappers [][]string
	// Name is the program with its subcommand, and holds no argument and so no secret.
	// It is empty where only the program can be named.
	Name string
	// Grant is the Name that a kept yes covers. It is empty when no narrow grant is safe, as for an interpreter or a command that is not Literal.
	Grant string
	// Literal says that the words are fully known and mean what they seem to: no expansion, risky
	// assignment, program path or remote wrapper. Only then may an allow rule or a grant cover the command.
	Literal bool
	// Classes is never empty. It is read_only alone for a known reader with harmless flags.
	Classes []annotations.Class
	// Reason says in a few words why the riskiest class applies. It quotes no argument values.
	Reason string
	// Reads, Writes and Removes hold every operand and redirection that may be a path.
	// Operands of unknown programs are in both Reads and Writes, marked Guessed.
	Reads, Writes, Removes []Path
	// Folders holds where the command may run, if it runs git. One that is not known is Guessed.
	Folders []Path
	// Settings holds the files with which a project could make it run the project's code.
	Settings []Setting
	// Names holds the files whose names become arguments, where one that looks like a flag would matter.
	Names []Path
	// Hosts are the hosts that the command names, in lower case, with ":port" if one is given.
	Hosts []string
	// RunsGate says that the program is mcpgate.
	RunsGate bool
	// External says that it is known to change something other than this machine's files: it pushes,
	// publishes or mails, or what it destroys is a database, a disk or on another machine.
	External bool
	// Hidden says that the text does not show which program or script it runs.
	Hidden bool
	// Configures says that it changes which programs git or an MCP client will run.
	Configures bool
	// Surveys says that it may read more than files, such as the state of the machine or of a service.
	Surveys bool
	// Rewrites says that the program is known to write some of its Guessed operands.
	Rewrites bool
	// Hunch says that only a name, or a filter that shows no secret, makes it security_sensitive.
	Hunch bool
	// ListsEnvironment says that only printing the whole environment does.
	ListsEnvironment bool
	// Edit is set for a redirection, and for a program that is there to change files. It may be nil for one with unusual flags.
	Edit *Edit
}

// Spelling is one form of a command's words.
type Spelling struct {
	Words []string
	// Partial says that it leaves out which account, cluster or repository the command was sent to, so no allow rule or grant may go by it.
	Partial bool
}

// Setting is a file that a program looks for in a folder and in those above it. A Folder that is not known is Guessed.
type Setting struct {
	Folder Path
	File   string
}

// Path is a file operand.
type Path struct {
	// Text is the path as the shell would see it: joined to any earlier cd, otherwise as relative as it
	// was written, and not cleaned. Both ~ and $HOME are given as ~.
	Text string
	// Glob says that Text is a pattern (*, ? and [...]; braces are already expanded). A part that is only
	// known at run time is given as *.
	Glob bool
	// Recursive says that the command also reaches what is below the path.
	Recursive bool
	// Filter, if set, says which of the files below it are reached.
	Filter *Filter
	// Picked says that only the files below it with some name are reached. That name is a Path too.
	Picked bool
	// NameOnly says that the command sees names and metadata but no content, as ls and stat do.
	NameOnly bool
	// Creates says that a missing file is created.
	Creates bool
	// Guessed says that the program is unknown, so the operand may be no path, or be only read.
	Guessed bool
}

// Inspect reports on a POSIX or Bash script.
func Inspect(script string) Report { return inspect(script, inherited{input: input{none: true}}) }

func inspect(script string, around inherited) Report {
	in := newInspector()
	if len(script) > maxInput {
		in.giveUp("a script over 1 MiB is not inspected")
	} else {
		in.script(script, around)
	}
	return in.report()
}

// InspectArgv reports on a program and its arguments that are run without a shell.
func InspectArgv(words []string) Report {
	in, size := newInspector(), 0
	args := make([]word, len(words))
	for i, w := range words {
		args[i] = plain(w)
		size += len(w) + 1
	}
	if size > maxInput {
		in.giveUp("a command over 1 MiB is not inspected")
	} else if len(args) > 0 {
		in.run(args, inherited{})
	}
	return in.report()
}

// add gives the command a class. The first reason at the highest level is kept.
func (c *Command) add(class annotations.Class, reason string) {
	c.External = c.External || class == annotations.Destructive
	c.addLocal(class, reason)
}

// addLocal is add for a class that only concerns files.
func (c *Command) addLocal(class annotations.Class, reason string) {
	if class == annotations.SecuritySensitive {
		c.Hunch, c.ListsEnvironment = false, false
	}
	if slices.Contains(c.Classes, class) {
		return
	}
	if !slices.ContainsFunc(c.Classes, func(other annotations.Class) bool { return other.Level() >= class.Level() }) {
		c.Reason = reason
	}
	c.Classes = append(c.Classes, class)
}

// Doubt marks a command that the files on the disk turn into something other than its words say.
func (c *Command) Doubt(reason string) {
	c.Classes = slices.DeleteFunc(c.Classes, func(class annotations.Class) bool { return class == annotations.ReadOnly })
	c.distrust(reason)
	if c.Grant = ""; c.Edit != nil {
		c.Edit.Complete = false
	}
}

// distrust marks a command that may do something other than its words say.
func (c *Command) distrust(reason string) {
	c.Literal = false
	c.add(annotations.ProcessExecution, reason)
}

// retarget marks a command that is sent to another account, cluster or daemon. A read stays low, and nothing else is covered by a rule or a grant.
func (c *Command) retarget() {
	if slices.ContainsFunc(c.Classes, func(class annotations.Class) bool { return class != annotations.ReadOnly }) {
		c.Literal, c.Grant = false, ""
	}
}

// MayLeave says whether a piece of a script that does not parse, read alone, is External or critical.
// The shell that runs it may get further than our parser did.
func MayLeave(script string) bool {
	for piece := range strings.FieldsFuncSeq(script, func(r rune) bool { return strings.ContainsRune("\n;&|(){}`", r) }) {
		words := strings.FieldsFunc(piece, func(r rune) bool { return r <= ' ' || r == '"' || r == '\'' })
		for len(words) > 0 && (has(keywords, words[0]) || strings.Contains(words[0], "=")) {
			words = words[1:]
		}
		// A lone word is more likely a line of some other language, such as pass.
		if len(words) > 1 && slices.ContainsFunc(InspectArgv(words).Commands, Command.leaves) {
			return true
		}
	}
	return false
}

func (c Command) leaves() bool {
	return c.External || slices.ContainsFunc(c.Classes, func(class annotations.Class) bool {
		return class.Level() == annotations.Critical && class != annotations.Destructive
	})
}
