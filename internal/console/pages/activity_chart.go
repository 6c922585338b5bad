package pages

import (
	"context"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
)

type chart struct {
	Bars []bar `json:"bars"`
	// Latest, unless 0, says that only so many of the latest matches were counted.
	Latest int `json:"latest"`
}

type bar struct {
	Start time.Time                `json:"start"`
	Calls map[store.Handling]int64 `json:"calls"`
}

// chart counts what the filters, which have one period, would list. Its last bar holds now.
func (s *site) chart(ctx context.Context, filters []store.Filter) (c chart, err error) {
	const spans = 30
	now, since := time.Now(), filters[0].Since
	if since.IsZero() {
		if since, err = s.Store.Oldest(ctx); err != nil {
			return c, err
		}
		if hourAgo := now.Add(-time.Hour); since.IsZero() || since.After(hourAgo) {
			since = hourAgo
		}
	}
	width := (now.Sub(since) / spans).Round(time.Minute)
	if width > 30*time.Minute {
		width = width.Round(time.Hour)
	}
	seconds := int64(width.Seconds())
	first := time.Unix(since.Unix()/seconds*seconds, 0)
	c.Bars = make([]bar, now.Sub(first)/width+1)
	for i := range c.Bars {
		c.Bars[i] = bar{first.Add(time.Duration(i) * width), map[store.Handling]int64{}}
	}
	for _, f := range filters {
		counts, all, err := s.Store.Counts(ctx, f, width)
		if err != nil {
			return c, err
		}
		if !all {
			c.Latest = store.MaxCounted
		}
		for _, count := range counts { // another machine's clock may be ahead
			c.Bars[min(max(int(count.Start.Sub(first)/width), 0), len(c.Bars)-1)].Calls[count.Handling] += count.Calls
		}
	}
	return c, nil
}
