package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/internal/expand"
)

// absolute bases a path on base, or on the working folder if base is "". An empty
// path stays empty. Without a home or a working folder the result is relative,
// which validation refuses.
func absolute(base, path string) string {
	expanded, err := expand.Home(path)
	if path == "" || err != nil {
		return path
	}
	if !filepath.IsAbs(expanded) {
		expanded = filepath.Join(base, expanded)
	}
	abs, _ := filepath.Abs(expanded)
	return cmp.Or(abs, path)
}

func allAbsolute(base string, paths []string) []string {
	paths = slices.Clone(paths)
	for i, path := range paths {
		paths[i] = absolute(base, path)
	}
	return paths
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
