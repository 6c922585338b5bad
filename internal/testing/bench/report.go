package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// figures holds each contender's median, or NaN for one that failed.
type figures map[string]float64

// compare runs the scenarios. A contender that fails costs only its own cell.
func (b *bench) compare(ctx context.Context) (string, error) {
	names := []string{floorName, gateName, typedName}
	for _, peer := range b.peers {
		names = append(names, peer.name)
	}
	report := tableHeader(slices.Concat([]string{"Scenario"}, names, []string{"Target", "Met"})...)
	var failures error
	for _, s := range b.scenarios {
		if ctx.Err() != nil {
			break
		}
		fmt.Fprintln(os.Stderr, "measuring", s.id)
		medians, err := b.alternate(ctx, s)
		failures = errors.Join(failures, err)
		cells := []string{s.title}
		for _, name := range names {
			cells = append(cells, s.cell(medians, name))
		}
		report += tableRow(append(cells, s.goal(), s.verdict(medians))...)
	}
	return report + fmt.Sprintf("\nMedians, with -rounds %d, on %s/%s with %d CPUs, %s. Ratios are to the floor: "+
		"a byte relay on stdio, and over HTTP the upstream answering by itself.\n",
		b.rounds, runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version()), failures
}

// alternate measures the contenders in turn, starting each round with the next
// one, so that a drift in the machine's speed touches all alike.
func (b *bench) alternate(ctx context.Context, s scenario) (medians figures, failures error) {
	contenders, samples := b.contenders(s.http), map[string][]float64{}
	medians = figures{}
	for round := range b.rounds {
		for i := range contenders {
			c := contenders[(round+i)%len(contenders)]
			if math.IsNaN(medians[c.name]) {
				continue
			}
			figure, err := s.measure(ctx, b, c)
			if err != nil {
				medians[c.name], failures = math.NaN(), errors.Join(failures, fmt.Errorf("%s: %w", s.id, err))
				continue
			}
			samples[c.name] = append(samples[c.name], figure)
			medians[c.name] = median(samples[c.name])
		}
	}
	return medians, failures
}

func (s scenario) cell(medians figures, name string) string {
	figure, ran := medians[name]
	switch {
	case !ran:
		return "–"
	case math.IsNaN(figure):
		return "failed"
	case name == floorName || s.target.of == "":
		return s.quantity(figure)
	}
	return fmt.Sprintf("%s× (%s)", rounded(figure/medians[floorName]), s.quantity(figure))
}

func (s scenario) goal() string {
	if s.target.of == "" {
		return "≤ " + s.quantity(s.target.limit)
	}
	return fmt.Sprintf("≤ %g× %s", s.target.limit, s.target.of)
}

func (s scenario) verdict(medians figures) string {
	figure := medians[gateName]
	if s.target.of != "" {
		figure /= medians[s.target.of]
	}
	if figure <= s.target.limit {
		return "yes"
	}
	return "**no**"
}

func (s scenario) quantity(figure float64) string {
	return strings.Replace(rounded(figure)+" "+s.unit, " ×", "×", 1)
}

// rounded keeps three digits, or all before the point.
func rounded(figure float64) string {
	if figure >= 100 {
		return strconv.FormatFloat(figure, 'f', 0, 64)
	}
	return strconv.FormatFloat(figure, 'g', 3, 64)
}

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func tableHeader(cells ...string) string {
	return tableRow(cells...) + "|" + strings.Repeat("---|", len(cells)) + "\n"
}

func tableRow(cells ...string) string {
	return "| " + strings.Join(cells, " | ") + " |\n"
}
