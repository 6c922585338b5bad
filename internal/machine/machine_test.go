//go:build unix

package machine_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/machine"
)

func linkedTree(t *testing.T) (root string) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	err = errors.Join(err, os.MkdirAll(root+"/real/deep", 0o700))
	for link, target := range map[string]string{
		"absolute": root + "/real", "relative": "real/deep", "chain": "relative", "dangling": "real/new/file", "loop": "loop", "real/up": "..",
	} {
		err = errors.Join(err, os.Symlink(target, root+"/"+link))
	}
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestResolve(t *testing.T) {
	root := linkedTree(t)
	for path, want := range map[string]string{
		"/absolute/deep": "/real/deep", "/chain/new/file": "/real/deep/new/file", "/dangling": "/real/new/file",
		"/relative/../x": "/real/x", "/missing/../chain": "/real/deep", "//real/./up/absolute/": "/real", "/loop/x": "/loop/x",
	} {
		if got := machine.Resolve(root + path); got != root+want {
			t.Errorf("%s: got %s, want %s", path, got, root+want)
		}
	}
}

func TestServerFolders(t *testing.T) {
	root := linkedTree(t)
	server := config.Server{Transport: config.Stdio, Cwd: root, Args: []string{"", "-y", "real", "--dir=" + root + "/chain", "missing"}, Scope: []string{root + "/chain"}}
	facts := machine.Server(server)
	if !slices.Equal(facts.Dirs, []string{root, root + "/real", root + "/chain", root + "/real/deep"}) || !slices.Equal(facts.Scope, []string{root + "/chain", root + "/real/deep"}) {
		t.Errorf("got %+v", facts)
	}
	server.Transport = config.HTTP
	if facts := machine.Server(server); facts.Local || facts.Dirs != nil {
		t.Errorf("a remote server is %+v", facts)
	}
}

func TestHostProtectsBothSpellings(t *testing.T) {
	root := linkedTree(t)
	host := machine.Host(&config.Config{Path: root + "/absolute/gate.yaml", StateDir: root + "/chain"})
	all := slices.Concat(host.Protected, host.Keys)
	for _, path := range []string{"/absolute/gate.yaml", "/real/gate.yaml", "/chain", "/real/deep"} {
		if !slices.Contains(all, root+path) {
			t.Errorf("%s is not in %q", path, all)
		}
	}
}
