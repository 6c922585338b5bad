package main

import (
	"context"
	"math"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/internal/testing/bench/load"
)

// A scenario is one row of the report.
type scenario struct {
	id, title, unit string
	http            bool
	measure         measure
	target          target
}

// A measure starts a contender and returns one figure.
type measure func(context.Context, *bench, *contender) (float64, error)

// A target bounds mcpgate's figure, or its ratio to another contender's.
type target struct {
	limit float64
	of    string
}

var scenarios = []scenario{
	{"calls", "CPU per call, 100 B, one at a time", "µs", false, cpuPerCall(100, 1, 1), target{2.5, floorName}},
	{"parallel", "CPU per call, 100 B, 32 in flight", "µs", false, cpuPerCall(100, 32, 1), target{8, floorName}},
	{"large", "CPU per call, 1 MB", "µs", false, cpuPerCall(1e6, 1, 1), target{5, floorName}},
	{"memory", "Idle memory", "MB", false, idleMemory, target{limit: 35}},
	{"startup", "Start-up on an existing store", "ms", false, startup, target{4, floorName}},
	{"list", "Latency of `tools/list`, 1,000 tools", "µs", false, listLatency, target{2, floorName}},
	{"tools", "CPU per call, 10,000 tools over 10", "×", false, growthWithTools, target{limit: 1.1}},
	{"http", "HTTP: CPU per call, 100 B", "µs", true, cpuPerCall(100, 1, 1), target{1.6, floorName}},
	{"http-large", "HTTP: CPU per call, 1 MB", "µs", true, cpuPerCall(1e6, 1, 1), target{0.1, typedName}},
}

func scenarioIDs() string {
	ids := make([]string, len(scenarios))
	for i, s := range scenarios {
		ids[i] = s.id
	}
	return strings.Join(ids, ", ")
}

// warmCost drives p for the length of a measurement, after a warm-up.
func (b *bench) warmCost(ctx context.Context, p *load.Process, request load.Request, inFlight int) (load.Cost, error) {
	if _, err := p.Drive(ctx, request, inFlight, math.MaxInt, b.duration/5); err != nil {
		return load.Cost{}, err
	}
	return p.Drive(ctx, request, inFlight, math.MaxInt, b.duration)
}

func cpuPerCall(size, inFlight, tools int) measure {
	return func(ctx context.Context, b *bench, c *contender) (float64, error) {
		var cost load.Cost
		err := b.with(ctx, c, tools, func(p *load.Process) (err error) {
			cost, err = b.warmCost(ctx, p, p.Call(size), inFlight)
			return err
		})
		return microseconds(cost.CPU), err
	}
}

func growthWithTools(ctx context.Context, b *bench, c *contender) (float64, error) {
	few, err := cpuPerCall(100, 1, 10)(ctx, b, c)
	if err != nil {
		return 0, err
	}
	many, err := cpuPerCall(100, 1, 10_000)(ctx, b, c)
	return many / few, err
}

func listLatency(ctx context.Context, b *bench, c *contender) (float64, error) {
	var cost load.Cost
	err := b.with(ctx, c, 1000, func(p *load.Process) (err error) {
		cost, err = b.warmCost(ctx, p, p.List, 1)
		return err
	})
	return microseconds(cost.Latency), err
}

func idleMemory(ctx context.Context, b *bench, c *contender) (megabytes float64, err error) {
	err = b.with(ctx, c, 1, func(p *load.Process) (err error) {
		time.Sleep(b.duration / 2)
		megabytes, _, err = p.Memory()
		return err
	})
	return megabytes, err
}

// startup takes the median of several starts, after one that makes the store.
func startup(ctx context.Context, b *bench, c *contender) (float64, error) {
	times := make([]float64, 8)
	for i := range times {
		err := b.with(ctx, c, 1, func(p *load.Process) error {
			times[i] = microseconds(p.Startup) / 1000
			_, err := p.Call(100)(ctx)
			return err
		})
		if err != nil {
			return 0, err
		}
	}
	return median(times[1:]), nil
}

func microseconds(d time.Duration) float64 { return d.Seconds() * 1e6 }
