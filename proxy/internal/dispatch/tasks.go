package dispatch

import (
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/syncmap"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
)

// tasks holds one session's, by the client's name for them. Only the session that made
// a call can follow its task. It is safe for concurrent use.
type tasks struct {
	session string
	adding  sync.Mutex
	known   syncmap.Recent[task]
	// clients holds the tasks that the client runs, and for whom.
	clients syncmap.Recent[*servers.Instance]
}

// task is a call that goes on after its reply.
type task struct {
	instance     *servers.Instance
	id           string // the server's own
	maxResult    int
	outputSchema wire.JSON
	reveals      bool
	// end ends the call that began the task. Only its first use counts.
	end func(outcome string, said wire.JSON)
	// state and result are set instead for a call that we refused.
	state, result wire.JSON
}

// observe ends the task's call if state says that the task is over.
func (t task) observe(state wire.JSON) {
	switch status := state.Get("status").Text(); {
	case state.Get("result").Get("isError").IsTrue():
		t.end(store.OutcomeToolError, state.Get("result"))
	case status == "failed":
		t.end(store.OutcomeToolError, state)
	case status == "completed":
		t.end(store.OutcomeOK, nil)
	case status == "cancelled":
		t.end(store.OutcomeCancelled, nil)
	}
}

// add returns the client's name for t: the server's id, unless another server has given the same.
func (ts *tasks) add(t task) (shown string) {
	t.instance.TaskOwners.Put(t.id, ts.session)
	ts.adding.Lock()
	defer ts.adding.Unlock()
	shown = t.id
	if other := ts.known.Get(t.id); other.state != nil || other.instance != nil && other.instance != t.instance {
		shown = t.instance.Name + ":" + t.id
	}
	ts.known.Put(shown, t)
	return shown
}

// addFailed makes a result of our own a failed task too.
func (ts *tasks) addFailed(result wire.JSON) wire.JSON {
	id, now := rand.Text(), wire.Quote(time.Now().UTC().Format(time.RFC3339))
	message := slices.Collect(result.Get("content").Elements())[0].Get("text")
	state := wire.Object("taskId", wire.Quote(id)).With("status", wire.Quote("failed")).With("statusMessage", message).
		With("createdAt", now).With("lastUpdatedAt", now).With("ttl", wire.JSON("null"))
	ts.known.Put(id, task{state: state, result: result.WithMeta(wire.MetaRelatedTask, wire.Object("taskId", wire.Quote(id)))})
	// Every task must begin as working.
	return result.With("task", state.With("status", wire.Quote("working")).With("pollInterval", wire.Number(1)))
}

// get returns the task of this name, or the zero task if there is none or its id is another session's now.
func (ts *tasks) get(shown string) task {
	t := ts.known.Get(shown)
	if t.instance != nil && t.instance.TaskOwners.Get(t.id) != ts.session {
		return task{}
	}
	return t
}

// name is the client's name for a server's task, or "" if it is not this session's.
func (ts *tasks) name(in *servers.Instance, id string) string {
	for _, shown := range []string{id, in.Name + ":" + id} {
		if t := ts.get(shown); t.instance == in && t.id == id {
			return shown
		}
	}
	return ""
}

// updated takes a task's new state, and returns it for the client, or nil if it is not this session's.
func (ts *tasks) updated(in *servers.Instance, state wire.JSON) wire.JSON {
	shown := ts.name(in, state.Get("taskId").Text())
	t := ts.get(shown)
	if shown == "" || t.instance == nil {
		return nil
	}
	t.observe(state)
	return withTaskID(state, shown)
}

// noteClients looks at a client's answers for tasks that it now runs for a server.
func (ts *tasks) noteClients(in *servers.Instance, responses wire.JSON) {
	for _, response := range responses.Members() {
		if id := response.Get("task").Get("taskId").Text(); id != "" {
			ts.clients.Put(id, in)
		}
	}
}

func relatedTask(message wire.JSON) wire.JSON { return message.Get("_meta").Get(wire.MetaRelatedTask) }

// withTaskID renames the task that a message is about.
func withTaskID(message wire.JSON, id string) wire.JSON {
	if related := relatedTask(message); related != nil && !related.Get("taskId").Is(id) {
		message = message.WithMeta(wire.MetaRelatedTask, related.With("taskId", wire.Quote(id)))
	}
	if message.Get("taskId") != nil {
		message = message.WithText("taskId", id)
	}
	return message
}
