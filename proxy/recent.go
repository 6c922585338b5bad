package proxy

// maxRecent bounds each thing that a session remembers.
const maxRecent = 5000

// recent is a map that keeps at least its latest maxRecent entries.
type recent[V any] struct{ young, old map[string]V }

func (r *recent[V]) put(key string, value V) {
	if r.young == nil || len(r.young) >= maxRecent {
		r.young, r.old = map[string]V{}, r.young
	}
	delete(r.old, key)
	r.young[key] = value
}

func (r *recent[V]) get(key string) (V, bool) {
	if value, ok := r.young[key]; ok {
		return value, true
	}
	value, ok := r.old[key]
	return value, ok
}

func (r *recent[V]) all(yield func(string, V) bool) {
	for _, entries := range []map[string]V{r.old, r.young} {
		for key, value := range entries {
			if !yield(key, value) {
				return
			}
		}
	}
}
