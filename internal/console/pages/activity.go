package pages

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
)

const (
	pageSize = 50
	maxHours = 366 * 24
)

type activityRow struct {
	Time      time.Time `json:"time"`
	Principal string    `json:"principal"`
	Server    string    `json:"server"`
	Tool      string    `json:"tool"`
	Class     string    `json:"class"`
	Level     string    `json:"level"`
	Decision  string    `json:"decision"`
	Rule      string    `json:"rule"`
	Reason    string    `json:"reason"`
	Approver  string    `json:"approver"`
	Outcome   string    `json:"outcome"`
	Arguments string    `json:"arguments"`
	CutFrom   int64     `json:"cutFrom"`
	Millis    int64     `json:"millis"`
}

type activityPage struct {
	Rows []activityRow `json:"rows"`
	// Older is the "before" of the next page, if there is one.
	Older int64 `json:"older,string,omitzero"`
}

// principal is whose records the visitor may read; "" is everyone's.
func (r userRequest) principal() (string, error) {
	switch {
	case r.person.Owner:
		return "", nil
	case r.person.Name == "":
		return "", refuse(http.StatusForbidden, "your sign-in has no name, so no records are yours")
	}
	return r.person.Name, nil
}

func (r userRequest) number(name string, most int64) (int64, error) {
	n, err := strconv.ParseInt(cmp.Or(r.URL.Query().Get(name), "0"), 10, 64)
	if err != nil || n < 0 || n > most {
		return 0, refuse(http.StatusBadRequest, "%s must be a whole number from 0 to %d", name, most)
	}
	return n, nil
}

func (r userRequest) filter() (f store.Filter, err error) {
	q := r.URL.Query()
	f = store.Filter{
		Server: q.Get("server"), Tool: q.Get("tool"), Level: q.Get("level"), Decision: q.Get("decision"), Outcome: q.Get("outcome"),
		Limit: pageSize + 1,
	}
	if f.Principal, err = r.principal(); err != nil {
		return f, err
	}
	if f.Before, err = r.number("before", 1<<62); err != nil {
		return f, err
	}
	hours, err := r.number("hours", maxHours)
	if hours > 0 {
		f.Since = time.Now().Add(-time.Duration(hours) * time.Hour)
	}
	return f, err
}

func (s *site) activity(r userRequest, _ none) (activityPage, error) {
	page := activityPage{Rows: []activityRow{}}
	f, err := r.filter()
	if err != nil {
		return page, err
	}
	entries, err := s.Store.Query(r.Context(), f)
	if len(entries) > pageSize {
		entries = entries[:pageSize]
		page.Older = entries[pageSize-1].ID
	}
	for _, e := range entries {
		page.Rows = append(page.Rows, activityRow{
			Time: e.Time, Principal: e.Principal, Server: e.Server, Tool: e.Tool, Class: e.Class, Level: e.Level,
			Decision: e.Decision, Rule: e.Rule, Reason: e.Reason, Approver: e.Approver, Outcome: e.Outcome,
			Arguments: string(e.Arguments), CutFrom: e.CutFrom, Millis: e.Duration.Milliseconds(),
		})
	}
	return page, err
}

type bar struct {
	Start time.Time `json:"start"`
	// Calls counts by decision.
	Calls map[string]int64 `json:"calls"`
}

// chart covers the last day unless told otherwise. Its first bar starts before that time, and its last holds now.
func (s *site) chart(r userRequest, _ none) ([]bar, error) {
	const spans = 30
	principal, err := r.principal()
	if err != nil {
		return nil, err
	}
	hours, err := r.number("hours", maxHours)
	if err != nil {
		return nil, err
	}
	period := time.Duration(cmp.Or(hours, 24)) * time.Hour
	width := period / spans
	if period >= 24*time.Hour {
		width = max(width.Round(time.Hour), time.Hour)
	}
	seconds := int64(width.Seconds())
	first := time.Unix(time.Now().Add(-period).Unix()/seconds*seconds, 0)
	bars := make([]bar, time.Since(first)/width+1)
	for i := range bars {
		bars[i] = bar{first.Add(time.Duration(i) * width), map[string]int64{}}
	}
	counts, _, err := s.Store.Counts(r.Context(), store.Filter{Principal: principal, Since: first}, width)
	for _, count := range counts {
		if i := int(count.Start.Sub(first) / width); i >= 0 && i < len(bars) {
			bars[i].Calls[string(count.Handling)] += count.Calls
		}
	}
	return bars, err
}
