package pages

import (
	"time"

	"github.com/mcpgate/mcpgate/internal/running"
)

// status is what every page shows in its bar and tabs.
type status struct {
	Name  string `json:"name"`
	Owner bool   `json:"owner"`
	// Sessions says whether the viewer has that page.
	Sessions bool      `json:"sessions"`
	Waiting  int       `json:"waiting"`
	Drafts   int       `json:"drafts"`
	Changes  int       `json:"changes"`
	Away     time.Time `json:"away,omitzero"`
	// Processes have the modes.
	Processes []running.Process `json:"processes"`
}

func (s *site) status(r userRequest, _ none) (status, error) {
	if s.Watching != nil {
		s.Watching()
	}
	now := status{Name: r.person.Name, Owner: r.person.Owner, Sessions: s.showsSessions(r.person)}
	questions, err := s.Approvals.Questions(r.Context(), r.person)
	if err != nil {
		return now, err
	}
	if now.Drafts, err = s.Approvals.WaitingDrafts(r.Context(), r.person); err != nil {
		return now, err
	}
	if now.Away, err = s.Approvals.Away(r.Context(), r.person); err != nil {
		return now, err
	}
	processes, err := s.Processes(r.Context(), r.person, false)
	if err != nil {
		return now, err
	}
	now.Processes = append([]running.Process{}, processes...)
	changes, err := s.changesFor(r.Context(), r.person)
	now.Waiting, now.Changes = len(questions), len(changes)
	return now, err
}
