package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/mcpgate/mcpgate/internal/testing/bench/load"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// atScale reports mcpgate's memory at intervals over a million small calls,
// then over a few very large results.
func (b *bench) atScale(ctx context.Context) (string, error) {
	// The default max_result would cut the large results.
	config := fmt.Appendf(nil, `{"mcpServers": {"bench": {"command": %s, "prefix": "", "trust": true, "max_result": 60000000}}}`,
		wire.Quote(b.path("upstream")))
	if err := os.WriteFile(b.path("scale.json"), config, 0o600); err != nil {
		return "", err
	}
	c := contender{name: gateName, command: []string{b.mcpgate, "serve", "-c", b.path("scale.json")}}
	report := tableHeader("After", "CPU per call, µs", "Memory, MB", "Peak, MB")
	_, err := b.with(ctx, c, 1, func(p *load.Process) (float64, error) {
		for _, phase := range []struct {
			what                         string
			size, inFlight, steps, calls int
		}{
			{"calls of 100 B", 100, 32, 10, 100_000},
			{"results of 50 MB", 50e6, 1, 3, 2},
		} {
			for step := 1; step <= phase.steps; step++ {
				cost, err := p.Drive(ctx, p.Call(phase.size), phase.inFlight, phase.calls, time.Hour)
				now, peak, memoryErr := p.Memory()
				if err := errors.Join(err, memoryErr); err != nil {
					return 0, err
				}
				report += tableRow(fmt.Sprint(step*phase.calls, " ", phase.what), rounded(microseconds(cost.CPU)), rounded(now), rounded(peak))
			}
		}
		return 0, nil
	})
	return report, err
}
