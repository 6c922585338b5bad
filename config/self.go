package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mcpgate/mcpgate/config/internal/shape"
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
	served, err := locate(*named)
	return err == nil && (sameFile(shape.Resolve(cmp.Or(s.Cwd, base), served), path) || s.Cwd == "" && sameFile(served, path))
}

func isMcpgate(word string) bool {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(word)), ".exe")
	if name == "mcpgate" || strings.HasPrefix(name, "mcpgate@") {
		return true
	}
	self, err := os.Executable()
	return err == nil && filepath.Base(self) == filepath.Base(word)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
