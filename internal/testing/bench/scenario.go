package main

import (
	"context"
	"errors"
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
	// repeat is how many measurements make a round, for those that are quick.
	repeat int
	target target
	// againstBuild replaces target with a limit on the ratio to the first build of -against.
	againstBuild float64
}

// A measure starts a contender and returns one figure.
type measure func(context.Context, *bench, contender) (float64, error)

// A target bounds mcpgate's figure, or its ratio to another contender's.
type target struct {
	limit float64
	of    string
}

const moreCPU, longerStart = 1.1, 1.2

var scenarios = []scenario{
	{"calls", "CPU per call, 100 B, one at a time", "µs", false, cpuPerCall(100, 1, 1), 1, target{2.5, floorName}, moreCPU},
	{"parallel", "CPU per call, 100 B, 32 in flight", "µs", false, cpuPerCall(100, 32, 1), 1, target{8, floorName}, moreCPU},
	{"large", "CPU per call, 1 MB", "µs", false, cpuPerCall(1e6, 1, 1), 1, target{5, floorName}, moreCPU},
	{"memory", "Idle memory", "MB", false, idleMemory, 1, target{limit: 45}, 0},
	{"startup", "Start-up on an existing store", "ms", false, startup, 10, target{}, longerStart},
	{"list", "Latency of `tools/list`, 1,000 tools", "µs", false, listLatency, 1, target{2, floorName}, moreCPU},
	{"tools", "CPU per call, 10,000 tools over 10", "×", false, growthWithTools, 1, target{limit: 1.1}, 0},
	{"http", "HTTP: CPU per call, 100 B", "µs", true, cpuPerCall(100, 1, 1), 1, target{1.6, floorName}, moreCPU},
	{"http-large", "HTTP: CPU per call, 1 MB", "µs", true, cpuPerCall(1e6, 1, 1), 1, target{0.1, typedName}, moreCPU},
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
	return func(ctx context.Context, b *bench, c contender) (float64, error) {
		return b.with(ctx, c, tools, func(p *load.Process) (float64, error) {
			cost, err := b.warmCost(ctx, p, p.Call(size), inFlight)
			return microseconds(cost.CPU), err
		})
	}
}

func growthWithTools(ctx context.Context, b *bench, c contender) (float64, error) {
	few, fewErr := cpuPerCall(100, 1, 10)(ctx, b, c)
	many, manyErr := cpuPerCall(100, 1, 10_000)(ctx, b, c)
	return many / few, errors.Join(fewErr, manyErr)
}

func listLatency(ctx context.Context, b *bench, c contender) (float64, error) {
	return b.with(ctx, c, 1000, func(p *load.Process) (float64, error) {
		cost, err := b.warmCost(ctx, p, p.List, 1)
		return microseconds(cost.Latency), err
	})
}

func idleMemory(ctx context.Context, b *bench, c contender) (float64, error) {
	return b.with(ctx, c, 1, func(p *load.Process) (float64, error) {
		time.Sleep(b.duration / 2)
		megabytes, _, err := p.Memory()
		return megabytes, err
	})
}

// startup leaves it to the median to drop the first start, which makes the store.
func startup(ctx context.Context, b *bench, c contender) (float64, error) {
	return b.with(ctx, c, 1, func(p *load.Process) (float64, error) {
		_, err := p.Call(100)(ctx)
		return microseconds(p.Startup) / 1000, err
	})
}

func microseconds(d time.Duration) float64 { return d.Seconds() * 1e6 }
