package proxy

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/front"
	"github.com/mcpgate/mcpgate/internal/redact"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// task is a call that goes on after its reply. Only the session that made the
// call can follow it.
type task struct {
	instance  *instance
	id        string // the server's own
	maxResult int
	// state and result are set instead for a call that we refused.
	state, result wire.JSON
}

// adoptTask notes the task that a result announces. It keeps the server's id,
// unless another server has given this session the same.
func (s *session) adoptTask(in *instance, result wire.JSON, maxResult int) wire.JSON {
	state := result
	if result.Get("task") != nil {
		state = result.Get("task")
	}
	id := state.Get("taskId").Text()
	shown := id
	s.mu.Lock()
	if other, taken := s.tasks.get(id); taken && other.instance != in {
		shown = in.pool.server.Name + ":" + id
	}
	s.tasks.put(shown, task{instance: in, id: id, maxResult: maxResult})
	s.mu.Unlock()
	if shown == id {
		return result
	} else if result.Get("task") != nil {
		return result.With("task", withTaskID(state, shown))
	}
	return withTaskID(result, shown)
}

// withTaskID renames the task that a message is about.
func withTaskID(message wire.JSON, id string) wire.JSON {
	if related := message.Get("_meta").Get(wire.MetaRelatedTask); related != nil && !related.Get("taskId").Is(id) {
		message = message.WithMeta(wire.MetaRelatedTask, related.With("taskId", wire.Quote(id)))
	}
	if message.Get("taskId") != nil {
		message = renamed(message, "taskId", id)
	}
	return message
}

// taskName is the client's name for a server's task, or "" if it is not this session's.
func (s *session) taskName(in *instance, id string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, shown := range []string{id, in.pool.server.Name + ":" + id} {
		if t, ok := s.tasks.get(shown); ok && t.instance == in && t.id == id {
			return shown
		}
	}
	return ""
}

// withShownTask gives the client's name to the task that a server's question is about.
func (s *session) withShownTask(in *instance, params wire.JSON) wire.JSON {
	if shown := s.taskName(in, params.Get("_meta").Get(wire.MetaRelatedTask).Get("taskId").Text()); shown != "" {
		return withTaskID(params, shown)
	}
	return params
}

func (s *session) taskUpdated(in *instance, method string, params wire.JSON) {
	if shown := s.taskName(in, params.Get("taskId").Text()); shown != "" {
		s.front.Notify(method, withTaskID(params, shown))
	}
}

// asTask makes a refusal a failed task too, if the client asked for a task and
// can read nothing else.
func (s *session) asTask(r *front.Request, refusal wire.JSON) wire.JSON {
	if r.Client.Modern || r.Params.Get("task").Kind() != '{' {
		return refusal
	}
	id, now := rand.Text(), wire.Quote(time.Now().UTC().Format(time.RFC3339))
	state := wire.Object("taskId", wire.Quote(id)).With("status", wire.Quote("failed")).
		With("statusMessage", refusal.Get("_meta").Get(decisionKey).Get("reason")).
		With("createdAt", now).With("lastUpdatedAt", now).With("ttl", wire.JSON("null"))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tasks.put(id, task{state: state, result: refusal.WithMeta(wire.MetaRelatedTask, wire.Object("taskId", wire.Quote(id)))})
	return refusal.With("task", state)
}

func (s *session) followTask(r *front.Request) {
	shown := r.Params.Get("taskId").Text()
	s.mu.Lock()
	t, known := s.tasks.get(shown)
	s.mu.Unlock()
	sources := s.catalogue(r.Client.Modern).sources
	i := slices.IndexFunc(sources, func(src *source) bool { return src.instance == t.instance })
	switch {
	case known && i >= 0:
		follow := &passing{edit: func(result wire.JSON) wire.JSON { return s.shownTask(r, t, withTaskID(result, shown)) }}
		follow.pass(s, r, sources[i], renamed(r.Params, "taskId", t.id))
	case t.state != nil && r.Method == "tasks/get":
		r.Reply(t.state)
	case t.state != nil && r.Method == "tasks/result":
		r.Reply(t.result)
	default:
		r.Fail(wire.Errorf(wire.CodeInvalidParams, "There is no running task %s", wire.Visible(shown)))
	}
}

// shownTask holds a task's result and questions to the rules for a call's. Nobody
// can be asked during a poll, so a task may sample only if that needs no approval.
func (s *session) shownTask(r *front.Request, t task, result wire.JSON) wire.JSON {
	if r.Method == "tasks/result" {
		return redact.Bound(result, t.maxResult)
	}
	if inner := result.Get("result"); len(inner) > t.maxResult {
		result = result.With("result", redact.Bound(inner, t.maxResult))
	}
	screened, err := s.screen(t.instance, result, func(wire.JSON) error {
		if _, verdict := s.samplingVerdict(r.Client.Modern, t.instance); !verdict.Runs() {
			return &refusal{status: gate.Denied, reason: "A task of an untrusted server may not sample."}
		}
		return nil
	})
	if err != nil {
		return wire.Object("resultType", wire.Quote("complete")).With("taskId", result.Get("taskId")).
			With("status", wire.Quote("failed")).With("error", wire.AsError(err).Raw)
	}
	return screened
}

// listTasks asks after each of the session's tasks, since a server's own list
// would have other clients' too.
func (s *session) listTasks(r *front.Request) {
	known := map[string]task{}
	s.mu.Lock()
	for shown, t := range s.tasks.all {
		known[shown] = t
	}
	s.mu.Unlock()
	ctx, cancel := context.WithTimeout(r.Context(), listWait)
	defer cancel()
	var listed []wire.JSON
	for _, shown := range slices.Sorted(maps.Keys(known)) {
		t := known[shown]
		if t.state != nil {
			listed = append(listed, t.state)
		} else if server := t.instance.server.Load(); server != nil {
			if state, err := server.Do(ctx, "tasks/get", wire.Object("taskId", wire.Quote(t.id))); err == nil {
				listed = append(listed, withTaskID(s.proxy.masker.JSON(state), shown))
			}
		}
	}
	r.Reply(wire.Object("tasks", wire.Array(listed...)))
}
