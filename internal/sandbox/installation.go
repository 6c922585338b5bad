package sandbox

import (
	"bufio"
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
func (v *view) revealInstallation(program string, find func(string) (string, error)) {
	for range maxInterpreters {
		r, err := trace(program)
		if err != nil {
			return
		}
		v.reveal(r)
		for _, part := range libraries(r) {
			if r, err := trace(part); err == nil && !v.couldRedirect(r) {
				v.reveal(r)
			}
		}
		name := interpreter(r.real)
		if name == "" {
			return
		}
		// find accepts only executables, so a script cannot name a secret here.
		if program, err = find(name); err != nil {
			return
		}
	}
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
