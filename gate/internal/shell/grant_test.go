package shell

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestGrantNamesTheSubcommand(t *testing.T) {
	for script, want := range map[string]string{
		"npx prisma generate":                         "npx prisma generate",
		"npx prisma db push --skip-generate":          "npx prisma db push",
		"pnpm prisma db pull":                         "pnpm prisma db pull",
		"uv run alembic upgrade head":                 "uv run alembic upgrade",
		"timeout 9 prisma migrate dev":                "prisma migrate dev",
		"prisma --schema a/b.prisma db seed":          "prisma db seed",
		"pm2 list":                                    "pm2 list",
		"pm2 jlist":                                   "pm2 jlist",
		"pm2 -s delete all":                           "pm2 delete all",
		"pm2 restart api":                             "pm2 restart",
		"pm2 restart all":                             "pm2 restart all",
		"aws lambda update-function-code --zip a.zip": "aws lambda update-function-code",
		"gcloud run services update web":              "gcloud run services update",
		"git remote -v add ../b":                      "git remote add",
		"npm audit fix":                               "npm audit fix",
		"npm run-script typegen":                      "npm run-script typegen",
		"gcloud deploy releases create":               "gcloud deploy releases create",
		"git config set core.pager ./x":               "git config set core.pager",
		"git lfs prune":                               "git lfs prune",
		"turbo run typegen":                           "turbo run typegen",
		"mix ecto.migrate":                            "mix ecto.migrate",
		"rails db:seed":                               "rails db:seed",
		"make test deploy":                            "make test deploy",
		"npm run db -- wipe":                          "npm run db wipe",
		"tool site.yml deleteAll":                     "tool deleteAll",
		"tool --env test destroy":                     "tool test destroy",
		"tool --env prod status":                      "tool prod status",
		"tool --purge ./a":                            "tool --purge",
		"tool --action=wipe":                          "tool --action=wipe",
		"tool FLUSH":                                  "tool FLUSH",

		"pytest tests/a.py":         "pytest",
		"pytest -k slow tests":      "pytest",
		"mkdir a":                   "mkdir",
		"tool a.txt -n 3 ./b":       "tool",
		"git add test":              "git add",
		"git cherry-pick main":      "git cherry-pick",
		"git push origin main":      "git push",
		"npm install left-pad":      "npm install",
		"cargo test parser":         "cargo test",
		"docker compose up -d db":   "docker compose up",
		"ruff check src":            "ruff check",
		"tool login swordfish":      "tool login",
		"tool config set key value": "tool config set",
		"tool --token=abc list":     "tool list",

		"tool --password swordfish list": "",
		"tool -p swordfish list":         "",
		"tool alice swordfish":           "",
		"tool auth swordfish":            "",
		"tool hunter2":                   "",
		"tool 'delete all'":              "",
		"tool d*":                        "",
		"make test nuke":                 "",
		"snowsql -q 'insert into t'":     "",
	} {
		if got := Inspect(script).Commands[0].Grant; got != want {
			t.Errorf("%q is granted as %q, want %q", script, got, want)
		}
	}
}

func TestGrantHoldsNoGeneratedValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	some := func(n int, from []string, sep string) string {
		picked := make([]string, n)
		for i := range picked {
			picked[i] = from[random.IntN(len(from))]
		}
		return strings.Join(picked, sep)
	}
	const lower = "abcdefghijklmnopqrstuvwxyz"
	words := strings.Fields("db run list frob -v --name a/b")
	for range 1000 {
		for _, alphabet := range []string{lower, "0123456789abcdef", lower + strings.ToUpper(lower) + "0123456789-_"} {
			value := "x" + some(19, strings.Split(alphabet, ""), "")
			script := "tool " + some(random.IntN(3), words, " ") + " " + value + " " + some(random.IntN(3), words, " ")
			if grant := Inspect(script).Commands[0].Grant; strings.Contains(grant, value) {
				t.Errorf("%q is granted as %q", script, grant)
			}
		}
	}
}
