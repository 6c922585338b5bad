package proxy

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"time"
	"weak"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/redact"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

const tasksExtension = "io.modelcontextprotocol/tasks"

// task is a call that goes on after its reply. Only the session that made the
// call can follow it.
type task struct {
	instance     *instance
	id           string // the server's own
	maxResult    int
	outputSchema wire.JSON
	reveals      bool
	// end ends the call that began the task. Only its first use counts.
	end func(outcome string)
	// state and result are set instead for a call that we refused.
	state, result wire.JSON
}

// adoptTask notes the task that a result announces. It keeps the server's id,
// unless another server has given this session the same.
func (c *call) adoptTask(result wire.JSON) wire.JSON {
	s, in, state := c.session, c.instance, result
	if result.Get("task") != nil {
		state = result.Get("task")
	}
	id := state.Get("taskId").Text()
	shown, t := id, task{instance: in, id: id, maxResult: c.maxResult, outputSchema: c.outputSchema, reveals: c.reveals, end: c.outlive()}
	t.observe(state)
	in.ownTask(id, s)
	s.mu.Lock()
	if other, taken := s.tasks.get(id); taken && other.instance != in {
		shown = in.pool.server.Name + ":" + id
	}
	s.tasks.put(shown, t)
	s.mu.Unlock()
	if shown == id {
		return result
	} else if result.Get("task") != nil {
		return result.With("task", withTaskID(state, shown))
	}
	return withTaskID(result, shown)
}

// ownTask gives a task id to a session, or with nil to none.
func (in *instance) ownTask(id string, s *session) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.taskOwners.put(id, weak.Make(s))
}

// outlive keeps the call's budgets and record open for its task: until the task
// is seen to end, or at most until the tool's time-out or the session's end.
func (c *call) outlive() (end func(outcome string)) {
	ctx, cancel := context.WithTimeout(c.session.ctx, c.tool.settings.Timeout)
	var once sync.Once
	end = func(outcome string) {
		once.Do(func() { c.end(outcome) })
		cancel()
	}
	c.session.proxy.spawn(func() {
		<-ctx.Done()
		end(store.OutcomeTask)
	})
	return end
}

// observe ends the task's call if state says that the task is over.
func (t task) observe(state wire.JSON) {
	switch status := state.Get("status").Text(); {
	case status == "failed" || state.Get("result").Get("isError").IsTrue():
		t.end(store.OutcomeToolError)
	case status == "completed":
		t.end(store.OutcomeOK)
	case status == "cancelled":
		t.end(store.OutcomeCancelled)
	}
}

// task returns the session's task of this name, unless its id is another session's now.
func (s *session) task(shown string) (task, bool) {
	s.mu.Lock()
	t, known := s.tasks.get(shown)
	s.mu.Unlock()
	if t.instance == nil {
		return t, known
	}
	t.instance.mu.Lock()
	defer t.instance.mu.Unlock()
	owner, _ := t.instance.taskOwners.get(t.id)
	return t, owner.Value() == s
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
	for _, shown := range []string{id, in.pool.server.Name + ":" + id} {
		if t, ok := s.task(shown); ok && t.instance == in && t.id == id {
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
		if t, ok := s.task(shown); ok {
			t.observe(params)
		}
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
		With("statusMessage", wire.Quote(firstText(refusal))).
		With("createdAt", now).With("lastUpdatedAt", now).With("ttl", wire.JSON("null"))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tasks.put(id, task{state: state, result: refusal.WithMeta(wire.MetaRelatedTask, wire.Object("taskId", wire.Quote(id)))})
	// Every task must begin as working.
	return refusal.With("task", state.With("status", wire.Quote("working")).With("pollInterval", wire.Number(1)))
}

func firstText(result wire.JSON) string {
	for block := range result.Get("content").Elements() {
		return block.Get("text").Text()
	}
	return ""
}

// checkTasksDeclared refuses a modern request that does not declare the extension.
func checkTasksDeclared(r *front.Request) bool {
	if r.Client.Modern && !r.Client.HasExtension(tasksExtension) {
		r.Fail(wire.Errorf(wire.CodeMissingCapability, "this request needs the extension %s", tasksExtension).
			WithData(wire.Object("requiredCapabilities", wire.Object("extensions", wire.Object(tasksExtension, wire.Empty)))))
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
	t, known := s.task(shown)
	sources := s.catalogue(r.Client.Modern).sources
	i := slices.IndexFunc(sources, func(src *source) bool { return src.instance == t.instance })
	switch {
	case known && i >= 0:
		if err := t.instance.noteCarriedRoots(r); err != nil {
			r.Fail(wire.AsError(err))
			return
		}
		follow := &passing{edit: func(result wire.JSON) wire.JSON { return s.shownTask(r, t, withTaskID(result, shown)) }}
		follow.outputSchema, follow.reveals = t.outputSchema, t.reveals
		follow.ended = func(reply *wire.Message, err error) {
			if err == nil && reply.Error != nil && r.Method == "tasks/result" {
				t.end(store.OutcomeError)
			}
		}
		follow.pass(s, r, sources[i], renamed(r.Params, "taskId", t.id))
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
func (s *session) shownTask(r *front.Request, t task, result wire.JSON) wire.JSON {
	if r.Method == "tasks/result" {
		if result.Get("isError").IsTrue() {
			t.end(store.OutcomeToolError)
		}
		t.end(store.OutcomeOK)
		return redact.Bound(result, t.maxResult)
	}
	t.observe(result)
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
	if !checkCursor(r) {
		return
	}
	s.mu.Lock()
	known := maps.Collect(s.tasks.all)
	s.mu.Unlock()
	ctx, cancel := context.WithTimeout(r.Detach(), listWait)
	defer cancel()
	var listed []wire.JSON
	for _, shown := range slices.Sorted(maps.Keys(known)) {
		t, owned := s.task(shown)
		if t.state != nil {
			listed = append(listed, t.state)
		} else if !owned {
			continue
		} else if server := t.instance.server.Load(); server != nil {
			if state, err := server.Do(ctx, "tasks/get", wire.Object("taskId", wire.Quote(t.id))); err == nil {
				t.observe(state)
				listed = append(listed, withTaskID(s.proxy.masker.Result(state), shown))
			}
		}
	}
	r.Reply(wire.Object("tasks", wire.Array(listed...)))
}
