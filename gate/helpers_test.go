package gate_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

var (
	host = gate.Host{
		Home:      "/home/u",
		Protected: []string{"/home/u/.config/mcpgate/mcpgate.yaml", "/home/u/.local/state/mcpgate"},
		Keys:      []string{"/home/u/.local/state/mcpgate/keys"},
		Console:   []string{"127.0.0.1:7717"},
	}
	trusted   = gate.Server{Name: "s", Trusted: true, Local: true, Dirs: []string{"/home/u/work"}}
	untrusted = gate.Server{Name: "s", Local: true, Dirs: []string{"/home/u/work"}}

	readFile  = define("read_file", "Read a file from disk.", "path")
	readFiles = define("read_multiple_files", "Read several files.", "paths")
	listDir   = define("list_directory", "List the entries of a folder.", "path")
	writeFile = define("write_file", "Write a file to disk.", "path", "content")
	moveFile  = define("move_file", "Move or rename a file or folder.", "source", "destination")
	runShell  = define("run_command", "Run a bash command.", "command", "args", "cwd", "stdin", "env", "user", "timeout")
	runSQL    = define("execute_sql", "Execute SQL.", "query", "database")
	fetch     = define("fetch", "Fetch a URL from the internet.", "url")
	sendMail  = define("send_email", "Send an email.", "to", "cc", "text")
	request   = define("api_request", "Send an HTTP request to the service's API.", "method", "path", "headers")
	plain     = define("frobnicate", "")
)

// define returns a tool whose arguments may have any type.
func define(name, description string, arguments ...string) annotations.Tool {
	properties := map[string]struct{}{}
	for _, argument := range arguments {
		properties[argument] = struct{}{}
	}
	return annotations.Tool{Name: name, Description: description, InputSchema: object("type", "object", "properties", properties)}
}

// object encodes keys and values, in order.
func object(pairs ...any) []byte {
	var members []string
	for i := 0; i < len(pairs); i += 2 {
		value, err := json.Marshal(pairs[i+1])
		if err != nil {
			panic(err)
		}
		members = append(members, fmt.Sprintf("%q:%s", pairs[i], value))
	}
	return []byte("{" + strings.Join(members, ",") + "}")
}

// links is a disk that has nothing but symbolic links: each key leads to its value.
type links map[string]string

func (l links) Resolve(p string) []string {
	p = filepath.ToSlash(p)
	for link, target := range l {
		if rest, ok := strings.CutPrefix(p, link); ok && (rest == "" || rest[0] == '/') {
			return of(filepath.Clean(target + rest))
		}
	}
	return of(filepath.Clean(p))
}

func (links) ReadDir(string) ([]fs.DirEntry, error) { return nil, fs.ErrNotExist }

func (links) Open(string) (fs.File, error) { return nil, fs.ErrNotExist }

type fataler interface {
	Helper()
	Fatal(...any)
}

func newGate(t fataler, p gate.Policy) *gate.Gate {
	t.Helper()
	g, err := gate.New(p, host)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func bind(t fataler, p gate.Policy, def annotations.Tool, s gate.Server) *gate.Tool {
	t.Helper()
	return newGate(t, p).Bind("s__"+def.Name, def, s, gate.Override{})
}

func bindClass(t fataler, p gate.Policy, class annotations.Class, s gate.Server) *gate.Tool {
	t.Helper()
	return newGate(t, p).Bind("s__tool", plain, s, gate.Override{Class: class})
}

func call(pairs ...any) gate.Call { return gate.Call{Arguments: object(pairs...)} }

func rules(list ...gate.Rule) gate.Policy { return gate.Policy{Rules: list} }

func of[T any](items ...T) []T { return items }

func expect(t *testing.T, what any, v gate.Verdict, want gate.Decision) {
	t.Helper()
	if v.Decision != want {
		t.Errorf("%.200s: got %s (%s), want %s", fmt.Sprintf("%s", what), v.Decision, v.Reason, want)
	}
}
