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

func (s *site) grants(v userRequest, _ none) ([]grantRow, error) {
	grants, err := s.Approvals.Grants(v.Context(), v.person)
	rows := []grantRow{}
	for _, g := range slices.Backward(grants) {
		rows = append(rows, grantRow{g.ID, g.Choice, g.Principal, g.Server, g.Tool, g.Covers(), g.By, g.Created, g.Expires})
	}
	return rows, err
}

func (s *site) revoke(v userRequest, _ none) (none, error) {
	return none{}, s.Approvals.Revoke(v.Context(), v.person, v.PathValue("id"))
}
