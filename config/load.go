package config

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/config/internal/expand"
	"github.com/mcpgate/mcpgate/config/internal/shape"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/document"
	"github.com/mcpgate/mcpgate/internal/secrets"
)

// Load reads the file at path and lays the MCPGATE_* environment over it. An
// empty path means [DefaultPath], which may be absent. Every error is an [*Error].
func Load(path string) (*Config, error) {
	named := path != ""
	path, err := locate(path)
	if err != nil {
		return nil, newError("config", err)
	}
	data, err := document.ReadText(path)
	if !named && errors.Is(err, fs.ErrNotExist) {
		return (&loader{name: "config", expanded: new(secrets.Set)}).finish()
	}
	if err != nil {
		return nil, newError(path, err)
	}
	return Parse(path, data)
}

// Parse is [Load] for a file that has been read already. The name's extension
// gives the format, and its folder is the base of relative paths.
func Parse(name string, data []byte) (*Config, error) {
	l := &loader{name: name, inFile: map[string]any{}, expanded: new(secrets.Set)}
	if err := l.read(data); err != nil {
		return nil, newError(name, err)
	}
	return l.finish()
}

func locate(path string) (string, error) {
	if path == "" {
		return DefaultPath()
	}
	return expand.Home(path) // a client starts mcpgate with no shell to do it
}

// loader is a config being read.
type loader struct {
	Config
	// name is the file as the caller spelled it.
	name    string
	client  client
	root    *document.Node
	servers map[string]document.Member
	// inFile holds the scalar settings that the file gives, by dotted name.
	inFile map[string]any
	// serverLines holds the line of each server read so far.
	serverLines map[string]int
	// expanded collects the secrets that variables bring into the server being
	// read, or into the rest of the file.
	expanded *secrets.Set
	// allowedServers, unless nil, and excludedServers are a client's own switches.
	allowedServers, excludedServers []string
}

func (l *loader) read(data []byte) (err error) {
	if l.Path, err = filepath.Abs(l.name); err != nil {
		return err
	}
	root, err := document.ParseOne(document.FormatOf(l.name), data)
	if root == nil {
		return cmp.Or(err, errEmpty)
	}
	l.client = recognise(l.Path, root)
	reader := &shape.Reader{Expand: l.expand, Base: cmp.Or(l.client.project, filepath.Dir(l.Path)), TopKeys: shape.Documented(fileKeys())}
	if err := fileType().Read(reader, l.client.withoutForeignKeys(root), l); err != nil {
		return err
	}
	if err := l.readClaudeProject(reader, root); err != nil {
		return err
	}
	l.root = root
	return nil
}

func (l *loader) finish() (*Config, error) {
	if err := l.layerSettings(); err != nil {
		return nil, err
	}
	var err error
	if l.StateDir, err = StateDir(); err != nil {
		return nil, newError("config", err)
	}
	for i, server := range l.Servers {
		if l.allowedServers != nil && !slices.Contains(l.allowedServers, server.Name) || slices.Contains(l.excludedServers, server.Name) {
			l.Servers[i].Disabled, l.Servers[i].Problem = true, nil
		}
	}
	if err := l.resolve(); err != nil {
		return nil, l.place(err)
	}
	config := l.Config
	return &config, nil
}

// place finds the line or the variable that a fault of validation comes from.
func (l *loader) place(err error) error {
	var keys []string
	var pos document.Pos
	node := l.root
	if fault, ok := errors.AsType[*gate.PolicyError](err); ok {
		node, keys = node.Get("gate").Get(fault.Section), []string{fault.Key}
		if node != nil && fault.Index < len(node.Items) {
			node = node.Items[fault.Index]
		}
		pos = cmp.Or(node, new(document.Node)).Pos
	} else if fault, ok := errors.AsType[*shape.PathError](err); ok {
		keys = fault.Keys
	}
	if len(keys) == 1 && os.Getenv(variableName(keys[0])) != "" {
		return newError(variableName(keys[0]), errors.Unwrap(err))
	}
	if len(keys) > 1 && keys[0] == "mcpServers" {
		server := l.servers[keys[1]]
		node, pos, keys = server.Value, server.Pos, keys[2:]
	}
	for _, key := range keys {
		if node = node.Get(key); node != nil {
			pos = node.Pos
		}
	}
	message := err.Error()
	for _, secret := range l.expanded.Values() {
		message = strings.ReplaceAll(message, secret, "…")
	}
	return newError(l.name, pos.Errorf("%s", message))
}
