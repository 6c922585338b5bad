package pages

import (
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/console/running"
)

// status is what every page shows in its bar and tabs.
type status struct {
	Name  string `json:"name"`
	Owner bool   `json:"owner"`
	// Sessions says whether the viewer has that page.
	Sessions bool `json:"sessions"`
	Waiting  int  `json:"waiting"`
	Drafts   int  `json:"drafts"`
	Changes  int  `json:"changes"`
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
	drafts, err := s.Approvals.Drafts(r.Context(), r.person)
	if err != nil {
		return now, err
	}
	for _, draft := range drafts {
		if draft.State == approval.DraftWaiting {
			now.Drafts++
		}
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
