package annotations

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// seeded checks a property on the same values in every run.
func seeded(t *testing.T, holds func(Tool) bool) {
	t.Helper()
	tools := anyTool()
	for seed := range 3000 {
		if tool := tools.Example(seed); !holds(tool) {
			t.Fatalf("fails for %s %q %s %+v: %+v", tool.Name, tool.Description, tool.InputSchema, tool.hints, Assess(tool))
		}
	}
}

// anyTool recombines the words of the examples.
func anyTool() *rapid.Generator[Tool] {
	word := rapid.SampledFrom(strings.Fields(`get list read search run create update delete remove send deploy draft and or to
		from file user secret token payment url status query sql browser cancel generate returns deletes widget acme`))
	argument := rapid.SampledFrom(strings.Fields("id path url command query sql method to amount output_path link"))
	return rapid.Custom(func(t *rapid.T) Tool {
		return tool(
			strings.Join(rapid.SliceOfN(word, 1, 4).Draw(t, "name"), "_"),
			strings.Join(rapid.SliceOfN(word, 0, 8).Draw(t, "description"), " "),
			strings.Join(rapid.SliceOfNDistinct(argument, 0, 2, rapid.ID).Draw(t, "arguments"), " "),
			rapid.StringMatching("[Rr]?[Dd]?[Oo]?").Draw(t, "hints"))
	})
}

func TestDestructiveHintIsNeverLow(t *testing.T) {
	seeded(t, func(tool Tool) bool {
		tool.hints.destructive = hintTrue
		return Assess(tool).Level() > Low
	})
}

func TestOpenWorldHintRaisesNothing(t *testing.T) {
	seeded(t, func(tool Tool) bool {
		tool.hints.openWorld = 0
		without := Assess(tool)
		tool.hints.openWorld = hintTrue
		with := Assess(tool)
		return with.Class == without.Class && with.OpenWorld
	})
}

func TestNothingExcusesADelete(t *testing.T) {
	seeded(t, func(tool Tool) bool {
		first, joined := tool, tool
		first.Name, joined.Name = "delete_"+tool.Name, tool.Name+"_and_delete"
		return Assess(first).Level() == Critical && Assess(joined).Level() == Critical
	})
}

func TestCommandArgumentIsNeverLow(t *testing.T) {
	seeded(t, func(tool Tool) bool {
		tool.InputSchema = []byte(`{"properties":{"command":{"type":"string"}}}`)
		return Assess(tool).Level() > Low
	})
}

func TestCasingDoesNotMatter(t *testing.T) {
	seeded(t, func(tool Tool) bool {
		want, camel := Assess(tool), ""
		for word := range strings.SplitSeq(tool.Name, "_") {
			camel += strings.ToUpper(word[:1]) + word[1:]
		}
		for _, tool.Name = range []string{camel, strings.ToUpper(tool.Name), strings.ReplaceAll(tool.Name, "_", "-")} {
			if Assess(tool) != want {
				return false
			}
		}
		return true
	})
}

func FuzzParseAndAssess(f *testing.F) {
	f.Add([]byte(`{"name":"get_or_createURLs","description":"Use this to: list, and delete. Returns a password"}`))
	f.Add([]byte(`{"name":"_","title":"Run","annotations":{"readOnlyHint":true,"destructiveHint":1}}`))
	f.Add([]byte(`{"name":"x","inputSchema":{"properties":{"action":{"enum":["drop",1]},"query":{"description":"SQL"}}}}`))
	plainSentence := regexp.MustCompile(`^[A-Z][A-Za-z ,;"-]+\.$`)
	f.Fuzz(func(t *testing.T, definition []byte) {
		tool, err := ParseTool(definition)
		if err != nil {
			tool = Tool{Name: string(definition), Description: string(definition)}
		}
		got := Assess(tool)
		if _, err := ParseClass(string(got.Class)); err != nil && got.Class != "" {
			t.Error(err)
		}
		if !plainSentence.MatchString(got.Reason) {
			t.Errorf("reason is not a plain sentence: %q", got.Reason)
		}
		if again := Assess(tool); again != got {
			t.Errorf("got %+v, then %+v", got, again)
		}
	})
}
