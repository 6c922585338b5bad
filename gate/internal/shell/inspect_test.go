package shell

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/annotations"
)

const (
	read    = "ls"
	typical = "git log --oneline -5 | head -3"
)

var (
	nesting  = []string{"$(", "${a:-", "$((", "{a,", "&& ls ", "; eval ", "; cd a", "; env env"}
	repeated = []string{"a ", "-a ", "; ls", "a", "'a'"}
)

// cases yields each verdict with its text.
func cases(t testing.TB) (all [][2]string) {
	data, err := os.ReadFile("testdata/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	want := ""
	for line := range strings.Lines(string(data)) {
		line = strings.TrimRight(line, "\r\n")
		if verdict, ok := strings.CutPrefix(line, "== "); ok {
			want = verdict
		} else if line != "" && want != "" {
			all = append(all, [2]string{want, strings.ReplaceAll(line, "⏎", "\n")})
		}
	}
	return all
}

// verdicts returns the critical classes, or else ask or low.
func verdicts(r Report) (found []string) {
	low := r.Understood
	for _, c := range r.Commands {
		for _, class := range c.Classes {
			low = low && class == annotations.ReadOnly
			if class.Level() == annotations.Critical {
				found = append(found, string(class))
			}
		}
	}
	if low {
		return []string{"low"}
	} else if found == nil {
		return []string{"ask"}
	}
	return found
}

func isLow(text string) bool { return verdicts(Inspect(text))[0] == "low" }

func TestCases(t *testing.T) {
	for _, c := range cases(t) {
		if got := verdicts(Inspect(c[1])); !slices.Contains(got, c[0]) {
			t.Errorf("%q is %v, want %s", c[1], got, c[0])
		}
	}
}

func TestOversizeIsNeverLow(t *testing.T) {
	if !isLow(read+strings.Repeat(" ", maxInput-len(read))) || isLow(read+strings.Repeat(" ", maxInput)) {
		t.Error("the limit is not 1 MiB")
	}
}

func TestDeepNestingIsNeverLow(t *testing.T) {
	for _, unit := range nesting {
		if isLow(read + " " + strings.Repeat(unit, (maxInput-100)/len(unit))) {
			t.Errorf("%q repeated is low", unit)
		}
	}
}

func BenchmarkTypical(b *testing.B) {
	for b.Loop() {
		Inspect(typical)
	}
}

// BenchmarkGrowth shows linear time: MB/s does not fall as the input grows.
func BenchmarkGrowth(b *testing.B) {
	for _, unit := range slices.Concat(repeated, nesting) {
		for _, size := range []int{maxInput / 16, maxInput - 100} {
			text := read + " " + strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%q/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Inspect(text)
				}
			})
		}
	}
}

func FuzzInspect(f *testing.F) {
	for _, c := range cases(f) {
		f.Add(c[1])
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, c := range slices.Concat(Inspect(script).Commands, InspectArgv(strings.Fields(script)).Commands) {
			if len(c.Classes) == 0 || c.Reason == "" || c.Grant != "" && !c.Literal {
				t.Errorf("%q gives %+v", script, c)
			}
		}
		if isLow(script+"\n\nrm -r x") && !strings.Contains(script, "<<") {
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
	if got := verdicts(InspectArgv([]string{"echo", "$(rm -r x)"})); got[0] != "low" {
		t.Errorf("echo is %v", got)
	}
	if got := verdicts(InspectArgv([]string{"sh", "-c", "rm -r x"})); got[0] != "destructive" {
		t.Errorf("sh -c is %v", got)
	}
}
