package sqltext

import (
	_ "embed"
	"testing"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/casefile"
)

//go:embed testdata/cases.txt
var cases string

var subject = casefile.Inspector{
	Classes: classesOf, File: cases, Read: "SELECT 1", MaxInput: maxInput,
	Nesting: []string{"(", "/* ", "DELETE ", "EXEC $a$ "},
	Flat:    []string{", a", "; SELECT 1", ", '\\\\$#`[//--'", "$a", " `a", " [a", "; # a", "; DECLARE a INT64", ", (a).b, token FROM a.b"},
}

func classesOf(text string) (classes []annotations.Class, understood bool) {
	r := InspectBatch(text)
	for _, s := range r.Statements {
		classes = append(classes, s.Class)
	}
	return classes, r.Understood
}

func TestCases(t *testing.T)       { subject.TestCases(t) }
func TestLimits(t *testing.T)      { subject.TestLimits(t) }
func BenchmarkGrowth(b *testing.B) { subject.BenchmarkGrowth(b) }

func TestDeclaredNamesNeedABatch(t *testing.T) {
	for _, sql := range []string{"DECLARE n INT64; SET n = 1", "CREATE TEMP FUNCTION f() AS (1); SELECT f()"} {
		if !subject.IsLow(sql) || Inspect(sql).Statements[0].Class == annotations.ReadOnly {
			t.Errorf("%q must be low in a batch, and only there", sql)
		}
	}
}

func TestNoPureFunctionIsRisky(t *testing.T) {
	for name := range words().riskyFunctions {
		if isPure(name) {
			t.Errorf("%s is in both tables", name)
		}
	}
}

func BenchmarkTypical(b *testing.B) {
	for b.Loop() {
		Inspect("SELECT id, lower(name) FROM users WHERE age > 30 ORDER BY id LIMIT 10")
	}
}

func FuzzInspect(f *testing.F) {
	for _, c := range subject.Cases() {
		f.Add(c.Text)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		if r := InspectBatch(sql); len(r.Statements) == 0 || !r.Understood && r.Statements[0].Class == annotations.ReadOnly {
			t.Errorf("%q gives %+v", sql, r)
		}
		if subject.IsLow("DROP TABLE t;" + sql) {
			t.Errorf("%q hides the statement before it", sql)
		}
	})
}
