package proxy

import "github.com/mcpgate/mcpgate/internal/wire"

// noteClientTasks looks at a client's answers for tasks that it now runs for a server.
func (s *session) noteClientTasks(in *instance, responses wire.JSON) {
	for _, response := range responses.Members() {
		if id := response.Get("task").Get("taskId").Text(); id != "" {
			s.mu.Lock()
			s.clientTasks.put(id, in)
			s.mu.Unlock()
		}
	}
}

// runsTaskFor reports whether params names a task that the client runs for this server.
func (s *session) runsTaskFor(in *instance, params wire.JSON) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	asker, _ := s.clientTasks.get(params.Get("taskId").Text())
	return asker == in
}
