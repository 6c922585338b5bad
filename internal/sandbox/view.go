package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpgate/mcpgate/config"
)

// access is what a server finds at a path.
type access int

const (
	emptyFolder access = iota // and read-only, so that a write fails instead of vanishing
	emptyFile
	scratch // writable, private, and gone when the server ends
	readable
	writable
)

func (a access) showsHost() bool { return a == readable || a == writable }

// view is the file system as a server sees it. Everything is mounted at its
// real path, so that a symbolic link is never a second way in.
type view struct {
	mounts map[string]access
	links  map[string]string // those that lead to a mount: path to target
}

func newView(box config.Sandbox) (*view, error) {
	v := &view{mounts: map[string]access{}, links: map[string]string{}}
	var routes []route
	for i, path := range slices.Concat(box.Read, box.Write) {
		r, err := trace(path)
		if err != nil {
			return nil, fmt.Errorf("sandbox lists %q: %w; create it or take it off the list", path, err)
		}
		v.mounts[r.real] = readable
		if i >= len(box.Read) {
			v.mounts[r.real] = writable
		}
		maps.Copy(v.links, r.links)
		routes = append(routes, r)
	}
	for _, r := range routes {
		if v.couldRedirect(r) {
			return nil, fmt.Errorf("sandbox lists %q, which goes through a link that the server could change; if it is right, list %q instead", r.given, r.real)
		}
	}
	return v, nil
}

// at returns the access that the nearest mount gives to a real path.
func (v *view) at(path string) access {
	for folder := range upwards(path) {
		if a, ok := v.mounts[folder]; ok {
			return a
		}
	}
	return emptyFolder
}

// couldRedirect reports whether the server, on an earlier run, could have
// chosen where the route leads.
func (v *view) couldRedirect(r route) bool {
	for link := range r.links {
		if v.at(filepath.Dir(link)) == writable {
			return true
		}
	}
	return false
}

// reveal makes the end of a route readable, unless it is already visible.
func (v *view) reveal(r route) {
	maps.Copy(v.links, r.links)
	if !v.at(r.real).showsHost() {
		v.mounts[r.real] = readable
	}
}

// hideSecrets hides the host-only and private paths that a listed parent would
// show. A missing private folder is made first, or it would show once it exists.
func (v *view) hideSecrets(private []string) error {
	for _, path := range private {
		if r, err := trace(path); path != "" && errors.Is(err, os.ErrNotExist) && v.at(r.real).showsHost() {
			if err := os.MkdirAll(r.real, 0o700); err != nil {
				return fmt.Errorf("cannot hide %q from the sandbox: %w; create it, or list a narrower folder", path, err)
			}
		}
	}
	for _, path := range slices.Concat(hostOnly(), private) {
		if r, err := trace(path); path != "" && err == nil {
			v.hide(r.real)
		}
	}
	return nil
}

func (v *view) hide(path string) {
	if _, listed := v.mounts[path]; listed || !v.at(path).showsHost() {
		return
	}
	v.mounts[path] = emptyFolder
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		v.mounts[path] = emptyFile
	}
	// A mount point cannot be renamed. Making one of each writable parent keeps
	// the server from moving the hidden path aside and putting its own there.
	for parent := range upwards(filepath.Dir(path)) {
		if v.at(parent) != writable {
			break
		}
		v.mounts[parent] = writable
	}
}

// paths lists the mounts, each after its parents.
func (v *view) paths() []string { return slices.Sorted(maps.Keys(v.mounts)) }

// checkCwd makes sure that a configured working folder is visible.
func (v *view) checkCwd(dir string) (string, error) {
	r, err := trace(dir)
	if err != nil || !v.at(r.real).showsHost() {
		return "", fmt.Errorf("the server's cwd %q is outside its sandbox; add it to sandbox.read or sandbox.write", dir)
	}
	return r.real, nil
}
