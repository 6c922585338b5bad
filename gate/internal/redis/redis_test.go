package redis

import (
	_ "embed"
	"testing"

	"github.com/mcpgate/mcpgate/gate/internal/casefile"
	"github.com/mcpgate/mcpgate/gate/internal/query"
)

//go:embed testdata/cases.txt
var cases string

var subject = casefile.Inspector{
	Classes: casefile.ClassesOf(Inspect), File: cases, Read: "MGET a", MaxInput: query.MaxInput,
	Flat:    []string{"key:1 ", "\nSET a 1", `"a b" `, "\nCONFIG GET *a*a*a", "\nEVAL \"call('get')\" 0"},
	Nesting: []string{"$("},
}

func TestCases(t *testing.T)       { subject.TestCases(t) }
func TestLimits(t *testing.T)      { subject.TestLimits(t) }
func BenchmarkGrowth(b *testing.B) { subject.BenchmarkGrowth(b) }
func FuzzInspect(f *testing.F)     { subject.Fuzz(f, "FLUSHALL") }

func TestGrantNamesTheCommand(t *testing.T) {
	casefile.TestGrants(t, Inspect, map[string]string{
		"set a 1": "SET", "xgroup create s g $": "XGROUP CREATE", "SORT a STORE b": "SORT", "DEL a": "", `EVAL "return 1" 0`: "",
	})
}

func TestWords(t *testing.T) {
	for _, words := range [][]string{{"get", "a b"}, {"CONFIG GET", "maxmemory"}, {"config", "get", "save"}, {"FT.SEARCH", "i", "@tag:{a|del} $x"}} {
		if r := InspectWords(words); !r.OnlyReads() {
			t.Errorf("%q: %+v", words, r)
		}
	}
	for _, words := range [][]string{{""}, {"GET a\nDEL", "b"}, {"GET", "a\r\nFLUSHALL"}, {"SORT", "a STORE b"}, {"SORT", "a", "store\x00", "b"}, {"CONFIG GET", "*"}} {
		if InspectWords([]string{"PING"}, words).OnlyReads() {
			t.Errorf("%q is low", words)
		}
	}
	if r := InspectWords([]string{"SET", "note", "first;\nsave the date"}); len(r.Effects) != 1 {
		t.Errorf("a value is taken for commands: %+v", r)
	}
}
