package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mcpgate/mcpgate/config/internal/shape"
	"github.com/mcpgate/mcpgate/internal/document"
	"github.com/mcpgate/mcpgate/internal/secrets"
)

// entry is a server being read.
type entry struct {
	Server
	client client
	// commandLine is the command, perhaps with its first arguments.
	commandLine []string
	envFile     string
	hiddenTools []string
	// switchedOff and wantsSandbox are set by clients' keys.
	switchedOff, wantsSandbox bool
	// problem keeps this server from starting, and harms no other.
	problem error
	secrets secrets.Set
}

func (e *entry) cannotStart(problem error) {
	e.problem = cmp.Or(e.problem, problem)
}

// launch makes a failure to expand the keys' values cost only their server.
func launch(keys ...serverKey) []serverKey {
	for i, key := range keys {
		keys[i].Type.Read = func(r *shape.Reader, node *document.Node, e *entry) error {
			err := key.Type.Read(r, node, e)
			if _, ok := errors.AsType[*shape.ExpandError](err); ok {
				e.cannotStart(shape.Within(key.Name, err))
				return nil
			}
			return err
		}
	}
	return keys
}

var entryType = sync.OnceValue(func() shape.Type[entry] {
	return shape.Named("server", shape.Object(launchKeys(), serverKeys(), clientLaunchKeys(), clientServerKeys()))
})

func serversType() shape.Type[loader] {
	return shape.Entries(entryType().Schema, func(r *shape.Reader, member document.Member, l *loader) error {
		if line, given := l.serverLines[member.Key]; given {
			return member.Errorf("the server %q is given twice, first on line %d; rename or remove one", member.Key, line)
		}
		l.serverLines = put(l.serverLines, member.Key, member.Line)
		l.servers = put(l.servers, member.Key, member)
		return shape.Within(member.Key, l.readServer(r, member))
	})
}

func (l *loader) readServer(r *shape.Reader, member document.Member) error {
	e := &entry{Server: Server{Name: member.Key}, client: l.client}
	defer func(outer *secrets.Set) { l.expanded = outer }(l.expanded)
	l.expanded = &e.secrets
	if err := entryType().Read(r, keepOwnVariables(member.Value), e); err != nil {
		return err
	}
	e.resolveCommand(r.Base)
	e.makeAbsolute(r.Base)
	e.Disabled = e.Disabled || e.switchedOff
	if e.Command == "" && e.URL == "" && isZedExtension(member.Value) {
		e.cannotStart(errors.New("only Zed can start an extension's server; give it a command to run it here"))
	}
	if e.servesFile(l.Path, r.Base) {
		return nil
	}
	e.cannotStart(cmp.Or(e.readEnvFile(), e.checkLaunch()))
	if e.problem != nil && !e.Disabled {
		if _, placed := errors.AsType[*document.Error](e.problem); !placed {
			e.problem = member.Errorf("%w", e.problem)
		}
		e.Disabled, e.Problem = true, newError(l.name, e.problem)
	}
	for _, name := range e.hiddenTools {
		tool := e.Tools[name]
		tool.Hidden = true
		e.Tools = put(e.Tools, name, tool)
	}
	e.Secrets = e.secrets.Values()
	l.Servers = append(l.Servers, e.Server)
	return nil
}

func (e *entry) resolveCommand(base string) {
	words := e.commandLine
	if len(words) == 1 && len(e.Args) == 0 && isPlainCommandLine(words[0]) {
		words = strings.Fields(words[0])
	}
	if len(words) == 0 {
		return
	}
	e.Command, e.Args = words[0], slices.Concat(words[1:], e.Args)
	if e.Cwd == "" && (e.client.runsInProject || namesFileIn(base, e.Args)) {
		e.Cwd = base
	}
}

// isPlainCommandLine is true for "npx -y server", which Cursor takes as a
// command, and false for a path with spaces.
func isPlainCommandLine(command string) bool {
	first, _, several := strings.Cut(command, " ")
	return several && !hasFolder(first) && !strings.ContainsAny(command, `"'`)
}

func (e *entry) checkLaunch() error {
	if e.wantsSandbox && e.Sandbox == nil {
		return errors.New("VS Code's sandbox does not apply here, and the server will not run bare; give it sandbox: {read, write, network}")
	}
	return e.checkHeaderValues()
}

func (e *entry) readEnvFile() error {
	if e.envFile == "" || e.Disabled || e.problem != nil {
		return nil
	}
	variables, err := document.ReadEnv(e.envFile)
	if err != nil {
		return fmt.Errorf("envFile %s: %w", e.envFile, err)
	}
	for name, value := range variables {
		if _, set := e.Env[name]; !set {
			e.Env = put(e.Env, name, value)
		}
	}
	return nil
}

func put[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value
	return m
}
