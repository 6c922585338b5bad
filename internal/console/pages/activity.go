package pages

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/internal/account"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/sessions"
	"github.com/mcpgate/mcpgate/internal/store"
)

const (
	pageSize = 50
	maxHours = 366 * 24
	// rowWidth is how long a row's words may be. The page wraps them.
	rowWidth = 140
)

type activityRow struct {
	ID       int64          `json:"id"`
	Time     time.Time      `json:"time"`
	What     string         `json:"what"`
	Tool     string         `json:"tool"`
	Level    string         `json:"level"`
	Handling store.Handling `json:"handling"`
	Answer   string         `json:"answer"`
	// Outcome is "running" for a call that has none yet.
	Outcome string        `json:"outcome"`
	Session activityGroup `json:"session"`
}

type activityGroup struct {
	ID      string    `json:"id"`
	Client  string    `json:"client"`
	Folder  string    `json:"folder"`
	Started time.Time `json:"started"`
	// Caller is empty for the viewer's own calls.
	Caller string `json:"caller"`
}

// activityPage has the list and the chart in one reply, so that they are of one moment and one filter.
type activityPage struct {
	Rows []activityRow `json:"rows"`
	// Older is the "before" of the next page, if there is one.
	Older int64 `json:"older,string,omitzero"`
	Chart chart `json:"chart"`
	// Changes says that the viewer has the Sessions page.
	Changes bool `json:"changes"`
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

// filters pick, with no record twice, what the query asks for of the visitor's own calls and of those that they answered.
func (s *site) filters(r userRequest) (filters []store.Filter, err error) {
	q := r.URL.Query()
	f := store.Filter{
		Search: q.Get("search"), Session: q.Get("session"), Handling: store.Handling(q.Get("handling")),
		Server: q.Get("server"), Tool: q.Get("tool"), Level: q.Get("level"), Outcome: q.Get("outcome"),
	}
	if f.Principal, err = r.principal(); err != nil {
		return nil, err
	}
	if f.Session != "" { // the start of an id will do
		found, err := s.Store.Sessions(r.Context(), strings.ToUpper(f.Session), 2)
		if err != nil {
			return nil, err
		} else if len(found) == 1 {
			f.Session = found[0].ID
		}
	}
	hours, err := r.number("hours", maxHours)
	if hours > 0 {
		f.Since = time.Now().Add(-time.Duration(hours) * time.Hour).Truncate(time.Minute) // calls are counted by the minute
	}
	if r.person.Owner {
		return []store.Filter{f}, err
	}
	answered := f
	answered.Principal, answered.AnsweredBy = "", f.Principal
	return []store.Filter{f, answered}, err
}

func (s *site) activity(r userRequest, _ none) (activityPage, error) {
	page := activityPage{Rows: []activityRow{}, Changes: s.showsSessions(r.person)}
	filters, err := s.filters(r)
	if err != nil {
		return page, err
	}
	before, err := r.number("before", 1<<62)
	if err != nil {
		return page, err
	}
	var entries []store.Entry
	for _, f := range filters {
		f.Before, f.Limit = before, pageSize+1
		found, err := s.Store.Query(r.Context(), f)
		if err != nil {
			return page, err
		}
		entries = append(entries, found...)
	}
	slices.SortFunc(entries, func(a, b store.Entry) int { return cmp.Compare(b.ID, a.ID) })
	if len(entries) > pageSize {
		entries = entries[:pageSize]
		page.Older = entries[pageSize-1].ID
	}
	for _, e := range entries {
		page.Rows = append(page.Rows, activityRowOf(e, r.person))
	}
	page.Chart, err = s.chart(r.Context(), filters)
	return page, err
}

func activityRowOf(e store.Entry, viewer approval.Person) activityRow {
	row := activityRow{
		ID: e.ID, Time: e.Time, What: account.Of(e).Fit(rowWidth), Tool: e.Tool, Level: e.Level, Handling: e.Handling, Outcome: e.Outcome,
		Answer: account.Answer(e, approval.LocalPrincipal), Session: activityGroup{ID: e.Session, Client: e.From.Client, Folder: e.From.Folder, Started: e.SessionStarted},
	}
	if e.Open {
		row.Outcome = "no outcome yet"
	}
	if e.Principal != viewer.Name {
		row.Session.Caller = e.Principal
	}
	return row
}

type recordDetails struct {
	Class     string          `json:"class"`
	Decision  string          `json:"decision"`
	Rule      string          `json:"rule"`
	Reason    string          `json:"reason"`
	Approver  string          `json:"approver"`
	Error     string          `json:"error"`
	Millis    int64           `json:"millis"`
	Arguments []account.Field `json:"arguments,omitempty"`
	CutFrom   int64           `json:"cutFrom"`
	sessions.Diff
	// Kept says that the diff is from the checkpoints, not from the arguments.
	Kept bool `json:"kept"`
}

func (s *site) record(r userRequest, _ none) (d recordDetails, err error) {
	principal, err := r.principal()
	if err != nil {
		return d, err
	}
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64) // no record has the ID 0
	found, err := s.Store.Entries(r.Context(), id)
	if err != nil {
		return d, err
	}
	if len(found) == 0 || principal != "" && found[0].Principal != principal && !found[0].AnsweredBy(principal) {
		return d, refuse(http.StatusNotFound, "this call is not on your record; it may have been pruned")
	}
	e := found[0]
	if principal != "" && e.Principal != principal { // what the server said is for the caller alone
		e.Error = ""
	}
	d = recordDetails{
		Class: e.Class, Decision: e.Decision, Rule: e.Rule, Reason: e.Reason, Error: e.Error, Millis: e.Duration.Milliseconds(),
		Approver: e.Approver, Arguments: account.Call{Arguments: e.Arguments}.Fields(), CutFrom: e.CutFrom,
	}
	if !s.showsSessions(r.person) {
		d.Diff = sessions.AskedDiff(e)
	} else if d.Diff, d.Kept, err = s.Sessions.CallDiff(r.Context(), e); err != nil {
		d.Notes = append(d.Notes, "The checkpoints could not be read: "+err.Error()+".")
	}
	return d, nil
}
