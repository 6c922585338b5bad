//go:build unix

package preview

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestLinksAndPipes(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	private := put(t, filepath.Join(elsewhere, "private.txt"), "private\n")
	link, pipe, alias := filepath.Join(dir, "link"), filepath.Join(dir, "pipe"), filepath.Join(elsewhere, "alias")
	if err := errors.Join(os.Symlink(private, link), syscall.Mkfifo(pipe, 0o600), os.Symlink(dir, alias)); err != nil {
		t.Fatal(err)
	}
	wantNoDiff(t, writeTo(link, dir), errUnreadable)
	wantNoDiff(t, writeTo(pipe, dir), errIrregular)

	resolved, err := filepath.EvalSymlinks(put(t, filepath.Join(dir, "a.txt"), "old\n"))
	if p := writeTo(resolved, alias); err != nil || !strings.Contains(p.Diff, "-old\n+new\n") {
		t.Fatalf("through a linked folder: %+v, %v", p, err)
	}
}
