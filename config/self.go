package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mcpgate/mcpgate/internal/document"
	"github.com/mcpgate/mcpgate/internal/userdir"
)

// servesFile reports whether the server is mcpgate serving the config at path,
// which would start itself without end.
func (s *Server) servesFile(path, base string) bool {
	words := append([]string{s.Command}, s.Args...)
	start := slices.IndexFunc(words[:max(0, slices.Index(words, "serve"))], isMcpgate)
	if start < 0 {
		return false
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.Usage = func() {}
	named := flags.StringP("config", "c", "", "")
	if flags.Parse(words[start+1:]) != nil || flags.ArgsLenAtDash() >= 0 {
		return false // "serve -- CMD" starts only that command
	}
	served, err := userdir.ConfigFile(*named)
	return err == nil && (document.SameFile(absolute(cmp.Or(s.Cwd, base), served), path) || s.Cwd == "" && document.SameFile(served, path))
}

func isMcpgate(word string) bool {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(word)), ".exe")
	if name == "mcpgate" || strings.HasPrefix(name, "mcpgate@") {
		return true
	}
	self, err := os.Executable()
	return err == nil && filepath.Base(self) == filepath.Base(word)
}
