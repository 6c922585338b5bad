package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/config/internal/expand"
)

// DefaultPath returns the file that is read when none is named:
// mcpgate/mcpgate.yaml in the user's config folder.
func DefaultPath() (string, error) {
	dir, err := userDir("XDG_CONFIG_HOME", os.UserConfigDir)
	if err != nil {
		return "", fmt.Errorf("cannot find your config folder: %w; name a file with -c", err)
	}
	return filepath.Join(dir, "mcpgate.yaml"), nil
}

// StateDir returns the folder for mcpgate's state: MCPGATE_STATE_DIR, or else
// mcpgate in the user's state folder. It does not create it.
func StateDir() (string, error) {
	if dir := os.Getenv("MCPGATE_STATE_DIR"); dir != "" {
		dir, err := expand.Home(dir)
		if err != nil {
			return "", fmt.Errorf("MCPGATE_STATE_DIR: %w", err)
		}
		return filepath.Abs(dir)
	}
	return defaultStateDir()
}

func defaultStateDir() (string, error) {
	dir, err := userDir("XDG_STATE_HOME", userStateDir)
	if err != nil {
		return "", fmt.Errorf("cannot find your state folder: %w; set MCPGATE_STATE_DIR, or StateDir in code", err)
	}
	return dir, nil
}

func userDir(xdgVariable string, native func() (string, error)) (string, error) {
	if dir := os.Getenv(xdgVariable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "mcpgate"), nil
	}
	dir, err := native()
	return filepath.Join(dir, "mcpgate"), err
}

func userStateDir() (string, error) {
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%, which does not roam
	case "darwin":
		return os.UserConfigDir() // ~/Library/Application Support
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}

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
