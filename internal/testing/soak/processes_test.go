//go:build linux

package soak

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/testing/need"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
}

// postgres listens only on a socket in its own folder.
type postgres struct {
	t        *testing.T
	bin, dir string
	owner    *syscall.Credential // set for root, as whom Postgres does not run
}

func startPostgres(t *testing.T) *postgres {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if onPath, err := exec.LookPath("initdb"); err == nil || len(found) == 0 {
		need.Available(t, "Postgres's programs", err)
		found = append(found, onPath)
	}
	dir, err := os.MkdirTemp("", "soak") // another user cannot enter t.TempDir
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	pg := &postgres{t: t, bin: filepath.Dir(found[len(found)-1]), dir: dir}
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		must(t, err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		must(t, os.Chown(dir, uid, gid))
		pg.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	run(t, pg.command("initdb", "--auth=trust", "--username=soak", "--no-sync", "--no-locale", "--encoding=UTF8"))
	t.Cleanup(func() { _ = pg.command("pg_ctl", "stop", "--mode=immediate").Run() }) // it may be down
	pg.start()
	return pg
}

func (pg *postgres) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(pg.bin, name), append([]string{"--pgdata", filepath.Join(pg.dir, "data")}, args...)...)
	cmd.Dir, cmd.SysProcAttr = pg.dir, &syscall.SysProcAttr{Credential: pg.owner}
	return cmd
}

func (pg *postgres) start() {
	run(pg.t, pg.command("pg_ctl", "start", "--log", filepath.Join(pg.dir, "log"), "--options", "-c listen_addresses= -p 5432 -k "+pg.dir))
}

// crash stops Postgres without a checkpoint, so that it has to recover.
func (pg *postgres) crash() { run(pg.t, pg.command("pg_ctl", "stop", "--mode=immediate")) }

func (pg *postgres) url() string { return "postgres://soak@/postgres?port=5432&host=" + pg.dir }

// replica is an mcpgate process, with a new port at each start.
type replica struct {
	t               *testing.T
	program, config string
	env             []string
	cmd             *exec.Cmd
	// url is nil while the replica is down.
	url atomic.Pointer[string]
}

func startReplica(t *testing.T, program, config string) *replica {
	r := &replica{t: t, program: program, config: config, env: append(mcptest.Isolate(t.TempDir()), "HOME="+t.TempDir())}
	r.start()
	t.Cleanup(func() { _ = r.stop(syscall.SIGKILL) })
	return r
}

func (r *replica) start() {
	log := new(mcptest.Buffer)
	r.cmd = exec.Command(r.program, "serve", "-c", r.config, "--http", "127.0.0.1:0")
	r.cmd.Env, r.cmd.Stderr, r.cmd.SysProcAttr = r.env, log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	must(r.t, r.cmd.Start())
	r.t.Cleanup(func() {
		if r.t.Failed() {
			r.t.Logf("a replica's log:\n%.2000s", log)
		}
	})
	serving := regexp.MustCompile(`(http://127\.0\.0\.1:\d+)/mcp`)
	mcptest.Eventually(r.t, "a replica to listen", func() bool {
		match := serving.FindStringSubmatch(log.String())
		if match != nil {
			r.url.Store(&match[1])
		}
		return match != nil
	})
}

func (r *replica) stop(signal syscall.Signal) error {
	r.url.Store(nil)
	if err := r.cmd.Process.Signal(signal); err != nil {
		return err
	}
	return r.cmd.Wait()
}
