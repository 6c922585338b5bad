package place

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mcpgate/mcpgate/config"
)

func TestSettingsTellPlacesApartAndTokensDoNot(t *testing.T) {
	const one, two = "q8Zr2LmX0vTb71Kd", "Hn4Wc9YpE3sJ65Ua"
	env := func(name, value string, secrets ...string) config.Server {
		return config.Server{Command: "s", Env: map[string]string{name: value}, Secrets: secrets}
	}
	header := func(name, value string, secrets ...string) config.Server {
		return config.Server{URL: "https://s.test", Headers: map[string]string{name: value}, Secrets: secrets}
	}
	for name, c := range map[string]struct {
		a, b config.Server
		same bool
	}{
		"a setting":    {env("STAGE", "test"), env("STAGE", "live"), false},
		"a token":      {env("TOKEN", one, one), env("TOKEN", two, two), true},
		"no token":     {env("TOKEN", one, one), config.Server{Command: "s"}, false},
		"a password":   {env("DB", "db://u:"+one+"@a", one), env("DB", "db://u:"+two+"@a", two), true},
		"a host":       {env("DB", "db://u:"+one+"@a", one), env("DB", "db://u:"+one+"@b", one), false},
		"a key's mode": {env("KEY", "sk_test_"+one, "sk_test_"+one), env("KEY", "sk_live_"+two, "sk_live_"+two), false},
		"a webhook":    {env("HOOK", "https://a/"+one, "https://a/"+one), env("HOOK", "https://a/"+two, "https://a/"+two), false},
		"a tenant":     {header("X-Tenant", "a"), header("X-Tenant", "b"), false},
		"a bearer":     {header("Authorization", "Bearer "+one, one, "Bearer "+one), header("authorization", "Bearer "+two, two, "Bearer "+two), true},
		"a sandbox":    {config.Server{Sandbox: &config.Sandbox{}}, config.Server{}, false},
	} {
		if same := Of(c.a) == Of(c.b); same != c.same {
			t.Errorf("%s: the same place is %v", name, same)
		}
	}
}

func TestTheFolderIsTheRealOne(t *testing.T) {
	project, link := t.TempDir(), filepath.Join(t.TempDir(), "current")
	if err := os.Symlink(project, link); err != nil {
		t.Skip(err)
	}
	elsewhere := Of(config.Server{})
	t.Chdir(project)
	if here := Of(config.Server{}); here.Digest == elsewhere.Digest || here != Of(config.Server{Cwd: link}) {
		t.Errorf("here %v, through a link %v, elsewhere %v", here, Of(config.Server{Cwd: link}), elsewhere)
	}
}
