package secretfiles

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/secrets"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// disk is a scratch folder with a Finder that covers its "project".
type disk struct {
	*Finder
	t       testing.TB
	root    string
	learned sync.Map
	written int
}

func newDisk(t testing.TB) *disk {
	d := &disk{t: t, root: t.TempDir()}
	d.Finder = New(d.path("home"), func(_ string, found []secrets.Secret) {
		for _, s := range found {
			d.learned.Store(s.Value, true)
		}
	})
	d.Cover(d.path("project"))
	t.Cleanup(d.Close)
	return d
}

func (d *disk) path(name string) string { return filepath.Join(d.root, name) }

func (d *disk) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// write puts a new secret, always of one length, in a file.
func (d *disk) write(name string) (secret string) {
	d.written++
	secret = fmt.Sprintf("q7Vx2Lm9ZpK4wB8nR%03d", d.written)
	d.must(os.MkdirAll(filepath.Dir(d.path(name)), 0o700))
	d.must(os.WriteFile(d.path(name), []byte("PASSWORD="+secret), 0o600))
	return secret
}

func (d *disk) knows(want bool, secret, command string) {
	d.t.Helper()
	d.tree.nextPoll = time.Time{}
	d.Update([]string{d.path("project")}, wire.Object("command", wire.Quote(command)))
	if _, got := d.learned.Load(secret); got != want {
		d.t.Errorf("secret %s after %q: known is %v", secret, command, got)
	}
}

func TestChangesAreKnownAtOnce(t *testing.T) {
	for _, polled := range []bool{false, true} {
		d := newDisk(t)
		d.Cover(d.path("home/.tool/settings"))
		if d.Update(nil, nil); polled {
			d.tree.watcher.close()
			d.tree.watcher = nil
			d.tree.forget(d.root)
			d.rootsChanged.Store(true)
		}
		for _, name := range []string{
			"project/.env", "project/.env", "project/a/b/.env.local", "project/a/b/.env.local", "project/a/.mcp.json", "home/.tool/settings", "home/.tool/settings",
		} {
			d.knows(true, d.write(name), "")
		}
		saved := d.write("project/saving")
		d.knows(false, saved, "")
		d.must(os.Rename(d.path("project/saving"), d.path("project/.env")))
		d.knows(true, saved, "")
		d.knows(true, d.write("project/.env"), "")

		d.must(os.Rename(d.path("project/a"), d.path("project/moved")))
		d.knows(true, d.write("project/moved/b/.env"), "")
		d.knows(true, d.write("project/a/b/.env"), "")
		d.knows(true, d.write("project/moved/b/.env"), "")
		d.must(os.RemoveAll(d.path("project")))
		d.knows(true, d.write("project/a/b/.env"), "")
		d.knows(true, d.write("project/a/b/.env"), "")
	}
}

func TestFoldersThatACallNames(t *testing.T) {
	d := newDisk(t)
	d.write("project/.env")
	for name, command := range map[string]string{
		"project/node_modules/x/.env": "grep -r x node_modules", "far/one/deep/.env": "cd ../far/one && grep -r x", "home/work/.env": "rg x ~/work/*",
		"far/two/.env": "tail " + filepath.ToSlash(d.path("far/two/app.log")), "far/my app/.env": d.path("far/my app"),
	} {
		d.write("far/two/app.log")
		secret := d.write(name)
		d.knows(false, secret, "grep -r x .")
		d.knows(true, secret, command)
		d.knows(true, d.write(name), "")
	}
}

func TestCodeProseAndTranslationsAreNotRead(t *testing.T) {
	d := newDisk(t)
	for name, read := range map[string]bool{
		".claude/plugins/p/SKILL.md": false, ".claude/plugins/p/run.sh": false, ".claude/plugins/p/servers.json": true, ".claude/plugins/p/.env": true,
		"locales/pt-BR/credentials.json": false, "lang/server/credentials.json": true, "lang/go/.env": true, ".ssh/git.test": true, ".bash_history": false,
	} {
		d.knows(read, d.write("project/"+name), "")
	}
}

func TestNearAndNamedFoldersComeFirst(t *testing.T) {
	d := newDisk(t)
	d.Cover(d.path("second"))
	want := []string{"project/.env", "second/.env", "project/z/z/.env", "project/z/z/z/.env", "project/a/.env", "far/.env", "project/b/.env"}
	for _, name := range want {
		d.write(name)
	}
	var got []string
	d.tree.learn = func(path string, _ []secrets.Secret) {
		name := filepath.ToSlash(path[len(d.root)+1:])
		if got = append(got, name); name == "project/a/.env" { // a call arrives during the search
			d.calls = append(d.calls, waiter{[]string{d.root}, wire.Quote("far"), make(chan struct{})})
		}
	}
	d.calls = append(d.calls, waiter{[]string{d.root}, wire.Quote("project/z/z"), make(chan struct{})})
	if d.pass(); !slices.Equal(got, want) {
		t.Errorf("read %q", got)
	}
}

func TestLongSearchHoldsBackNoCallsOwnFolder(t *testing.T) {
	d := newDisk(t)
	d.write("project/a/.env")
	d.write("project/b/.env")
	secret, learn, reached, finish := d.write("far/.env"), d.tree.learn, make(chan struct{}), make(chan struct{})
	defer close(finish)
	d.tree.learn = func(path string, found []secrets.Secret) {
		switch learn(path, found); path {
		case d.path("project/a/.env"):
			d.began.Store(new(time.Now().Add(-maxWait)))
			close(reached)
			for waiting := 0; waiting == 0; time.Sleep(time.Millisecond) {
				d.wantedMu.Lock()
				waiting = len(d.calls)
				d.wantedMu.Unlock()
			}
		case d.path("project/b/.env"):
			<-finish
		}
	}
	go d.pass()
	<-reached
	d.Update([]string{d.root}, wire.Quote("far"))
	if _, known := d.learned.Load(secret); !known {
		t.Error("the call did not wait for its folder")
	}
}

func TestSearchIsBounded(t *testing.T) {
	d := newDisk(t)
	for i := range maxFolders {
		d.must(os.MkdirAll(d.path(fmt.Sprint("project/", i)), 0o700))
	}
	near, far := d.write("project/0/.env"), d.write("project/0/below/.env")
	d.pass()
	d.knows(true, near, "")
	d.knows(false, far, "")
	d.knows(true, far, "ls 0")
}

func BenchmarkUpdate(b *testing.B) {
	d := newDisk(b)
	d.write("project/src/main.c")
	dirs, arguments := []string{d.path("project")}, wire.Object("path", wire.Quote(d.path("project/src/main.c")))
	for b.Loop() {
		d.Update(dirs, arguments)
	}
}

func TestOnlyGeneratedSecretsOfSettingsAreKnown(t *testing.T) {
	d := newDisk(t)
	const inURL = "Zk8Qw3Rt7Yp2Lm5Xv9Bn"
	generated := d.write("project/config/database.yml")
	d.write("project/.git/HEAD")
	d.must(os.WriteFile(d.path("project/.git/config"), []byte("\turl = https://dev:"+inURL+"@a.test/r.git\n"), 0o600))
	d.must(os.WriteFile(d.path("project/compose.yaml"), []byte("POSTGRES_PASSWORD: sunshine\n"), 0o600))
	d.knows(true, generated, "ls")
	d.knows(true, inURL, "ls")
	d.knows(false, "sunshine", "ls")
}
