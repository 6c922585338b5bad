package pages

import (
	"slices"

	"github.com/mcpgate/mcpgate/internal/replay"
)

type suggestionRow struct {
	Config  string `json:"config"`
	Saved   int    `json:"saved"`
	Meaning string `json:"meaning"`
	YAML    string `json:"yaml"`
}

// suggestions gives a team's member only those for their own calls, and not where the config is.
func (s *site) suggestions(r userRequest, _ none) ([]suggestionRow, error) {
	configs, err := s.Configs(r.Context())
	if err != nil {
		return nil, err
	}
	rows := []suggestionRow{}
	for _, cfg := range configs {
		found, err := replay.Suggest(r.Context(), s.Store, cfg)
		if err != nil {
			return nil, err
		}
		for _, one := range found {
			if r.person.Owner {
				rows = append(rows, suggestionRow{cfg.Path, one.Saved, one.Meaning(), one.YAML()})
			} else if slices.Contains(one.Rule.Principal, r.person.Name) {
				rows = append(rows, suggestionRow{"", one.Saved, one.Meaning(), one.YAML()})
			}
		}
	}
	return rows, nil
}
