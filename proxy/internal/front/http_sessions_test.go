package front

import (
	"errors"
	"strconv"
	"testing"

	"github.com/mcpgate/mcpgate/gate"
)

type idleHandler struct{ Handler }

func (idleHandler) Close() {}

func TestAPrincipalEvictsOnlyTheirOwnSessions(t *testing.T) {
	h := NewHTTP(Options{Open: func(*Session) Handler { return idleHandler{} }})
	defer h.Close()
	open := func(principal, id string) error {
		s, err := h.acquire(id, gate.Principal{Name: principal}, true)
		if err == nil {
			h.release(s)
		}
		return err
	}
	has := func(principal, id string) bool { return h.sessions[sessionKey{id: id, principal: principal}] != nil }
	fill := func(principal string, count int) {
		for i := range count {
			if err := open(principal, strconv.Itoa(i)); err != nil {
				t.Fatal(err)
			}
		}
	}
	fill("user:quiet", 1)
	if err := open("user:busy", ""); err != nil {
		t.Fatal(err)
	}
	fill("user:busy", 2*maxPerPrincipal)
	if len(h.sessions) != 1+maxPerPrincipal || !has("user:quiet", "0") || !has("user:busy", "") || has("user:busy", "0") {
		t.Errorf("past one principal's limit there are %d sessions, or the wrong ones", len(h.sessions))
	}
	fill("local", maxSessions-len(h.sessions)+1)
	if err := open("user:late", "0"); !errors.Is(err, errFull) || len(h.sessions) != maxSessions || !has("user:quiet", "0") {
		t.Errorf("a full table has %d sessions, and a newcomer got %v", len(h.sessions), err)
	}
}
