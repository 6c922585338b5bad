package main

import (
	"runtime"
	"strings"
	"testing"
)

func TestVerdict(t *testing.T) {
	s := scenario{unit: "µs", target: target{2.5, floorName}}
	for want, figures := range map[string][]float64{
		"2.5× (50 µs) yes": {225, 25, 50}, "2.6× (52 µs) **no**": {234, 26, 52}, "failed **no**": nil,
	} {
		measured := samples{floorName: {90, 10, 20}, gateName: figures}
		if got := s.cell(measured, gateName, floorName) + " " + s.verdict(measured); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOtherBuildsTakeThePlaceOfTheFloor(t *testing.T) {
	b := &bench{options: &options{mcpgate: "new", against: []string{"a/old", "b/old"}}}
	var names []string
	states := map[string]bool{}
	for _, c := range b.contenders(true) {
		target, err := b.target(c, 1)
		if err != nil {
			t.Fatal(err)
		}
		names, states[strings.Join(target.Env, " ")] = append(names, c.name), true
	}
	if got := strings.Join(names, " "); got != "a/old b/old mcpgate" || len(states) != 3 {
		t.Errorf("%s, with the state folders %v", got, states)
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
