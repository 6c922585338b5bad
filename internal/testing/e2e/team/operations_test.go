package team_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/store/storetest"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
)

func TestMetricsCountCallsAndNameNobody(t *testing.T) {
	tm := newTeam(t, storetest.Database{})
	r := tm.replica("", "metrics_token: dummy-metrics")
	c := connect(r, mcptest.Modern, tm.token("somebody"))
	for _, tool := range []string{"notes__read", "notes__read", "notes__write", "madeup"} {
		c.CallTool(tool, "{}")
	}
	var got string
	mcptest.Eventually(t, "the store answers in time", func() bool {
		got = fetch(t, r, "/metrics", bearer("dummy-metrics"), "").body
		return strings.Contains(got, "mcpgate_store_up 1\n")
	})
	for _, want := range []string{
		`mcpgate_calls_total{decision="allow",level="low",outcome="ok",server="notes"} 2`,
		`mcpgate_calls_total{decision="ask_user",level="medium",outcome="pending",server="notes"} 1`,
		`mcpgate_calls_total{decision="deny",level="",outcome="invalid",server=""} 1`,
		`mcpgate_server_up{server="notes"} 1`, "mcpgate_sessions 1",
	} {
		if !strings.Contains(got, want+"\n") || strings.Contains(got, "somebody") || strings.Contains(got, "madeup") {
			t.Fatalf("want %s, and no names, in\n%s", want, got)
		}
	}
}

func TestWhoReadsWhat(t *testing.T) {
	tm := newTeam(t, storetest.Database{})
	team, unset := tm.replica("", "metrics_token: dummy-metrics"), tm.replica("", "")
	alone, guarded := mcptest.Start(t, "mcpServers: {}"), mcptest.Start(t, "token: dummy-token")
	for i, test := range []struct {
		rig         *mcptest.Rig
		path, token string
		want        int
	}{
		{team, "/healthz", "", 200}, {team, "/readyz", "", 200}, {team, "/metrics", "", 401}, {team, "/metrics", tm.token("u1"), 401},
		{team, "/mcp", "dummy-metrics", 401}, {unset, "/metrics", "", 401}, {unset, "/metrics", tm.token("u1"), 401},
		{alone, "/metrics", "", 200}, {alone, "/console/", "", 404}, {alone, "/.well-known/oauth-protected-resource", "", 404},
		{guarded, "/metrics", "", 401}, {guarded, "/metrics", "dummy-token", 200},
	} {
		var got reply
		mcptest.Eventually(t, "the store answers in time", func() bool {
			got = fetch(t, test.rig, test.path, bearer(test.token), "")
			return got.status != http.StatusServiceUnavailable
		})
		if got.status != test.want {
			t.Errorf("case %d, %s: got %d, want %d", i, test.path, got.status, test.want)
		}
	}
}

func TestTracesContinueFromClientToServer(t *testing.T) {
	var exported mcptest.Buffer
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(&exported, r.Body) }))
	defer collector.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", collector.URL)
	tm := newTeam(t, storetest.Database{})
	r, header := tm.replica("", ""), bearer(tm.token("u1"))
	const inHeader, inMeta, parent = "11111111111111111111111111111111", "22222222222222222222222222222222", "3333333333333333"
	header.Set("Traceparent", "00-"+inHeader+"-"+parent+"-01")
	c := r.Connect(mcptest.HTTP, mcptest.ClientOptions{Header: header})
	c.CallTool("notes__read", `{"text":"private"}`)
	c.Call("tools/call", `{"name":"notes__read","_meta":{"traceparent":"00-`+inMeta+"-"+parent+`-01"}}`)
	r.Close()
	for i, trace := range []string{inHeader, inMeta} {
		passed := strings.Split(tm.notes.Await("tools/call", i+1).Params.Get("_meta").Get("traceparent").Text(), "-")
		want := fmt.Sprintf(`"traceId":%q,"spanId":%q,"parentSpanId":%q`, trace, strings.ToUpper(passed[2]), parent)
		if got := exported.String(); passed[1] != trace || !strings.Contains(got, want) || strings.Contains(got, "private") ||
			strings.Count(got, `"name":"tools/call notes__read"`) != 2 {
			t.Errorf("the server got %v, and the collector %s", passed, got)
		}
	}
}

func TestDrain(t *testing.T) {
	for _, era := range eras {
		t.Run(string(era), func(t *testing.T) {
			tm, finish := newTeam(t, storetest.Database{}), make(chan struct{})
			tm.notes.Tool(mcptest.ReadOnly("slow"), func(c *mcptest.Call) {
				<-finish
				c.ReplyText(string(c.AskWithID(`"q"`, "roots/list", "{}").Result))
			})
			r, approvals := tm.replica("", leadsApprove+"\ndrain: 1h\n"+patient), tm.approvals()
			c, lead := choosing(r, era, tm.token("u1"), "once"), person("u2", "leads")
			running := make(chan mcptest.Message, 1)
			go func() { running <- c.CallTool("notes__slow", "{}") }()
			if era == mcptest.Modern {
				c.Start("subscriptions/listen", `{"notifications":{"toolsListChanged":true}}`)
				c.Await("notifications/subscriptions/acknowledged", 1)
			}
			waiting := c.Start("tools/call", mcptest.ToolParams("notes__write", "{}"))
			mcptest.Eventually(t, "both calls", func() bool {
				open, _ := approvals.Questions(t.Context(), lead)
				return len(open) == 1 && tm.ran() == 1
			})

			drained := make(chan struct{})
			go func() {
				defer close(drained)
				r.Proxy.Drain(t.Context())
			}()
			wantStatus(t, "the waiting call", waiting.Wait(), "pending")
			mcptest.Eventually(t, "new calls are refused", func() bool { return status(c.CallTool("notes__read", "{}")) == "503" })
			if ready, alive := fetch(t, r, "/readyz", nil, ""), fetch(t, r, "/healthz", nil, ""); ready.status != 503 || alive.status != 200 {
				t.Errorf("/readyz is %d, and /healthz %d", ready.status, alive.status)
			}
			close(finish)
			if got := mcptest.Receive(t, running); !strings.Contains(got.Text(), "accept") {
				t.Errorf("the running call, which needs its client's answer, got %s", got.Line)
			}
			mcptest.Receive(t, drained)
			r.Close()

			if err := approvals.Answer(t.Context(), onlyQuestion(t, approvals, lead).ID, once(lead)); err != nil {
				t.Fatal(err)
			}
			wantStatus(t, "on another replica", connect(tm.replica("", leadsApprove), era, tm.token("u1")).CallTool("notes__write", "{}"), "ran")
		})
	}
}

func TestDrainIsBounded(t *testing.T) {
	tm := newTeam(t, storetest.Database{})
	tm.notes.Tool(mcptest.ReadOnly("slow"), mcptest.Hang)
	r := tm.replica("", "drain: 10ms")
	connect(r, mcptest.Legacy, tm.token("u1")).Start("tools/call", mcptest.ToolParams("notes__slow", "{}"))
	tm.notes.Await("tools/call", 1)
	r.Proxy.Drain(t.Context())
	tm.notes.Await("notifications/cancelled", 1)
}
