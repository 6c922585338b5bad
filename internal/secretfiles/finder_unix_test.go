//go:build unix

package secretfiles

import (
	"os"
	"syscall"
	"testing"
)

func TestLinksAndPipes(t *testing.T) {
	d := newDisk(t)
	d.write("project/a/readme")
	secret := d.write("vault/app")
	d.must(syscall.Mkfifo(d.path("project/.env"), 0o600))
	d.must(os.Symlink(d.path("vault/app"), d.path("project/a/.env")))
	d.must(os.Symlink("/dev/zero", d.path("project/.env.zero")))
	d.must(os.Symlink(d.path("project"), d.path("project/a/loop")))
	d.knows(true, secret, "cat .env a/loop/a/loop")
	d.knows(true, d.write("vault/app"), "")

	secret = d.write("other/deep/.env")
	d.must(os.Symlink(d.path("other"), d.path("project/link")))
	d.knows(false, secret, "")
	d.knows(true, secret, "grep -r x link/")
}
