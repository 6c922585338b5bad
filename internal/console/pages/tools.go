package pages

import (
	"cmp"
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/store"
)

const (
	toolsKind, indexKind = "console tools", "console servers"
	// forgetAfter is how long a server that no process has run stays on the tools page.
	forgetAfter = 30 * 24 * time.Hour
)

// Tool is a listed tool with the decision that it gets before arguments are looked at.
type Tool struct {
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
	Tools []Tool    `json:"tools"`
}

// PublishTools saves a server's tools for the owner's tools page.
func PublishTools(ctx context.Context, s *store.Store, serverDigest string, tools []Tool) error {
	list, err := json.Marshal(serverTools{time.Now(), tools})
	if err != nil {
		return err
	}
	if err := s.SaveList(ctx, serverDigest, toolsKind, list); err != nil {
		return err
	}
	return addToIndex(ctx, s, serverDigest)
}

// addToIndex looks again after a pause, as another process may have written the index at the same moment.
func addToIndex(ctx context.Context, s *store.Store, serverDigest string) error {
	for {
		digests, err := saved[[]string](ctx, s, "", indexKind)
		if err != nil || slices.Contains(digests, serverDigest) {
			return err
		}
		index, err := json.Marshal(append(digests, serverDigest))
		if err != nil {
			return err
		}
		if err := s.SaveList(ctx, "", indexKind, index); err != nil {
			return err
		}
		time.Sleep(50*time.Millisecond + rand.N(50*time.Millisecond))
	}
}

func saved[T any](ctx context.Context, s *store.Store, server, kind string) (value T, err error) {
	data, err := s.SavedList(ctx, server, kind)
	if err == nil && data != nil {
		err = json.Unmarshal(data, &value)
	}
	return value, err
}

func (s *site) tools(v visit, _ none) ([]serverTools, error) {
	if v.person.Owner {
		return s.publishedTools(v)
	}
	servers := []serverTools{}
	if s.Tools == nil {
		return servers, nil
	}
	lists, err := s.Tools(v.Context(), v.person)
	for _, tools := range lists {
		if len(tools) > 0 {
			servers = append(servers, serverTools{time.Now(), tools})
		}
	}
	return servers, err
}

func (s *site) publishedTools(v visit) ([]serverTools, error) {
	digests, err := saved[[]string](v.Context(), s.Store, "", indexKind)
	if err != nil {
		return nil, err
	}
	servers := []serverTools{}
	for _, digest := range digests {
		server, err := saved[serverTools](v.Context(), s.Store, digest, toolsKind)
		if err != nil {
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
