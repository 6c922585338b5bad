package checkup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/proxy"
)

func loadSkill(t *testing.T, name, text string) ([]Expectation, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return LoadSkill(path)
}

func TestSkillsAreReadAsPeopleSaveThem(t *testing.T) {
	const needs = "harness_requirements:\n  expected_tools:\n    - {name: a, risk_class: Low}\n    - b\n"
	markdown := "---\n" + needs + "--- \n# Title\n\n* {: \n---\n"
	for name, text := range map[string]string{
		"skill.yaml": needs, "marked.yml": "---\n" + needs, "SKILL.md": markdown,
		"windows.md": "\xef\xbb\xbf" + strings.ReplaceAll(markdown, "\n", "\r\n"),
	} {
		if got, err := loadSkill(t, name, text); err != nil || !slices.Equal(got, []Expectation{{"a", annotations.Low}, {"b", 0}}) {
			t.Errorf("%s gives %v, %v", name, got, err)
		}
	}
	for text, want := range map[string]string{
		strings.Replace(markdown, "Low", "tiny", 1):        "SKILL.md:4: risk_class",
		strings.Replace(markdown, "risk_class", "risk", 1): "SKILL.md:4: this tool has no risk_class",
		"# Title\n\n* {: \n":                               "there is no harness_requirements",
	} {
		if _, err := loadSkill(t, "SKILL.md", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func TestAToolIsComparedWithWhatIsDeclared(t *testing.T) {
	for _, c := range []struct {
		name     string
		declared annotations.Level
		class    annotations.Class
		decision gate.Decision
		want     Severity
	}{
		{"act", annotations.Low, annotations.ReadOnly, gate.Allow, OK},
		{"s__act", annotations.High, annotations.WriteLocal, gate.AskUser, OK},
		{"s:act", annotations.Critical, annotations.Financial, gate.RequireStrongerAuth, OK},
		{"s.act", annotations.Low, annotations.WriteLocal, gate.Allow, Warning},
		{"act", annotations.Critical, annotations.SecuritySensitive, gate.Deny, Warning},
		{"act", annotations.Critical, annotations.Destructive, gate.Deny, Error},
		{"act", annotations.High, annotations.Destructive, gate.ApprovalRequired, Error},
		{"act", annotations.Medium, annotations.WriteLocal, gate.ApprovalRequired, Error},
		{"other__act", annotations.Low, annotations.ReadOnly, gate.Allow, Error},
		{"sact", annotations.Low, annotations.ReadOnly, gate.Allow, Error},
	} {
		tool := proxy.Tool{Name: "s__act", OwnName: "act", Verdict: gate.Verdict{Decision: c.decision, Class: c.class, Level: c.class.Level()}}
		found := CheckSkill([]Expectation{{c.name, c.declared}}, []Server{{Server: config.Server{Name: "s", Prefix: "s"}, Found: proxy.Server{Tools: []proxy.Tool{tool}}}})
		if len(found) != 1 || found[0].Severity != c.want {
			t.Errorf("%+v gives %+v", c, found)
		}
	}
}

func TestFrontMatterEndsAtItsFenceWithAnyLineEnd(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		if got := frontMatter([]byte(strings.ReplaceAll("---\na: 1\n---\nText\n", "\n", end))); string(got) != "---\na: 1\n" {
			t.Errorf("%q gives %q", end, got)
		}
	}
}
