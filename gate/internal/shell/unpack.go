package shell

import "strings"

// unpacker is a command that writes files whose names are in an archive or a patch.
type unpacker struct {
	commands string
	// It does so if a flag matches when, or its first word has one of the letters, but not with only the flags in unless.
	when, letters, unless string
	folder                string // flags with the folder to write in
}

// judgeUnpacking keeps rules and grants from covering files that nothing has named.
func (in *inspector) judgeUnpacking(v *invocation) {
	for n, name := range v.names {
		u, args := in.unpackers[name], v.rest(n)
		if u == nil {
			continue
		}
		a := split(args, u.folder)
		lettered := len(args) > 0 && !isFlag(args[0]) && strings.ContainsAny(strings.ToLower(args[0].text), u.letters)
		if a.usesExactly(u.unless) && a.usesOnly(u.unless+" -v -q") || u.when+u.letters != "" && !lettered && !mentions(args, u.when, "-f") {
			continue
		}
		v.distrust(name + " writes files whose names are not in the command")
		folders := a.valuesOf(u.folder)
		if len(folders) == 0 {
			folders = []word{plain(".")}
		}
		v.Writes = in.paths(v.Writes, Path{Guessed: true}, folders...)
	}
}
