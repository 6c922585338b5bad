package pages

import (
	"bytes"
	"context"
	"net/http"
	"time"

	"github.com/mcpgate/mcpgate/internal/background"
)

const (
	// replyLifetime is how long a request can be sent again for its reply.
	replyLifetime = time.Hour
	// replyWait is how long a repeat waits for the first request to end.
	replyWait, replyInterval = 15 * time.Second, 100 * time.Millisecond
)

// once handles a request with an Idempotency-Key only the first time that its session sends it, to whichever process.
// A repeat gets the first one's reply.
func (s *site) once(w http.ResponseWriter, r *http.Request, session string, handle http.HandlerFunc) {
	key := r.Header.Get("Idempotency-Key")
	if key == "" || r.Method != http.MethodPost {
		handle(w, r)
		return
	}
	key = session + " " + r.URL.Path + " " + key
	first, err := s.Store.BeginRequest(r.Context(), key, time.Now().Add(replyLifetime))
	switch {
	case err != nil:
		s.fail(w, r, err)
	case first:
		// A page that has gone may be back for the reply, and the answer may end the process that serves us.
		ctx, kept := context.WithoutCancel(r.Context()), keptReply{ResponseWriter: w}
		handle(&kept, r.WithContext(ctx))
		if err := s.Store.FinishRequest(ctx, key, kept.status, kept.body.Bytes()); err != nil {
			s.Log.Debug("a console reply was not kept", "error", err)
		}
	default:
		s.repeatReply(w, r, key)
	}
}

func (s *site) repeatReply(w http.ResponseWriter, r *http.Request, key string) {
	ctx, cancel := context.WithTimeout(r.Context(), replyWait)
	defer cancel()
	for waiting := true; waiting; waiting = background.Sleep(ctx, replyInterval) {
		if status, body, err := s.Store.Reply(ctx, key); err == nil && status != 0 {
			writeJSON(w, status, body)
			return
		}
	}
	s.fail(w, r, refuse(http.StatusConflict, "this was started, but what came of it is not known yet: look at the Activity page"))
}

// keptReply keeps a copy of what it writes.
type keptReply struct {
	http.ResponseWriter
	status int
	body   bytes.Buffer
}

func (k *keptReply) WriteHeader(status int) {
	k.status = status
	k.ResponseWriter.WriteHeader(status)
}

func (k *keptReply) Write(text []byte) (int, error) {
	k.body.Write(text)
	return k.ResponseWriter.Write(text)
}
