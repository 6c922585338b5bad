package approval

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Pin compares a server's tool definitions, as it sent them and with distinct names, with those pinned. For a new
// server it pins them all. It returns nil if none has changed or been added; otherwise the change is saved for review,
// and changed tools lose their grants. A tool that goes away stays pinned.
//
// A definition that only has its sets in another order is replaced in tools by its pin, whose digest its grants have.
func (s *Service) Pin(ctx context.Context, server, serverDigest string, tools []wire.JSON) (*Change, error) {
	if len(tools) == 0 {
		return nil, nil // a server that is still starting has not shown its tools yet
	}
	seen := rawDigest(tools)
	if last, err := s.store.PinsSeen(ctx, serverDigest); err != nil || last == seen {
		return nil, err
	}
	change := &Change{Server: server, ServerDigest: serverDigest}
	var kept map[int]wire.JSON
	err := s.store.EditPins(ctx, serverDigest, func(pins *store.Pins) error {
		if len(pins.Tools) == 0 {
			pins.Tools = wire.Array(tools...)
		} else {
			pinned := byName(pins.Tools)
			change.Tools, kept = compare(pinned, tools), reordered(pinned, tools)
		}
		if len(change.Tools) == 0 {
			if pins.Pending = nil; len(kept) == 0 {
				pins.Seen = seen
			}
			return nil
		}
		return change.savePending(pins)
	})
	if err != nil {
		return nil, err
	}
	for i, pin := range kept {
		tools[i] = pin
	}
	if len(change.Tools) == 0 {
		return nil, nil
	}
	return change, nil
}

// Changes lists the changes that await a person, by server. Pins are shared by all principals.
func (s *Service) Changes(ctx context.Context) ([]*Change, error) {
	pending, err := s.store.PendingPins(ctx)
	changes, err := decodeAll(pending, err, func(encoded []byte) (*Change, error) {
		c := new(Change)
		return c, json.Unmarshal(encoded, c)
	})
	slices.SortStableFunc(changes, func(a, b *Change) int { return strings.Compare(a.Server, b.Server) })
	return changes, err
}

// Accept pins exactly the definitions in c, which a person has seen. The caller decides who may do so.
func (s *Service) Accept(ctx context.Context, c *Change) error {
	if err := s.store.EditPins(ctx, c.ServerDigest, c.accept); err != nil {
		return err
	}
	s.publishRevision()
	return nil
}

// savePending saves c for review.
func (c *Change) savePending(pins *store.Pins) error {
	pending, err := encode(c)
	if err != nil || bytes.Equal(pending, pins.Pending) {
		return err
	}
	pins.Seen, pins.Pending, pins.ServerDigest = "", pending, c.ServerDigest
	for _, tool := range c.Tools {
		if !tool.Added() {
			pins.Revoked = append(pins.Revoked, tool.Name)
		}
	}
	return nil
}

// accept pins c's definitions. Whatever the server has changed since stays pending.
func (c *Change) accept(pins *store.Pins) error {
	pinned := byName(pins.Tools)
	for _, tool := range c.Tools {
		if now := pinned[tool.Name]; !SameDefinition(now, tool.Old) && !SameDefinition(now, tool.New) {
			return ErrOutdated
		}
		pinned[tool.Name] = wire.JSON(tool.New)
	}
	var latest Change
	if len(pins.Pending) > 0 {
		if err := json.Unmarshal(pins.Pending, &latest); err != nil {
			return err
		}
	}
	var offered []wire.JSON
	for _, tool := range latest.Tools {
		offered = append(offered, wire.JSON(tool.New))
	}
	*pins = store.Pins{Tools: wire.Array(slices.Collect(maps.Values(pinned))...), Accepted: true}
	if latest.Tools = compare(pinned, offered); len(latest.Tools) > 0 {
		return latest.savePending(pins)
	}
	return nil
}

func compare(pinned map[string]wire.JSON, tools []wire.JSON) []ToolChange {
	var changes []ToolChange
	for _, tool := range tools {
		name := tool.Get("name").Text()
		if old := pinned[name]; !SameDefinition(old, tool) {
			changes = append(changes, ToolChange{Name: name, Old: bytes.Clone(old), New: bytes.Clone(tool)})
		}
	}
	slices.SortStableFunc(changes, func(a, b ToolChange) int { return strings.Compare(a.Name, b.Name) })
	return changes
}

// reordered returns, by position, the pins of the tools that are the same as those but have another digest.
func reordered(pinned map[string]wire.JSON, tools []wire.JSON) map[int]wire.JSON {
	found := map[int]wire.JSON{}
	for i, tool := range tools {
		if old := pinned[tool.Get("name").Text()]; !bytes.Equal(old, tool) && SameDefinition(old, tool) && wire.Digest(old) != wire.Digest(tool) {
			found[i] = bytes.Clone(old)
		}
	}
	return found
}

func byName(tools wire.JSON) map[string]wire.JSON {
	named := map[string]wire.JSON{}
	for tool := range tools.Elements() {
		named[tool.Get("name").Text()] = tool
	}
	return named
}

// rawDigest tells, without parsing them, that definitions are byte for byte those seen before.
func rawDigest(tools []wire.JSON) string {
	hash := sha256.New()
	for _, tool := range tools {
		hash.Write(tool)
	}
	return hex.EncodeToString(hash.Sum(nil))
}
