package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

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
		if strings.TrimSpace(member.Key) == "" {
			return member.Errorf("the server's name is empty; give it one")
		}
		if line, given := l.serverLines[member.Key]; given {
			return member.Errorf("the server %q is given twice, first on line %d; rename or remove one", member.Key, line)
		}
		l.serverLines = put(l.serverLines, member.Key, member.Line)
		return shape.Within(member.Key, l.readServer(r, member))
	})
}

func (l *loader) readServer(r *shape.Reader, member document.Member) error {
	e := &entry{Server: newServer(member.Key), client: l.client}
	defer func(outer *secrets.Set) { l.expanded = outer }(l.expanded)
	l.expanded = &e.secrets
	if err := entryType().Read(r, keepOwnVariables(member.Value), e); err != nil {
		return err
	}
	e.resolveCommand(r.Base)
	e.Disabled = e.Disabled || e.switchedOff
	if err := e.settleTransport(member.Value); err != nil && e.problem == nil && !e.Disabled {
		return member.Errorf("%w", err)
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
	e.findSecrets(&e.secrets)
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
	if e.Cwd != "" {
		e.Cwd = shape.Resolve(base, e.Cwd)
	}
	if hasFolder(e.Command) {
		e.Command = shape.Resolve(cmp.Or(e.Cwd, base), e.Command)
	}
	if e.Cwd == "" && (e.client.runsInProject || namesFileIn(base, e.Args)) {
		e.Cwd = base
	}
	e.pinWorkingFolder()
}

// isPlainCommandLine is true for "npx -y server", which Cursor takes as a
// command, and false for a path with spaces.
func isPlainCommandLine(command string) bool {
	first, _, several := strings.Cut(command, " ")
	return several && !hasFolder(first) && !strings.ContainsAny(command, `"'`)
}

func hasFolder(command string) bool {
	return strings.ContainsAny(command, "/"+string(filepath.Separator))
}

// namesFileIn reports whether an argument is the relative path of a file in dir.
func namesFileIn(dir string, args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		if filepath.IsAbs(arg) || strings.HasPrefix(arg, "-") {
			return false
		}
		info, err := os.Stat(filepath.Join(dir, arg))
		return err == nil && info.Mode().IsRegular()
	})
}

// pinWorkingFolder puts the folder of a relative script into the digest, so
// that trust in one project's server.js does not pass to another's.
func (s *Server) pinWorkingFolder() {
	if s.Cwd == "" && namesFileIn(".", s.Args) {
		s.Cwd, _ = os.Getwd() // it exists, as a file was just found in it
	}
}

func (e *entry) settleTransport(node *document.Node) error {
	switch local, remote := e.Command != "", e.URL != ""; {
	case !local && !remote && isZedExtension(node):
		e.cannotStart(errors.New("only Zed can start an extension's server; give it a command to run it here"))
	case !local && !remote:
		return errors.New("the server has nothing to run; give it a command or a url")
	case local && remote:
		return errors.New("the server has both a command and a url; remove one")
	case local && cmp.Or(e.Transport, Stdio) != Stdio, remote && e.Transport == Stdio:
		return fmt.Errorf("the type is %s, but a command needs stdio and a url needs http or sse; correct or remove the type", e.Transport)
	case local:
		e.Transport = Stdio
	case e.Sandbox != nil:
		return errors.New("a remote server cannot be sandboxed; remove sandbox")
	case !isWebURL(e.URL):
		return errors.New("the url is not a web address; write one like https://example.com/mcp")
	default:
		e.Transport = cmp.Or(e.Transport, Auto)
	}
	return nil
}

func (e *entry) checkLaunch() error {
	if e.wantsSandbox && e.Sandbox == nil {
		return errors.New("VS Code's sandbox does not apply here, and the server will not run bare; give it sandbox: {read, write, network}")
	}
	for name, value := range e.Headers {
		if strings.ContainsFunc(value, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }) {
			return fmt.Errorf("the header %s holds a line break or control character; remove it", name)
		}
	}
	return nil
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

// findSecrets fills Secrets from the settings, and from those found already.
func (s *Server) findSecrets(found *secrets.Set) {
	for _, named := range []map[string]string{s.Env, s.Headers} {
		for name, value := range named {
			found.Named(name, value)
		}
	}
	found.Args(s.Args)
	found.Inside(s.URL)
	found.Add(s.OAuth.ClientSecret)
	s.Secrets = found.Values()
}

func put[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value
	return m
}
