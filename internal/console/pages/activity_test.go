package pages

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/store"
)

func TestAnApproverSeesTheCallsThatTheyAnsweredAndNoOthers(t *testing.T) {
	s := newReplicas(t)
	for _, r := range []store.Record{
		{Principal: "user:ann", Approver: "user:bob (console, once)", Outcome: "tool_error", Error: "her balance"},
		{Principal: "user:ann", Approver: "user:bob (console, no)", Outcome: "declined"},
		{Principal: "user:bob", Approver: "user:bob (console, once)", Outcome: "ok"},
		{Principal: "user:ann", Approver: "user:bob (x) (console, once)", Outcome: "ok"},
		{Principal: "user:ann", Approver: "user:bobby (console, once)", Outcome: "ok"},
		{Principal: "user:ann", Outcome: "pending", Reason: "user:bob (console, once)"},
	} {
		r.Session, r.Decision, r.Arguments = "SESSION", "approval_required", []byte(`{"to":"payee"}`)
		s.Store.Append(r)
	}
	if err := s.Store.Flush(t.Context()); err != nil {
		t.Fatal(err)
	}
	bob, want := s.signIn(approval.Person{Name: "user:bob"}), []int64{3, 2, 1}
	for _, query := range []string{"", "search=payee", "session=sess", "handling=asked&hours=1"} {
		var page activityPage
		if err := json.Unmarshal(s.send(bob, "api/activity?"+query, "").Body.Bytes(), &page); err != nil {
			t.Fatal(err)
		}
		var listed []int64
		for _, row := range page.Rows {
			listed = append(listed, row.ID)
		}
		var counted int64
		for _, bar := range page.Chart.Bars {
			counted += bar.Calls[store.Asked]
		}
		if !slices.Equal(listed, want) || counted != 3 {
			t.Errorf("%q lists %v and counts %d", query, listed, counted)
		}
	}
	for id := range int64(8) {
		if got := s.send(bob, fmt.Sprint("api/activity/", id), "").Code; (got == http.StatusOK) != slices.Contains(want, id) {
			t.Errorf("record %d: got %d", id, got)
		}
	}
	ann := s.signIn(approval.Person{Name: "user:ann"})
	for path, sign := range map[string]string{"api/activity/1": "her balance", "api/activity?search=balance": "tool_error"} {
		if !strings.Contains(s.send(ann, path, "").Body.String(), `"`+sign+`"`) || strings.Contains(s.send(bob, path, "").Body.String(), `"`+sign+`"`) {
			t.Errorf("%s: the error's text is not the caller's alone", path)
		}
	}
}
