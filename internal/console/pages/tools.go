package pages

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/store"
)

const (
	toolsKind = "console tools"
	// forgetAfter is how long a server that no process has run stays on the tools page.
	forgetAfter = 30 * 24 * time.Hour
)

// ToolRow is a listed tool with the decision that it gets before arguments are looked at.
type ToolRow struct {
	Name        string            `json:"name"`
	Server      string            `json:"server"`
	Description string            `json:"description"`
	Class       annotations.Class `json:"class"`
	Level       annotations.Level `json:"level,omitzero"`
	Decision    gate.Decision     `json:"decision"`
	Reason      string            `json:"reason"`
}

type serverTools struct {
	Seen  time.Time `json:"seen"`
	Tools []ToolRow `json:"tools"`
}

// PublishTools saves a server's tools for the owner's tools page.
func PublishTools(ctx context.Context, s *store.Store, serverDigest string, tools []ToolRow) error {
	list, err := json.Marshal(serverTools{time.Now(), tools})
	if err != nil {
		return err
	}
	return s.SaveList(ctx, serverDigest, toolsKind, list)
}

func (s *site) tools(r userRequest, _ none) ([]serverTools, error) {
	if r.person.Owner {
		return s.publishedTools(r)
	}
	servers := []serverTools{}
	lists, err := s.Tools(r.Context(), r.person)
	for _, tools := range lists {
		if len(tools) > 0 {
			servers = append(servers, serverTools{time.Now(), tools})
		}
	}
	return servers, err
}

func (s *site) publishedTools(r userRequest) ([]serverTools, error) {
	lists, err := s.Store.SavedLists(r.Context(), toolsKind)
	if err != nil {
		return nil, err
	}
	servers := []serverTools{}
	for _, list := range lists {
		var server serverTools
		if err := json.Unmarshal(list, &server); err != nil {
			return nil, err
		}
		if len(server.Tools) > 0 && time.Since(server.Seen) < forgetAfter {
			servers = append(servers, server)
		}
	}
	slices.SortFunc(servers, func(a, b serverTools) int {
		return cmp.Or(cmp.Compare(a.Tools[0].Server, b.Tools[0].Server), b.Seen.Compare(a.Seen))
	})
	return servers, nil
}
