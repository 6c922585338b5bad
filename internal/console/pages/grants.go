package pages

import (
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
)

type grantRow struct {
	ID        string          `json:"id"`
	Choice    approval.Choice `json:"choice"`
	Principal string          `json:"principal"`
	Server    string          `json:"server"`
	Tool      string          `json:"tool"`
	Covers    string          `json:"covers"`
	By        string          `json:"by"`
	Created   time.Time       `json:"created"`
	Expires   time.Time       `json:"expires,omitzero"`
}

func (s *site) grants(r userRequest, _ none) ([]grantRow, error) {
	grants, err := s.Approvals.Grants(r.Context(), r.person)
	rows := []grantRow{}
	for _, g := range slices.Backward(grants) {
		rows = append(rows, grantRow{g.ID, g.Choice, g.Principal, g.Server, g.Tool, g.Covers(), g.By, g.Created, g.Expires})
	}
	return rows, err
}

func (s *site) revoke(r userRequest, _ none) (none, error) {
	return none{}, s.Approvals.Revoke(r.Context(), r.person, r.PathValue("id"))
}
