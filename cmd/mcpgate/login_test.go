package main

import (
	"log"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpgate/mcpgate/internal/oauth/oauthtest"
)

func init() {
	scriptPrograms["login-browser"] = func() {
		resp, err := http.Get(os.Args[1])
		if err != nil {
			log.Fatal(err)
		}
		_ = resp.Body.Close()
	}
}

func TestLogin(t *testing.T) {
	provider := oauthtest.New(t)
	testscript.Run(t, testscript.Params{
		Files: []string{filepath.Join("testdata", "login.txtar")},
		Setup: func(env *testscript.Env) error {
			err := isolate(env)
			env.Setenv("TRACKER_URL", provider.URL)
			env.Setenv("BROWSER", "login-browser")
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}
