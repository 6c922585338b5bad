package shell

import (
	"slices"
	"strings"
	"testing"
)

func TestElevationIsReportedUnderBothNames(t *testing.T) {
	var got []string
	for _, c := range Inspect("sudo -u deploy make install").Commands {
		got = append(got, strings.Join(c.Words, " "))
	}
	if want := []string{"sudo make install", "make install"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStagingOnlyReadsFiles(t *testing.T) {
	c := Inspect("git add .mcp.json").Commands[0]
	staged := func(p Path) bool { return p.Text == ".mcp.json" }
	if len(c.Writes) > 0 || !slices.ContainsFunc(c.Reads, staged) || subject.IsLow("git add .mcp.json") {
		t.Errorf("got %+v", c)
	}
}
