package sqltext

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/annotations"
)

const (
	read    = "SELECT 1"
	typical = "SELECT id, lower(name) FROM users WHERE age > 30 ORDER BY id LIMIT 10"
)

var (
	nesting  = []string{"(", "/* ", "DELETE ", "EXEC $a$ "}
	repeated = []string{", a", "; SELECT 1", ", '\\\\$#`[//--'", "$a"}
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
	for _, s := range r.Statements {
		class := s.Class
		low = low && class == annotations.ReadOnly
		if class.Level() == annotations.Critical {
			found = append(found, string(class))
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
	f.Fuzz(func(t *testing.T, sql string) {
		if r := Inspect(sql); len(r.Statements) == 0 || !r.Understood && r.Statements[0].Class == annotations.ReadOnly {
			t.Errorf("%q gives %+v", sql, r)
		}
		if isLow("DROP TABLE t;" + sql) {
			t.Errorf("%q hides the statement before it", sql)
		}
	})
}
