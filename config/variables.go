package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/zalando/go-keyring"
	"golang.org/x/text/encoding/unicode"

	"github.com/mcpgate/mcpgate/config/internal/expand"
	"github.com/mcpgate/mcpgate/internal/desktop"
	"github.com/mcpgate/mcpgate/internal/document"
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
	value, err := desktop.Secret(keyringService, name)
	if errors.Is(err, keyring.ErrNotFound) {
		return "", &expand.UnsetError{
			Cause: "the keyring has no " + name,
			Fix:   "store it with: " + storeCommand(runtime.GOOS, name),
		}
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %s from the keyring: %w; unlock the keyring, or use a variable", name, err)
	}
	if runtime.GOOS == "windows" { // whose own tools store UTF-16, which go-keyring hands on as bytes
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().String(value)
	}
	return value, nil
}

// storeCommand asks for a value, and puts it where go-keyring looks.
func storeCommand(goos, name string) string {
	switch goos {
	case "darwin":
		return fmt.Sprintf("security add-generic-password -U -s %s -a %q -w", keyringService, name)
	case "windows":
		return fmt.Sprintf(`cmdkey /generic:"%s:%s" /user:%[1]s /pass`, keyringService, name)
	}
	return fmt.Sprintf("secret-tool store --label %s service %[1]s username %q", keyringService, name)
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

// keepOwnVariables returns a server with each ${NAME} in its args escaped, where
// only its own env sets NAME. Clients pass that on as it is, for a shell or the
// server to fill in, and so a secret stays off the command line.
func keepOwnVariables(server *document.Node) *document.Node {
	env, args := server.Get("env"), server.Get("args")
	if env == nil || args == nil {
		return server
	}
	var escapes []string
	for _, variable := range env.Members {
		if _, isSet := os.LookupEnv(variable.Key); !isSet {
			own := "${" + variable.Key + "}"
			escapes = append(escapes, "$"+own, "$"+own, own, "$"+own)
		}
	}
	// These are copies, since YAML's aliases share nodes between servers.
	kept, keptArgs, escape := *server, *args, strings.NewReplacer(escapes...)
	kept.Members, keptArgs.Items = slices.Clone(server.Members), nil
	for _, item := range args.Items {
		arg := *item
		arg.Text = escape.Replace(arg.Text)
		keptArgs.Items = append(keptArgs.Items, &arg)
	}
	for i, member := range kept.Members {
		if member.Value == args {
			kept.Members[i].Value = &keptArgs
		}
	}
	return &kept
}
