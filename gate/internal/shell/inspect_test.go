package shell

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/casefile"
)

//go:embed testdata/cases.txt
var cases string

var subject = casefile.Inspector{
	Classes: classesOf, File: cases + "== \n" + familyCases, Read: "ls", MaxInput: maxInput,
	Nesting: []string{"$(", "${a:-", "$((", "{a,", "&& ls ", "; eval ", "; cd a", "; env env"},
	Flat:    []string{"; aws ec2 describe-vpcs", `"$(cat <<E` + "\n'\nE\n" + `)" `, "a ", "-a ", "; ls", "a", "'a'"},
}

func classesOf(text string) (classes []annotations.Class, understood bool) {
	r := Inspect(text)
	for _, c := range r.Commands {
		classes = append(classes, c.Classes...)
	}
	return classes, r.Understood
}

func TestCases(t *testing.T)       { subject.TestCases(t) }
func TestLimits(t *testing.T)      { subject.TestLimits(t) }
func BenchmarkGrowth(b *testing.B) { subject.BenchmarkGrowth(b) }

func BenchmarkTypical(b *testing.B) {
	for b.Loop() {
		Inspect("git log --oneline -5 | head -3")
	}
}

func FuzzInspect(f *testing.F) {
	for _, c := range subject.Cases() {
		f.Add(c.Text)
	}
	for _, seed := range []string{
		"sed -Ei.bak -e s/a/b/g x", "sed -i '' '1a\\\nx' y", "printf '%s\\n' a b >> c", "cat <<E | tee -a x\ny\nE", "cd a; ln -s b c; cp -t d e", "chmod -x a",
		"patch -p1 < a", "diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1,2 +1 @@\n-a\n b\n", "2i\\\ntext",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, c := range slices.Concat(Inspect(script).Commands, InspectArgv(strings.Fields(script)).Commands) {
			if len(c.Classes) == 0 || c.Reason == "" || c.Grant != "" && !c.Literal {
				t.Errorf("%q gives %+v", script, c)
			}
			if c.Edit != nil && c.Edit.Complete && c.Edit.Kind < Record && len(c.Edit.Changes) == 0 {
				t.Errorf("%q is complete, but its files are not known: %+v", script, c)
			}
		}
		names, _ := PatchedFiles(script, 1)
		if slices.ContainsFunc(names, leavesFolder) {
			t.Errorf("%q patches %q", script, names)
		}
		if sedOnlyPrints(script) && !sedOnlyEdits(script) && !strings.Contains(script, `\\`) || sedOnlyEdits(script+"\n\nw x") {
			t.Errorf("the sed script %q is misread", script)
		}
		MayLeave(script) // it must not panic
		if subject.IsLow(script+"\n\nrm -r x") && !strings.Contains(script, "<<") {
			t.Errorf("%q hides the next line", script)
		}
	})
}

func TestPaths(t *testing.T) {
	for script, want := range map[string]string{
		"cd ~/.aws && cat credentials":      "r ~/.aws/credentials",
		"cd a; cd b; cat x":                 "r x,r a/x,r b/x,r a/b/x",
		"(cd a); cat $HOME/x < y":           "r y,r ~/x",
		"grep -rn .env src":                 "r src/...",
		"grep -e a b":                       "r b",
		"git -C a show HEAD:.env":           "r a/.env,r a/HEAD:.env",
		"cat .e{nv,x} .e*":                  "r .env,r .ex,r .e* (glob)",
		"for f in a b; do cat $f; done":     "r a,r b",
		"find a -name .env | xargs cat":     "r a/...,r a/.env",
		"cp a b >> c":                       "w c,r a,w b,w b/a",
		"rm -r a":                           "d a/...",
		"git show :0:a ':(top)b'":           "r a,r :0:a,r b,r :(top)b",
		"git log -L1,5:a":                   "r a,r 1,5:a",
		"git grep --exclude x a":            "r a/...",
		"head a -n b":                       "r b,r a",
		"hexdump -fa":                       "r a",
		"diff a b; zcat -r c":               "r a/...,r b/...,r c/...",
		"gh api repos/o/r/contents/a?ref=x": "r a (glob)",
		"git ls-files a | xargs grep x":     "r a/... (glob)",
		"shuf --output=a":                   "r a,r a,w a",
		"docker compose -f a ps":            "r a",
		"tool --key=a":                      "r a,w a",
	} {
		var got []string
		for _, c := range Inspect(script).Commands {
			for i, paths := range [][]Path{c.Reads, c.Writes, c.Removes} {
				for _, p := range paths {
					text := "rwd"[i:i+1] + " " + p.Text
					if p.Recursive {
						text += "/..."
					}
					if p.Glob {
						text += " (glob)"
					}
					if !p.NameOnly {
						got = append(got, text)
					}
				}
			}
		}
		if strings.Join(got, ",") != want {
			t.Errorf("%q uses %q, want %q", script, got, want)
		}
	}
}

func TestFirstCommand(t *testing.T) {
	for script, want := range map[string]string{
		"CI=1 timeout 5 git -C a push origin": "[git push origin] git push true [] false",
		"npm run build -- x":                  "[npm run build -- x] npm run build true [] false",
		"npx tsc -p .":                        "[npx tsc -p .] npx tsc true [] false",
		"python3 x.py":                        "[python3 x.py]  true [] false",
		"./git status":                        "[git status]  false [] false",
		"git log --output=x":                  "[git log --output=x]  false [] false",
		"ping Example.com":                    "[ping Example.com] ping true [example.com] false",
		"curl -o f localhost:81/a":            "[curl -o f localhost:81/a]  true [localhost:81] false",
		"env /opt/mcpgate approve":            "[mcpgate approve]  false [] true",
	} {
		c := Inspect(script).Commands[0]
		if got := fmt.Sprintf("%v %s %v %v %v", c.Words, c.Grant, c.Literal, c.Hosts, c.RunsGate); got != want {
			t.Errorf("%q gives %s, want %s", script, got, want)
		}
	}
}

func TestArgvIsNotParsed(t *testing.T) {
	if got := InspectArgv([]string{"echo", "$(rm -r x)"}).Commands; len(got) != 1 || got[0].Classes[0] != annotations.ReadOnly {
		t.Errorf("echo is %v", got)
	}
	if got := InspectArgv([]string{"sh", "-c", "rm -r x"}).Commands; !slices.Contains(got[0].Classes, annotations.Destructive) {
		t.Errorf("sh -c is %v", got)
	}
}
