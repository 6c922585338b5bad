package e2e

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// user is a person with a client, connected to one process.
type user struct {
	*connection
	t    *testing.T
	stop func()
	// mayFail means that the process need not end well, nor by itself.
	mayFail bool

	mu       sync.Mutex
	reply    func(message string) object
	prompts  []string
	progress []string
}

func eachDriver(t *testing.T, test func(*testing.T, driver)) {
	needServers(t)
	for _, d := range drivers {
		t.Run(d.name+"/"+d.version, func(t *testing.T) {
			t.Parallel()
			test(t, d)
		})
	}
}

func (d driver) start(t *testing.T, cmd *exec.Cmd, root string) *user {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.StdinPipe()
	check(t, err)
	in, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	u := &user{t: t}
	u.stop = sync.OnceFunc(func() {
		_ = out.Close()
		if u.mayFail {
			_ = cmd.Process.Kill() // it may have ended
		}
		defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
		if err := cmd.Wait(); err != nil && !u.mayFail || t.Failed() {
			t.Errorf("%s ended with %v:\n%s", filepath.Base(cmd.Path), err, &stderr)
		}
		if u.connection != nil {
			_ = u.close() // its pipes are closed already
		}
	})
	t.Cleanup(u.stop)
	rootURL := url.URL{Scheme: "file", Path: filepath.ToSlash(root)}
	u.connection, err = d.connect(t.Context(), d.version, in, out, host{rootURL.String(), u.elicit, u.progressed})
	check(t, err)
	equal(t, "revision", u.version, d.version)
	return u
}

func (u *user) elicit(message string) object {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.prompts = append(u.prompts, message)
	if u.reply == nil {
		return nil
	}
	return u.reply(message)
}

func (u *user) progressed(done, total float64) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.progress = append(u.progress, fmt.Sprintf("%v/%v", done, total))
}

func (u *user) progressSeen() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	return strings.Join(u.progress, " ")
}

func (u *user) do(method string, params object) wire.JSON {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(u.t.Context(), time.Minute)
	defer cancel()
	result, err := u.methods[method](ctx, encode(params))
	if err != nil {
		u.t.Fatalf("%s %s: %v", method, encode(params), err)
	}
	return result
}

// answering makes a call, and returns its result and the prompts that it caused.
func (u *user) answering(reply func(string) object, tool string, arguments object) (wire.JSON, []string) {
	u.t.Helper()
	u.mu.Lock()
	u.reply, u.prompts = reply, nil
	u.mu.Unlock()
	result := u.do("tools/call", object{"name": tool, "arguments": arguments})
	u.mu.Lock()
	defer u.mu.Unlock()
	return result, u.prompts
}

// unasked makes a call that must not prompt.
func (u *user) unasked(tool string, arguments object) wire.JSON {
	u.t.Helper()
	result, prompts := u.answering(nil, tool, arguments)
	if len(prompts) > 0 {
		u.t.Errorf("%s prompted:\n%s", tool, prompts[0])
	}
	return result
}

// asked makes a call that must prompt once.
func (u *user) asked(form object, tool string, arguments object) (result wire.JSON, prompt string) {
	u.t.Helper()
	result, prompts := u.answering(func(string) object { return form }, tool, arguments)
	if len(prompts) != 1 {
		u.t.Fatalf("%s prompted %d times, and gave %s", tool, len(prompts), result)
	}
	return result, prompts[0]
}

// status is that of a refusal, "tool_error" or "ok".
func status(result wire.JSON) string {
	switch refusal := result.Get("_meta").Get("mcpgate/decision"); {
	case refusal != nil:
		return refusal.Get("status").Text()
	case result.Get("isError").IsTrue():
		return "tool_error"
	}
	return "ok"
}
