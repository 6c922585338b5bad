package proxy_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/proxy"
)

type approverFunc func(context.Context, proxy.Question) (proxy.Answer, error)

func (f approverFunc) Approve(ctx context.Context, q proxy.Question) (proxy.Answer, error) {
	return f(ctx, q)
}

type recorderFunc func(proxy.Record) error

func (f recorderFunc) Record(_ context.Context, r proxy.Record) error { return f(r) }

func TestOwnApproverIsAskedInPlaceOfTheClient(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		answers, questions := make(chan proxy.Answer, 1), make(chan proxy.Question, 1)
		g := newGated(t, gateSetup{options: proxy.Options{Approver: approverFunc(func(_ context.Context, q proxy.Question) (proxy.Answer, error) {
			questions <- q
			return <-answers, nil
		})}})
		u, code := g.user(era), g.enroll()
		for _, c := range []struct {
			tool   string
			answer proxy.Answer
			status string
		}{
			{"create_note", proxy.Answer{}, "declined"},
			{"create_note", proxy.Answer{Choice: "once"}, "ran"},
			{"delete_note", proxy.Answer{Choice: "once"}, "declined"},
			{"delete_note", proxy.Answer{Choice: "once", Confirm: "delete_note"}, "ran"},
			{"send_payment", proxy.Answer{Choice: "once"}, "declined"},
			{"send_payment", proxy.Answer{Choice: "once", Code: code}, "ran"},
			{"send_payment", proxy.Answer{Choice: "once", Code: code}, "declined"},
		} {
			answers <- c.answer
			u.unasked(c.tool, `{"n":1}`, c.status)
			if q := <-questions; q.Tool != c.tool || string(q.Arguments) != `{"n":1}` ||
				q.NeedsConfirm != (c.tool == "delete_note") || q.NeedsCode != (c.tool == "send_payment") {
				t.Errorf("asked %+v", q)
			}
		}
		g.ran(3)
	})
}

func TestApproverThatFailsApprovesNothing(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{options: proxy.Options{Approver: approverFunc(func(context.Context, proxy.Question) (proxy.Answer, error) {
		return proxy.Answer{Choice: "once"}, errors.New("the chat is down")
	})}})
	g.user(mcptest.Legacy).unasked("create_note", `{}`, "declined")
	g.ran(0)
}

func TestOwnRecorderHearsBeforeAndAfterBesideTheStore(t *testing.T) {
	t.Parallel()
	records := make(chan proxy.Record, 10)
	g := newGated(t, gateSetup{options: proxy.Options{Recorder: recorderFunc(func(r proxy.Record) error {
		records <- r
		return nil
	})}})
	u := g.user(mcptest.Legacy)
	u.asked("create_note", `{}`, sayOnce, "ran")
	u.unasked("get_note", `{}`, "ran")
	g.recorded("ok", "ok")
	before, after, read := <-records, <-records, <-records
	if before.Outcome != "" || after.Outcome != "ok" || before.ID != after.ID || before.Approver == "" ||
		read.Tool != "get_note" || read.ID == after.ID || len(records) > 0 {
		t.Errorf("recorded\n%+v\n%+v\n%+v", before, after, read)
	}
}

func TestRecorderThatFailsStopsAllButReads(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{
		gate:    "auto_approve: medium, budgets: [{calls: 1}]",
		options: proxy.Options{Recorder: recorderFunc(func(proxy.Record) error { return errors.New("the log is down") })},
	})
	u := g.user(mcptest.Legacy)
	g.mentions(u.unasked("create_note", `{}`, "denied").Text(), "the log is down")
	g.ran(0)
	u.unasked("get_note", `{}`, "ran")
	g.recorded("denied", "ok")
}

func TestConfigInCodeIsValidated(t *testing.T) {
	t.Parallel()
	_, err := proxy.New(t.Context(), &config.Config{StateDir: t.TempDir(), Servers: []config.Server{{Name: "fs"}}}, proxy.Options{})
	mustHold(t, fmt.Sprint(err), "mcpServers.fs: the server has nothing to run")
	_, err = proxy.New(t.Context(), nil, proxy.Options{})
	mustHold(t, fmt.Sprint(err), "the config is nil")
}

func TestAnEmptyListInARuleIsRefusedAsInAFile(t *testing.T) {
	t.Parallel()
	lists := 0
	for field := range reflect.TypeFor[gate.Rule]().Fields() {
		if field.Type.Kind() != reflect.Slice {
			continue
		}
		rule := gate.Rule{Tool: []string{"*"}, Decision: gate.ApprovalRequired}
		reflect.ValueOf(&rule).Elem().FieldByIndex(field.Index).Set(reflect.MakeSlice(field.Type, 0, 0))
		_, err := (&config.Config{StateDir: t.TempDir(), Gate: gate.Policy{Rules: []gate.Rule{rule}}}).Resolve()
		mustHold(t, fmt.Sprint(field.Name, err), "a list is empty")
		lists++
	}
	if lists == 0 {
		t.Error("a rule has no lists")
	}
}

func TestARecordWithoutALevelEncodes(t *testing.T) {
	t.Parallel()
	for _, value := range []any{proxy.Record{Tool: "unknown"}, proxy.Question{Server: "changed"}} {
		if _, err := json.Marshal(value); err != nil {
			t.Error(err)
		}
	}
}
