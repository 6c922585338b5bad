package dispatch

import (
	"context"
	"sync"

	"github.com/mcpgate/mcpgate/internal/redact"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
	"github.com/mcpgate/mcpgate/proxy/internal/views"
)

// adoptTask notes the task that a call's result announces. The call's budgets and record stay
// open until the task is seen to end, or at most until the tool's time-out or the session's end.
func (c *call) adoptTask(result wire.JSON) wire.JSON {
	state := result
	if result.Get("task") != nil {
		state = result.Get("task")
	}
	ctx, cancel := context.WithTimeout(c.session.admission.Context(), c.tool.Settings.Timeout)
	var once sync.Once
	t := task{instance: c.instance, id: state.Get("taskId").Text(), maxResult: c.maxResult, outputSchema: c.outputSchema, reveals: c.masking.Reveals}
	t.end = func(outcome string, said wire.JSON) {
		once.Do(func() { c.admission.Fail(outcome, said) })
		cancel()
	}
	c.Tasks.Go(func() {
		<-ctx.Done()
		t.end(store.OutcomeTask, nil)
	})
	t.observe(state)
	switch shown := c.tasks.add(t); {
	case shown == t.id:
		return result
	case result.Get("task") != nil:
		return result.With("task", withTaskID(state, shown))
	default:
		return withTaskID(result, shown)
	}
}

// checkTasksDeclared refuses a modern request that does not declare the extension.
func checkTasksDeclared(r *front.Request) bool {
	if r.Client.Modern && !r.Client.HasExtension(views.TasksExtension) {
		r.Fail(wire.Errorf(wire.CodeMissingCapability, "this request needs the extension %s", views.TasksExtension).
			WithData(wire.Object("requiredCapabilities", wire.Object("extensions", wire.Object(views.TasksExtension, wire.Empty)))))
		return false
	}
	return true
}

func unknownTask(id string) *wire.Error {
	return wire.Errorf(wire.CodeInvalidParams, "There is no running task %s", wire.Visible(id))
}

func (s *session) followTask(r *front.Request) {
	if !checkTasksDeclared(r) {
		return
	}
	shown := r.Params.Get("taskId").Text()
	t := s.tasks.get(shown)
	switch src := s.viewer(r).Now().Source(func(src *views.Source) bool { return src.Instance == t.instance }); {
	case src != nil:
		if err := t.instance.NoteRoots(nil, r.Params.Get("inputResponses")); err != nil {
			r.Fail(wire.AsError(err))
			return
		}
		follow := &forwarding{edit: func(result wire.JSON) wire.JSON { return s.shownTask(r, src, t, withTaskID(result, shown)) }}
		follow.outputSchema, follow.masking.Reveals = t.outputSchema, t.reveals
		follow.ended = func(reply *wire.Message, err error) {
			if err == nil && reply.Error != nil && r.Method == "tasks/result" {
				t.end(store.OutcomeError, reply.Error)
			}
		}
		follow.start(s, r, src, r.Params.WithText("taskId", t.id))
	case t.state != nil && r.Method == "tasks/get":
		r.Reply(t.state)
	case t.state != nil && r.Method == "tasks/result":
		r.Reply(t.result)
	default:
		r.Fail(unknownTask(shown))
	}
}

// shownTask holds a task's result and questions to the rules for a call's. Nobody
// can be asked during a poll, so a task may sample only if that needs no approval.
func (s *session) shownTask(r *front.Request, src *views.Source, t task, result wire.JSON) wire.JSON {
	if r.Method == "tasks/result" {
		if result.Get("isError").IsTrue() {
			t.end(store.OutcomeToolError, result)
		}
		t.end(store.OutcomeOK, nil)
		return redact.Bound(result, t.maxResult)
	}
	t.observe(result)
	if inner := result.Get("result"); len(inner) > t.maxResult {
		result = result.With("result", redact.Bound(inner, t.maxResult))
	}
	screened, err := s.screen(t.instance, result, func(wire.JSON) error { return s.admission.AdmitSamplingUnasked(src.Source) })
	if err != nil {
		return failedTask(result, err)
	}
	return screened
}

// failedTask keeps of a modern task's state only what every state must have.
func failedTask(state wire.JSON, err error) wire.JSON {
	failed := wire.Object("resultType", wire.Quote("complete"))
	for _, key := range []string{"taskId", "createdAt", "lastUpdatedAt", "ttlMs"} {
		if value := state.Get(key); value != nil {
			failed = failed.With(key, value)
		}
	}
	return failed.With("status", wire.Quote("failed")).With("error", wire.AsError(err).Raw)
}

// listTasks asks after each of the session's tasks, since a server's own list
// would have other clients' too.
func (s *session) listTasks(r *front.Request) {
	ctx, cancel := context.WithTimeout(r.Detach(), servers.ListWait)
	defer cancel()
	var listed []wire.JSON
	for _, shown := range s.tasks.known.Keys() {
		if t := s.tasks.get(shown); t.state != nil {
			listed = append(listed, t.state)
		} else if t.instance == nil {
			continue
		} else if server := t.instance.Server(); server != nil {
			if state, err := server.Do(ctx, "tasks/get", wire.Object("taskId", wire.Quote(t.id))); err == nil {
				t.observe(state)
				listed = append(listed, withTaskID(s.Masker.Result(state), shown))
			}
		}
	}
	r.Reply(wire.Object("tasks", wire.Array(listed...)))
}
