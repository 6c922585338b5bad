package shell

import (
	_ "embed"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/annotations"
)

//go:embed testdata/families.txt
var familyCases string

// No reader may be reached by giving its verb to a command that changes something.
func TestOperandIsNeverTheVerb(t *testing.T) {
	for _, command := range []string{"gcloud compute instances", "gcloud run", "gcloud app", "az vm", "az acr", "az keyvault key", "kubectl", "helm", "docker", "gh pr", "npm", "brew"} {
		for verb := range strings.FieldsSeq("create update deploy run build start stop set add import backup tag lock ssh apply install push") {
			for operand := range strings.FieldsSeq("list ls show describe get view info help version") {
				if script := command + " " + verb + " " + operand; subject.IsLow(script) {
					t.Errorf("%q is low", script)
				}
			}
		}
	}
}

func TestFamilyRowsAreReachable(t *testing.T) {
	k := known()
	for name, f := range k.families {
		if k.programs[name] != nil {
			t.Errorf("%s has a family, which hides its row among the programs", name)
		}
		for command, found := range f.load().index.readers.exact {
			if len(found) > 1 {
				t.Errorf("%s %s has %d rows", name, command, len(found))
			}
		}
	}
}

func TestConstantSubstitution(t *testing.T) {
	commit := func(substitution string) Command {
		commands := Inspect("git commit -m " + substitution).Commands
		if slices.ContainsFunc(commands[:len(commands)-1], func(c Command) bool { return !c.Literal || c.Classes[0] != annotations.ReadOnly }) {
			return Command{}
		}
		return commands[len(commands)-1]
	}
	for substitution, want := range map[string]string{
		"\"$(cat <<'EOF'\nFix `a` and $b\n\nIt's \"done\" (#12).\nEOF\n)\"": "Fix `a` and $b\n\nIt's \"done\" (#12).",
		"\"$(cat <<EOF\n1) one\n2) two\nEOF\n)\"":                           "1) one\n2) two",
		"\"$(cat <<-'EOF'\n\tone\n\t  two\n\tEOF\n)\"":                      "one\n  two",
		`"$(printf 'a\n\nb')"`:                                              "a\n\nb",
		`"a: $(echo b)"`:                                                    "a: b",
	} {
		if c := commit(substitution); !c.Literal || c.Words[3] != want || c.Grant != "git commit" || !c.Edit.Complete {
			t.Errorf("%q gives %+v", substitution, c)
		}
	}
	for _, substitution := range []string{
		"$(cat <<'EOF'\na --amend\nEOF\n)", "\"$(cat <<EOF\n$HOME $a\nEOF\n)\"", "\"$(cat a <<'EOF'\nb\nEOF\n)\"", "\"$(./cat <<'EOF'\na\nEOF\n)\"",
		"\"$(cat <<A <<B\na\nA\nb\nB\n)\"", "\"$(echo a | cat <<B\nb\nB\n)\"", "\"$(cat <<'EOF' <a\nb\nEOF\n)\"", "\"$(cat <<'EOF' | rev\nb\nEOF\n)\"", `"$(echo a; cat b)"`, `"$(echo a >&2)"`, "\"$(cat)\" <<'EOF'\na\nEOF",
	} {
		if c := commit(substitution); c.Literal {
			t.Errorf("%q is taken for constant: %q", substitution, c.Words)
		}
	}
}
