package front

import (
	"slices"
	"testing"

	"github.com/mcpgate/mcpgate/internal/wire"
)

func TestProgressRisesWhoeverCounts(t *testing.T) {
	var g progressCounter
	var sent []string
	for _, step := range []string{"tick", "tick", "0", "0", "5", "tick", "5", "6.50", "2"} {
		if step == "tick" {
			sent = append(sent, string(decimal(g.tick())))
		} else {
			sent = append(sent, string(g.pass(wire.Object("progress", wire.JSON(step))).Get("progress")))
		}
	}
	// The last one falls by the server's own doing, and is not ours to correct.
	want := []string{"0.000000", "0.000001", "0.000002", "0.000003", "5", "5.000001", "5.000002", "6.50", "2"}
	if !slices.Equal(sent, want) {
		t.Errorf("sent %v, want %v", sent, want)
	}
}
