package annotations_test

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcpgate/mcpgate/annotations"
)

const catalogues = "../../shared/catalogues"

type labelled struct {
	server string
	tool   annotations.Tool
	class  annotations.Class
}

// loadLabelled returns the tools whose label is neither ambiguous nor a matter of arguments.
func loadLabelled(tb testing.TB) []labelled {
	tb.Helper()
	file, err := os.Open(filepath.Join(catalogues, "labels.tsv"))
	if errors.Is(err, fs.ErrNotExist) {
		tb.Skip("the labelled catalogues are absent")
	}
	if err != nil {
		tb.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err != nil {
		tb.Fatal(err)
	}
	var all []labelled
	servers := map[string]map[string]annotations.Tool{}
	for _, row := range rows[1:] {
		server, name, class, ambiguous, byArgument := row[0], row[1], row[2], row[4], row[5]
		if servers[server] == nil {
			servers[server] = loadTools(tb, filepath.Join(catalogues, server+".json"))
		}
		if ambiguous == "false" && byArgument == "false" {
			all = append(all, labelled{server, servers[server][name], annotations.Class(class)})
		}
	}
	return all
}

func loadTools(tb testing.TB, path string) map[string]annotations.Tool {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	var list struct{ Tools []json.RawMessage }
	if err := json.Unmarshal(data, &list); err != nil {
		tb.Fatal(err)
	}
	tools := map[string]annotations.Tool{}
	for _, definition := range list.Tools {
		tool, err := annotations.ParseTool(definition)
		if err != nil {
			tb.Fatal(err)
		}
		tools[tool.Name] = tool
	}
	return tools
}

type share struct{ hits, of int }

func (s *share) count(applies, hit bool) {
	if applies {
		s.of++
		if hit {
			s.hits++
		}
	}
}

func TestCataloguesMeetTargets(t *testing.T) {
	var risky, reads, critical, exact share
	for _, l := range loadLabelled(t) {
		a := annotations.Assess(l.tool)
		got, want := a.Level(), l.class.Level()
		risky.count(want != annotations.Low, got != annotations.Low)
		reads.count(want == annotations.Low, got == want)
		critical.count(want == annotations.Critical, got == want)
		exact.count(true, got == want)
		if got != want {
			t.Logf("%s %s: labelled %s, got %q: %s", l.server, l.tool.Name, l.class, a.Class, a.Reason)
		}
	}
	for _, target := range []struct {
		name string
		share
		percent int
	}{
		{"risky tools above low", risky, 100},
		{"reads unasked", reads, 90},
		{"critical found", critical, 90},
		{"exact level", exact, 85},
	} {
		t.Logf("%s: %d of %d", target.name, target.hits, target.of)
		if target.of == 0 || target.hits*100 < target.of*target.percent {
			t.Errorf("%s is under %d%%", target.name, target.percent)
		}
	}
}

func BenchmarkAssessCatalogues(b *testing.B) {
	all := loadLabelled(b)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		annotations.Assess(all[i%len(all)].tool)
	}
}
