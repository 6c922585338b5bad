package team_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const leadsApprove = "gate: {rules: [{tool: notes__write, decision: approval_required, approvers: [leads], self_approval: false}]}"

func once(by approval.Person) approval.Answer {
	return approval.Answer{Choice: approval.Once, By: by, Via: "console"}
}

func TestAQuestionAndItsAnswerAreTheCallers(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		tm := newTeam(t, db)
		r, approvals := tm.replica("", ""), tm.approvals()
		one, other := connect(r, mcptest.Modern, tm.token("u1")), connect(r, mcptest.Modern, tm.token("u2"))
		wantStatus(t, "the first call", one.CallTool("notes__write", "{}"), "pending")
		q := onlyQuestion(t, approvals, person("u1"))
		if open, _ := approvals.Questions(t.Context(), person("u2")); len(open) > 0 || !errors.Is(approvals.Answer(t.Context(), q.ID, once(person("u2"))), approval.ErrNotFound) {
			t.Fatal("another principal sees or answers the question")
		}
		if err := approvals.Answer(t.Context(), q.ID, approval.Answer{Choice: approval.Always, By: person("u1")}); err != nil {
			t.Fatal(err)
		}
		wantStatus(t, "the same call by another", other.CallTool("notes__write", "{}"), "pending")
		wantStatus(t, "the caller's", one.CallTool("notes__write", "{}"), "ran")
		grants, _ := approvals.Grants(t.Context(), person("u1"))
		if others, _ := approvals.Grants(t.Context(), person("u2")); len(grants) != 1 || len(others) != 0 || approvals.Revoke(t.Context(), person("u2"), grants[0].ID) == nil {
			t.Errorf("the caller has the grants %v, and another %v", grants, others)
		}
	})
}

func TestOnlyAnotherApproverApproves(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		tm := newTeam(t, db)
		r, approvals := tm.replica("", leadsApprove), tm.approvals()
		for _, era := range eras {
			c := choosing(r, era, tm.token("u1", "leads"), "once")
			wantStatus(t, "with a client that would say yes", c.CallTool("notes__write", "{}"), "pending")
			q := onlyQuestion(t, approvals, person("u2", "leads"))
			for _, test := range []struct {
				by   approval.Person
				want error
			}{
				{person("u1", "leads"), approval.ErrSelfApproval}, {person("leads"), approval.ErrNotFound},
				{approval.Owner(), approval.ErrNotApprover}, {person("u2", "leads"), nil},
			} {
				if err := approvals.Answer(t.Context(), q.ID, once(test.by)); !errors.Is(err, test.want) {
					t.Fatalf("%s: got %v, want %v", test.by.Name, err, test.want)
				}
			}
			wantStatus(t, "once approved", c.CallTool("notes__write", "{}"), "ran")
		}
	})
}

func TestATaskIsTheCallers(t *testing.T) {
	tm := newTeam(t, storetest.Database{})
	const state = `{"taskId":"t1","status":"working","createdAt":"2026-01-01T00:00:00Z","lastUpdatedAt":"2026-01-01T00:00:00Z","ttl":null}`
	tm.notes.Capabilities = `{"tools":{},"tasks":{"list":{},"cancel":{},"requests":{"tools":{"call":{}}}}}`
	tm.notes.Tool(mcptest.ReadOnly("long"), mcptest.Result(`{"task":`+state+`}`))
	methods := []string{"tasks/get", "tasks/result", "tasks/cancel"}
	for _, method := range methods {
		tm.notes.Handle(method, mcptest.Result(state))
	}
	r := tm.replica("", "")
	one, other := connect(r, mcptest.Legacy, tm.token("u1")), connect(r, mcptest.Legacy, tm.token("u2"))
	one.Call("tools/call", `{"name":"notes__long","task":{}}`)
	for _, method := range methods {
		if others, own := other.Call(method, `{"taskId":"t1"}`), one.Call(method, `{"taskId":"t1"}`); others.Error == nil || own.Error != nil {
			t.Errorf("%s: another got %s, and the caller %s", method, others.Line, own.Line)
		}
	}
	if listed := other.Call("tasks/list", "{}"); strings.Contains(listed.Line, "t1") {
		t.Errorf("another lists %s", listed.Line)
	}
}

func TestAWaitingCallIsAnnouncedOnceAndOpensNoLocalConsole(t *testing.T) {
	posts := make(chan wire.JSON, 10)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- body
		_, _ = io.WriteString(w, `{"choice":"once"}`)
	}))
	defer receiver.Close()
	tm := newTeam(t, storetest.Database{})
	keys := fmt.Sprintf("%s\nwebhook: {url: %q, secret: dummy-secret}", leadsApprove, receiver.URL)
	replicas := []*mcptest.Rig{tm.replica("", keys), tm.replica("", keys)}
	call := func(r *mcptest.Rig) {
		wantStatus(t, "the call", connect(r, mcptest.Modern, tm.token("u1")).CallTool("notes__write", `{"text":"private"}`), "pending")
	}
	call(replicas[0])
	post := mcptest.Receive(t, posts)
	if !strings.Contains(post.Get("text").Text(), "<"+publicURL+"/console/|") || strings.Contains(string(post), "private") {
		t.Errorf("the post is %s", post)
	}
	for _, r := range replicas {
		call(r)
		r.Close()
	}
	if len(posts) > 0 {
		t.Errorf("%d more posts", len(posts))
	}
	if _, err := os.Stat(filepath.Join(tm.first.StateDir, "console.lock")); err == nil {
		t.Error("a console with the owner's rights was started")
	}
}
