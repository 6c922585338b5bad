package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/document/shape"
)

var argumentKinds = []gate.ArgumentKind{
	gate.ArgumentSQL, gate.ArgumentGraphQL, gate.ArgumentMongoDB, gate.ArgumentRedis,
	gate.ArgumentShell, gate.ArgumentPath, gate.ArgumentURL, gate.ArgumentMethod, gate.ArgumentAction, gate.ArgumentText,
}

func (s *Server) validate() error {
	err := cmp.Or(
		require(strings.TrimSpace(s.Name) != "", "the server's name is empty; give it one"),
		require(!s.NoPrefix || s.Prefix == "", "the server has both a Prefix and NoPrefix; remove one"),
		shape.Within("prefix", require(s.Prefix == s.Name || isMadeOf(s.Prefix, "_-"), badName)),
		shape.Within("risk_default", require(s.RiskDefault.Valid(), badLevel)),
		require(s.Timeout > 0 && s.StartTimeout > 0 && s.MaxResult > 0, badLimit),
		shape.Within("scope", checkPaths(s.Scope...)),
	)
	for _, name := range slices.Sorted(maps.Keys(s.Tools)) {
		err = cmp.Or(err, shape.Within("tools", shape.Within(name, s.Tools[name].validate())))
	}
	if s.Disabled {
		return err
	}
	for name := range s.Env {
		err = cmp.Or(err, shape.Within("env", require(name != "" && !strings.Contains(name, "="), "a variable's name is empty or holds a =; correct it")))
	}
	for name := range s.Headers {
		err = cmp.Or(err, shape.Within("headers", require(name != "" && isMadeOf(name, "!#$%&'*+-.^_`|~"), "a key is not a header's name; use letters, digits and -")))
	}
	err = cmp.Or(err, shape.Within("workspace", s.checkWorkspace()))
	if box := s.Sandbox; box != nil {
		err = cmp.Or(err, shape.Within("sandbox", cmp.Or(checkPaths(slices.Concat(box.Read, box.Write)...),
			require(!box.Network || !box.AskNetwork && !box.NoNetwork, badNetwork), require(!box.AskNetwork || !box.NoNetwork, badNetwork))))
	}
	return cmp.Or(err, s.checkTransport(), s.checkHeaderValues())
}

const (
	badName  = "clients refuse such a name; use only A-Z, a-z, 0-9, _ and -"
	badLevel = "this is not a level; use Low, Medium, High or Critical"
	badLimit = "a timeout or max_result is negative; use 0 for the default"

	badNetwork = "more than one of Network, AskNetwork and NoNetwork is set; keep one"
)

func (t Tool) validate() error {
	return cmp.Or(
		shape.Within("class", checkWords(annotations.Classes(), cmp.Or(t.Class, annotations.ReadOnly))),
		shape.Within("level", require(t.Level == 0 || t.Level.Valid(), badLevel)),
		shape.Within("arguments", checkWords(argumentKinds, slices.Sorted(maps.Values(t.Arguments))...)),
		shape.Within("alias", require(isMadeOf(t.Alias, "_-"), badName)),
		require(t.Timeout >= 0 && t.MaxResult >= 0, badLimit),
	)
}

func (s *Server) checkTransport() error {
	switch local, remote := s.Command != "", s.URL != ""; {
	case s.InProcess != nil:
		return require(!local && !remote && s.Cwd == "" && s.Sandbox == nil && s.Transport == InProcess,
			"an InProcess server takes no Command, URL, Cwd, Sandbox or other Transport; remove it")
	case !local && !remote:
		return errors.New("the server has nothing to run; give it a command or a url")
	case local && remote:
		return errors.New("the server has both a command and a url; remove one")
	case local && s.Transport != Stdio, remote && !slices.Contains([]Transport{Auto, HTTP, SSE}, s.Transport):
		return fmt.Errorf("the type is %s, but a command needs stdio and a url needs http or sse; correct or remove the type", s.Transport)
	case remote && s.Sandbox != nil:
		return errors.New("a remote server cannot be sandboxed; remove sandbox")
	case remote && !isWebURL(s.URL):
		return errors.New("the url is not a web address; write one like https://example.com/mcp")
	}
	return nil
}

func (s *Server) checkHeaderValues() error {
	for name, value := range s.Headers {
		if strings.ContainsFunc(value, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }) {
			return fmt.Errorf("the header %s holds a line break or control character; remove it", name)
		}
	}
	return nil
}

// isMadeOf reports whether text has only ASCII letters, digits and the given marks.
func isMadeOf(text, marks string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(marks, r)
	})
}
