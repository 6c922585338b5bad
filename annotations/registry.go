package annotations

import (
	"cmp"
	"fmt"
	"maps"
	"sync"
)

// Registry maps tool names to levels. Entries made at run time come before
// those of a static table. It is safe for concurrent use, and the zero value is
// an empty registry.
type Registry struct {
	static map[string]Level

	mu      sync.RWMutex
	runtime map[string]Level
}

// NewRegistry returns a registry over a copy of static, which may be nil. An
// entry with an invalid level counts as absent.
func NewRegistry(static map[string]Level) *Registry {
	table := maps.Clone(static)
	maps.DeleteFunc(table, func(_ string, l Level) bool { return !l.Valid() })
	return &Registry{static: table}
}

// Register sets the tool's run-time entry; the last one wins. An invalid level
// is an error and changes nothing.
func (r *Registry) Register(tool string, level Level) error {
	if err := level.check(); err != nil {
		return fmt.Errorf("register tool %q: %w", tool, err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.runtime == nil {
		r.runtime = make(map[string]Level)
	}
	r.runtime[tool] = level
	return nil
}

// Unregister removes the tool's run-time entry, if any. A static entry stays.
func (r *Registry) Unregister(tool string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.runtime, tool)
}

// Classify returns the tool's run-time entry, else its static one, else High.
func (r *Registry) Classify(tool string) Level {
	level, _ := r.ClassifyExplicit(tool)
	return level
}

// ClassifyExplicit is like [Registry.Classify], and also reports whether the
// tool has an entry.
func (r *Registry) ClassifyExplicit(tool string) (Level, bool) {
	r.mu.RLock()
	level := cmp.Or(r.runtime[tool], r.static[tool])
	r.mu.RUnlock()
	return cmp.Or(level, High), level != 0
}
