package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// samples holds each contender's figures in the order of the rounds. That of one that failed is nil.
type samples map[string][]float64

// ratio is the median of the rounds' own ratios, which cancels a drift in the machine's speed.
func (s samples) ratio(name, to string) float64 {
	if s[name] == nil || s[to] == nil {
		return math.NaN()
	}
	ratios := slices.Clone(s[name])
	for i := range ratios {
		ratios[i] /= s[to][i]
	}
	return median(ratios)
}

// compare runs the scenarios. A contender that fails costs only its own cell.
func (b *bench) compare(ctx context.Context) (string, error) {
	var names []string
	for _, c := range slices.Concat(b.contenders(false), b.contenders(true)) {
		if !slices.Contains(names, c.name) {
			names = append(names, c.name)
		}
	}
	report := tableHeader(slices.Concat([]string{"Scenario"}, names, []string{"Target", "Met"})...)
	var failures error
	for _, s := range b.scenarios {
		if ctx.Err() != nil {
			break
		}
		if len(b.against) > 0 && s.againstBuild > 0 {
			s.target = target{s.againstBuild, names[0]}
		}
		fmt.Fprintln(os.Stderr, "measuring", s.id)
		measured, err := b.alternate(ctx, s)
		failures = errors.Join(failures, err)
		cells := []string{s.title}
		for _, name := range names {
			cells = append(cells, s.cell(measured, name, names[0]))
		}
		report += tableRow(append(cells, s.goal(), s.verdict(measured))...)
	}
	return report + fmt.Sprintf("\nMedians, with -rounds %d -duration %s, on %s/%s with %d CPUs, %s. Ratios are to the first column.\n",
		b.rounds, b.duration, runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version()), failures
}

// alternate measures the contenders in turn. The order is random, as each is affected by the one before it.
func (b *bench) alternate(ctx context.Context, s scenario) (measured samples, failures error) {
	contenders := b.contenders(s.http)
	measured = samples{}
	for round := range b.rounds * s.repeat {
		for _, i := range rand.Perm(len(contenders)) {
			c := contenders[i]
			if len(measured[c.name]) < round {
				continue // it has failed
			}
			figure, err := s.measure(ctx, b, c)
			if measured[c.name] = append(measured[c.name], figure); err != nil {
				measured[c.name], failures = nil, errors.Join(failures, fmt.Errorf("%s: %w", s.id, err))
			}
		}
	}
	return measured, failures
}

func (s scenario) cell(measured samples, name, base string) string {
	figures, ran := measured[name]
	switch {
	case !ran:
		return "–"
	case figures == nil:
		return "failed"
	case name == base:
		return s.quantity(median(figures))
	}
	return fmt.Sprintf("%s× (%s)", rounded(measured.ratio(name, base)), s.quantity(median(figures)))
}

func (s scenario) goal() string {
	switch {
	case s.target.limit == 0:
		return "–"
	case s.target.of == "":
		return "≤ " + s.quantity(s.target.limit)
	}
	return fmt.Sprintf("≤ %g× %s", s.target.limit, s.target.of)
}

func (s scenario) verdict(measured samples) string {
	switch figures := measured[gateName]; {
	case s.target.limit == 0:
		return "–"
	case s.target.of == "" && figures != nil && median(figures) <= s.target.limit, measured.ratio(gateName, s.target.of) <= s.target.limit:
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
