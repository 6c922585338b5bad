package sandbox

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxInterpreters bounds a chain of scripts that name each other after #!.
const maxInterpreters = 4

// revealInstallation makes a program runnable wherever it is installed, by
// revealing it, its interpreter and their libraries, and nothing beside them.
func (v *view) revealInstallation(program string, find func(string) (string, error)) error {
	// redirectable means that the server, on an earlier run, could have chosen the program.
	redirectable := false
	for range maxInterpreters {
		r, err := trace(program)
		if err != nil {
			return nil
		}
		redirectable = redirectable || v.couldRedirect(r)
		switch {
		case !redirectable:
			v.reveal(r)
			v.revealFixed(libraries(r))
		case isRuntime(r.real):
			v.reveal(r)
			v.revealFixed(libraries(route{real: r.real})) // the links on the way cannot be trusted
		case v.at(r.real).showsHost():
			v.reveal(r)
		default:
			return fmt.Errorf("the command leads to %q by a link or script that the server could change; if it is right, add its installation to sandbox.read", r.real)
		}
		name := interpreter(r.real)
		if name == "" {
			return nil
		}
		redirectable = redirectable || v.at(r.real) == writable
		// find accepts only executables, so a script cannot name a secret here.
		if program, err = find(name); err != nil {
			return nil
		}
	}
	return nil
}

// revealFixed reveals those of the paths that exist and that the server could not have redirected.
func (v *view) revealFixed(paths []string) {
	for _, path := range paths {
		if r, err := trace(path); err == nil && !v.couldRedirect(r) {
			v.reveal(r)
		}
	}
}

func isRuntime(path string) bool {
	return slices.Contains(runtimes, strings.TrimRight(filepath.Base(path), "0123456789."))
}

// libraries lists where the program at the end of a route may keep its code.
func libraries(r route) []string {
	var parts []string
	if before, _, found := strings.Cut(r.real, "/node_modules/"); found {
		parts = append(parts, before+"/node_modules")
	}
	home, _ := os.UserHomeDir()
	realHome, _ := trace(home)
	for _, path := range append(slices.Sorted(maps.Keys(r.links)), r.real) {
		folder := filepath.Dir(path)
		if prefix := filepath.Dir(folder); filepath.Base(folder) == "bin" && prefix != realHome.real {
			for _, part := range installationParts {
				parts = append(parts, filepath.Join(prefix, part))
			}
		}
	}
	return parts
}

// interpreter returns the program that a script names after #!, or "".
func interpreter(script string) string {
	file, err := os.Open(script)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	line, _ := bufio.NewReader(io.LimitReader(file, 256)).ReadString('\n')
	line, isScript := strings.CutPrefix(line, "#!")
	if !isScript {
		return ""
	}
	for _, word := range strings.Fields(line) {
		if filepath.Base(word) != "env" && !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			return word
		}
	}
	return ""
}
