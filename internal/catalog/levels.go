package catalog

import (
	"bytes"
	"cmp"
	"sync"

	"github.com/mcpgate/mcpgate/annotations"
)

// Levels feeds a registry from catalogs, and reads each call's level from it.
// It is safe for concurrent use.
type Levels struct {
	// Registry may be changed by an embedder too.
	Registry *annotations.Registry

	mu sync.RWMutex
	// fed holds the tool that each name stood for in the last catalog.
	fed map[string]*Tool
}

// NewLevels returns Levels that know only the clients' built-in tools.
func NewLevels() *Levels { return &Levels{Registry: annotations.NewRegistry(builtIn)} }

// Feed registers the tools of c that are new or have changed, and unregisters those
// that have gone. It leaves other entries alone, so an embedder's stands until its
// tool changes, even if it was made before the tool was first listed.
func (l *Levels) Feed(c *Catalog) {
	l.mu.Lock()
	defer l.mu.Unlock()
	last := l.fed
	l.fed = make(map[string]*Tool, len(c.Tools))
	for _, t := range c.Tools {
		l.fed[t.Name] = t
		old := last[t.Name]
		switch _, registered := l.Registry.ClassifyExplicit(t.Name); {
		case t.alike(old) || old == nil && registered:
		case t.level == 0:
			l.Registry.Unregister(t.Name)
		default:
			_ = l.Registry.Register(t.Name, t.level) // the gate gives only valid levels
		}
	}
	for name := range last {
		if l.fed[name] == nil {
			l.Registry.Unregister(name)
		}
	}
}

// alike reports whether one entry in the registry describes both tools.
func (t *Tool) alike(other *Tool) bool {
	return other != nil && t.level == other.level && t.Source.Program == other.Source.Program &&
		bytes.Equal(t.Definition.Raw, other.Definition.Raw)
}

// classify returns t's entry, or 0 if it has none. Where one name stands for several
// definitions, as under per_principal, the entry is for one of them. The others keep
// their own level, which an embedder's entry can raise and not lower.
func (l *Levels) classify(t *Tool) annotations.Level {
	l.mu.RLock()
	defer l.mu.RUnlock()
	level, registered := l.Registry.ClassifyExplicit(t.Name)
	entry, fed := level, l.fed[t.Name]
	if !registered {
		entry = 0
	}
	switch {
	case t.alike(fed):
		return entry
	case fed == nil && !registered, fed != nil && fed.level == entry, level <= cmp.Or(t.level, annotations.High):
		return t.level
	}
	return level
}
