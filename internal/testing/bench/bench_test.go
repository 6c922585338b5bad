package main

import (
	"math"
	"runtime"
	"strings"
	"testing"
)

func TestVerdict(t *testing.T) {
	s := scenario{unit: "µs", target: target{2.5, floorName}}
	for figure, want := range map[float64]string{50: "2.5× (50 µs) yes", 52: "2.6× (52 µs) **no**", math.NaN(): "failed **no**"} {
		medians := figures{floorName: median([]float64{90, 10, 18, 22}), gateName: figure}
		if got := s.cell(medians, gateName) + " " + s.verdict(medians); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFailingContenderCostsOnlyItsCell(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the benchmark needs Linux")
	}
	o, err := parseOptions([]string{"-mcpgate", "false", "-only", "calls", "-rounds", "1", "-duration", "10ms", "-peer", "direct={upstream}"})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := run(t.Context(), o, &out); err == nil {
		t.Error("no error for an mcpgate that exits")
	}
	if got := out.String(); strings.Count(got, "failed") != 1 || strings.Count(got, " µs") != 3 {
		t.Errorf("report:\n%s", got)
	}
}
