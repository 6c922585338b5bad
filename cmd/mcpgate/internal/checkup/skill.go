package checkup

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/document"
	"github.com/mcpgate/mcpgate/internal/spelling"
	"github.com/mcpgate/mcpgate/proxy"
)

// Expectation is a tool that a skill needs. Its Level is 0 if it declares none.
type Expectation struct {
	Name  string
	Level annotations.Level
}

// LoadSkill reads harness_requirements.expected_tools from YAML, TOML, JSON or the front
// matter of Markdown. All other keys are the skill's own business.
func LoadSkill(path string) ([]Expectation, error) {
	expected, err := readSkill(path)
	return expected, document.InFile(path, err)
}

func readSkill(path string) ([]Expectation, error) {
	text, err := document.ReadText(path)
	if err != nil {
		return nil, err
	}
	if slices.Contains([]string{".md", ".markdown", ".mdx", ".mdc"}, strings.ToLower(filepath.Ext(path))) {
		text = frontMatter(text)
	}
	values, err := document.Parse(document.FormatOf(path), text)
	if err != nil {
		return nil, err
	}
	for _, v := range values {
		const key = "harness_requirements"
		if list := cmp.Or(v.Get(key), v.Get("metadata").Get(key)).Get("expected_tools"); list != nil {
			return readExpectations(list)
		}
	}
	return nil, errors.New("there is no harness_requirements.expected_tools; list the tools there, in Markdown between --- lines at the top")
}

// frontMatter returns text up to the fence that closes its front matter, or nil if none opens.
func frontMatter(text []byte) []byte {
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)) // Markdown's line ends
	if match := regexp.MustCompile(`(?ms)\A(\s*^---[ \t]*\n.*?)(?:^(?:---|\.\.\.)[ \t]*$|\z)`).FindStringSubmatch(lines); match != nil {
		return []byte(match[1])
	}
	return nil
}

func readExpectations(list *document.Node) (all []Expectation, err error) {
	if list.Kind != document.List {
		return nil, list.Errorf("expected_tools must be a list, with items such as - {name: read_file, risk_class: low}")
	}
	for _, item := range list.Items {
		name := cmp.Or(item.Get("name"), item)
		if !name.IsText() || name.Text == "" {
			return nil, item.Errorf("this tool has no name; add one, such as name: read_file")
		}
		e := Expectation{Name: name.Text}
		if risk := item.Get("risk_class"); risk != nil {
			if e.Level, err = annotations.ParseLevel(strings.ToLower(risk.Text)); err != nil {
				return nil, risk.Errorf("risk_class: %w", err)
			}
		} else if len(item.Members) > 1 { // it may be misspelt
			return nil, item.Errorf("this tool has no risk_class; add one: low, medium, high or critical")
		}
		all = append(all, e)
	}
	return all, nil
}

// CheckSkill reports on each expected tool.
func CheckSkill(expected []Expectation, servers []Server) (found []Finding) {
	for _, e := range expected {
		if tools := e.toolsIn(servers); len(tools) == 0 {
			found = append(found, e.missingFrom(servers))
		} else {
			for _, tool := range tools {
				found = append(found, e.compare(tool))
			}
		}
	}
	return found
}

// toolsIn finds the tool with the listed name, or else all that may be meant.
func (e Expectation) toolsIn(servers []Server) (tools []proxy.Tool) {
	for _, s := range servers {
		for _, tool := range s.Found.Tools {
			if tool.Name == e.Name {
				return []proxy.Tool{tool}
			}
			if e.matches(&s, tool.OwnName) {
				tools = append(tools, tool)
			}
		}
	}
	return tools
}

// matches accepts a tool's own name, alone or after its server's in any client's manner.
func (e Expectation) matches(s *Server, ownName string) bool {
	before, ends := strings.CutSuffix(e.Name, ownName)
	owner := strings.TrimRight(strings.TrimPrefix(before, "mcp__"), "_.:/")
	return ends && (before == "" || owner != before && owner != "" && (owner == s.Name || owner == s.Prefix))
}

func (e Expectation) missingFrom(servers []Server) Finding {
	var listed []string
	fix := "add a server that has it"
	for _, s := range servers {
		if slices.ContainsFunc(s.Found.Hidden, func(own string) bool { return e.matches(&s, own) }) {
			return Finding{Error, "missing", e.Name, "the skill expects it, but it is missing: the config hides it", "stop hiding it under server " + s.Name}
		}
		if !s.runs() {
			fix += ", or get " + s.Name + " running"
		}
		listed = append(listed, s.listedNames()...)
	}
	return Finding{Error, "missing", e.Name, "the skill expects it, but it is missing", spelling.Hint(e.Name, listed, fix)}
}

// expectedLevel is the least level at which a decision is to be expected.
func expectedLevel(v gate.Verdict) annotations.Level {
	switch v.Decision {
	case gate.Allow:
		return annotations.Low
	case gate.AskUser:
		return max(v.Level, annotations.Medium)
	case gate.ApprovalRequired:
		return max(v.Level, annotations.High)
	}
	return annotations.Critical
}

func (e Expectation) compare(t proxy.Tool) Finding {
	v := t.Verdict
	enforced := fmt.Sprintf("%s (%s): %s", cmp.Or(string(v.Class), "unclassified"), v.Level, v.Decision)
	declared := fmt.Sprintf("declared %s, enforced as %s", e.Level, enforced)
	deniedByDefault := v.Class == annotations.SecuritySensitive && v.Rule == "" && !t.Changed
	switch {
	case v.Decision == gate.Deny && (e.Level != annotations.Critical || !deniedByDefault):
		return Finding{Error, "stricter", t.Name, "the skill expects it, but it is enforced as " + enforced + ". " + v.Reason, "change the policy, or take the tool out of the skill"}
	case e.Level == 0:
		return Finding{OK, "skill", t.Name, "enforced as " + enforced, ""}
	case expectedLevel(v) > e.Level:
		return Finding{Error, "stricter", t.Name, declared + ", which is stricter. " + v.Reason, fmt.Sprintf("declare risk_class: %s, or change the policy", expectedLevel(v))}
	case v.Decision == gate.Deny:
		return Finding{Warning, "skill", t.Name, declared, "a rule that names the class can let it ask"}
	case v.Level > e.Level:
		return Finding{Warning, "skill", t.Name, declared, fmt.Sprintf("declare risk_class: %s", v.Level)}
	}
	return Finding{OK, "skill", t.Name, declared, ""}
}
