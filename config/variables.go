package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/zalando/go-keyring"

	"github.com/mcpgate/mcpgate/config/internal/expand"
)

const keyringService = "mcpgate"

func (l *loader) expand(text string) (string, error) {
	if l.client.bareVariables {
		text = expand.BraceBare(text)
	}
	return expand.Text(text, l.lookup)
}

func (l *loader) lookup(source, name string) (value string, err error) {
	switch source {
	case "":
		if value, ok := l.client.editorVariable(name); ok {
			return value, nil
		}
		fallthrough
	case "env":
		value, err = getenv(name)
		l.expanded.Named(name, value)
	case "input": // VS Code prompts for these, which a proxy on stdio cannot
		value, err = getenv(variableName("input_" + name))
		l.expanded.Named(name, value)
	case "keyring":
		value, err = fromKeyring(name)
		l.expanded.Add(value)
	default:
		err = fmt.Errorf("${%s:…} is not supported; use ${NAME}, ${NAME:-default}, ${env:NAME} or ${keyring:NAME}", source)
	}
	return value, err
}

func getenv(name string) (string, error) {
	value, set := os.LookupEnv(name)
	if !set {
		return "", &expand.UnsetError{
			Cause: "the variable " + name + " is not set",
			Fix:   "set it where mcpgate is started, or write the value or a ${NAME:-default} in the file",
		}
	}
	return value, nil
}

func fromKeyring(name string) (string, error) {
	value, err := keyring.Get(keyringService, name)
	if errors.Is(err, keyring.ErrNotFound) {
		return "", &expand.UnsetError{
			Cause: "the keyring has no " + name,
			Fix:   fmt.Sprintf("store it with service %q and account %q", keyringService, name),
		}
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %s from the keyring: %w; unlock the keyring, or use a variable", name, err)
	}
	return value, nil
}

// editorVariable returns the variables that VS Code and Cursor define.
func (c client) editorVariable(name string) (string, bool) {
	switch name {
	case "workspaceFolder", "workspaceRoot":
		return c.project, c.project != ""
	case "workspaceFolderBasename":
		return filepath.Base(c.project), c.project != ""
	case "userHome":
		home, err := os.UserHomeDir()
		return home, err == nil
	case "pathSeparator", "/":
		return string(filepath.Separator), true
	}
	return "", false
}
