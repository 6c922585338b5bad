// Package casefile holds what the tests of the inspectors share.
package casefile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/annotations"
)

// Case is a text and the verdict that it must get: low, ask or a critical class.
type Case struct{ Want, Text string }

// Inspector is an inspector under test.
type Inspector struct {
	// Classes returns what it finds in a text, and whether it understands it.
	Classes func(text string) (classes []annotations.Class, understood bool)
	// File holds cases, one a line, under lines such as "== low". ⏎ stands for a new line.
	File string
	// Read is a low text, and MaxInput the length of the longest.
	Read     string
	MaxInput int
	// Repeated after Read, each of Nesting goes deeper and each of Flat does not.
	Nesting, Flat []string
}

// Cases returns the cases in the file.
func (in Inspector) Cases() (all []Case) {
	want := ""
	for line := range strings.Lines(in.File) {
		line = strings.TrimRight(line, "\r\n")
		if verdict, ok := strings.CutPrefix(line, "== "); ok {
			want = verdict
		} else if line != "" && want != "" {
			all = append(all, Case{want, strings.ReplaceAll(line, "⏎", "\n")})
		}
	}
	return all
}

// verdicts returns the critical classes, or else ask or low.
func (in Inspector) verdicts(text string) (found []string) {
	classes, low := in.Classes(text)
	for _, class := range classes {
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

// IsLow reports whether a text would run unasked.
func (in Inspector) IsLow(text string) bool { return in.verdicts(text)[0] == "low" }

// TestCases checks the verdict on each case.
func (in Inspector) TestCases(t *testing.T) {
	for _, c := range in.Cases() {
		if got := in.verdicts(c.Text); !slices.Contains(got, c.Want) {
			t.Errorf("%q is %v, want %s", c.Text, got, c.Want)
		}
	}
}

// TestLimits checks that text which is too long or too deeply nested is never low.
func (in Inspector) TestLimits(t *testing.T) {
	longest := in.Read + strings.Repeat(" ", in.MaxInput-len(in.Read))
	if !in.IsLow(longest) || in.IsLow(longest+" ") {
		t.Errorf("the limit is not %d bytes", in.MaxInput)
	}
	for _, unit := range in.Nesting {
		if in.IsLow(in.grown(unit, in.MaxInput-100)) {
			t.Errorf("%q repeated is low", unit)
		}
	}
}

// BenchmarkGrowth shows linear time: MB/s does not fall as the input grows.
func (in Inspector) BenchmarkGrowth(b *testing.B) {
	for _, unit := range slices.Concat(in.Flat, in.Nesting) {
		for _, size := range []int{in.MaxInput / 16, in.MaxInput - 100} {
			text := in.grown(unit, size)
			b.Run(fmt.Sprintf("%q/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					in.Classes(text)
				}
			})
		}
	}
}

func (in Inspector) grown(unit string, size int) string {
	return in.Read + " " + strings.Repeat(unit, size/len(unit))
}
