package team_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// leaky adds a tool that reads private data, and one that fetches outside content unasked.
func leaky(t *testing.T) (tm *team, replica func() *mcptest.Rig) {
	tm = newTeam(t, storetest.Postgres(t))
	tm.notes.Tool(`{"name":"read_file","description":"Read a file from disk.","inputSchema":{"type":"object"}}`, mcptest.Echo).
		Tool(`{"name":"fetch","description":"Fetch a URL.","inputSchema":{"type":"object","properties":{"url":{"type":"string"}}}}`, mcptest.Echo)
	return tm, func() *mcptest.Rig { return tm.replica("", "gate: {auto_approve: high}") }
}

func readDiary(c *mcptest.Client) mcptest.Message {
	return c.CallTool("notes__read_file", `{"path":"/srv/diary.txt"}`)
}

// visit names a host to the mock, which contacts nothing.
func visit(c *mcptest.Client, host string) mcptest.Message {
	return c.CallTool("notes__fetch", `{"url":"https://`+host+`.example/"}`)
}

func TestHistoryHoldsAcrossReplicas(t *testing.T) {
	tm, replica := leaky(t)
	a, b, c, u1 := replica(), replica(), replica(), tm.token("u1")
	sender := connect(c, mcptest.Modern, u1)
	wantStatus(t, "outside content", visit(connect(a, mcptest.Modern, u1), "first"), "ran")
	wantStatus(t, "before any private read", visit(sender, "second"), "ran")
	wantStatus(t, "private data", readDiary(connect(b, mcptest.Modern, u1)), "ran")
	b.Close()
	wantStatus(t, "a new host", visit(sender, "new"), "pending")
	wantStatus(t, "a host contacted elsewhere", visit(sender, "first"), "ran")
	wantStatus(t, "approved", visit(choosing(a, mcptest.Modern, u1, "once"), "other"), "ran")
	wantStatus(t, "a host approved elsewhere", visit(sender, "other"), "ran")
	wantStatus(t, "another principal", visit(connect(c, mcptest.Modern, tm.token("u2")), "new"), "ran")
	wantStatus(t, "a session with an id", visit(connect(c, mcptest.Legacy, u1), "third"), "ran")
}

func TestNoConcurrentReadReturnsBeforeTheHistoryIsSaved(t *testing.T) {
	tm, replica := leaky(t)
	reads, sends := replica(), replica()
	for i := range 8 {
		token := tm.token(fmt.Sprint("u", i))
		reader, sender := connect(reads, mcptest.Modern, token), connect(sends, mcptest.Modern, token)
		wantStatus(t, "outside content", visit(sender, "first"), "ran")
		replies := make(chan mcptest.Message, 4)
		for range cap(replies) {
			go func() { replies <- readDiary(reader) }()
		}
		wantStatus(t, "the quickest read", mcptest.Receive(t, replies), "ran")
		wantStatus(t, "a new host", visit(sender, "new"), "pending")
		for range cap(replies) - 1 {
			mcptest.Receive(t, replies)
		}
	}
}

func TestReadsFlowThroughAnOutageAndAreRemembered(t *testing.T) {
	tm, replica := leaky(t)
	a, b, u1 := replica(), replica(), tm.token("u1")
	sender := connect(b, mcptest.Modern, u1)
	connect(a, mcptest.Legacy, u1).Tools()
	wantStatus(t, "outside content", visit(sender, "first"), "ran")
	resume := tm.db.Interrupt(t)
	wantStatus(t, "a read", readDiary(connect(a, mcptest.Modern, u1)), "ran")
	wantStatus(t, "an outbound call", visit(sender, "first"), "denied")
	resume()
	hosts := 0
	mcptest.Eventually(t, "the other replica to ask", func() bool {
		hosts++
		return status(visit(sender, fmt.Sprint("new", hosts))) == "pending"
	})
}

func TestASessionsGrantsAndRecordsOutliveAReplica(t *testing.T) {
	tm := newTeam(t, storetest.Postgres(t))
	gives, uses, u1 := tm.replica("", ""), tm.replica("", ""), tm.token("u1")
	wantStatus(t, "session", choosing(gives, mcptest.Modern, u1, "session").CallTool("notes__write", "{}"), "ran")
	gives.Close()
	c := connect(uses, mcptest.Modern, u1)
	wantStatus(t, "a read", c.CallTool("notes__read", "{}"), "ran")
	wantStatus(t, "elsewhere", c.CallTool("notes__write", `{"n":1}`), "ran")
	wantStatus(t, "with other groups", connect(uses, mcptest.Modern, tm.token("u1", "g")).CallTool("notes__write", `{"n":2}`), "pending")
	uses.Close()
	records, err := tm.store().Query(t.Context(), store.Filter{})
	calls := map[string]int{}
	for _, e := range records {
		calls[e.Session]++
	}
	if err != nil || len(records) != 4 || len(calls) != 2 {
		t.Errorf("calls by session: %v, %v", calls, err)
	}
}

func TestAReplacedKeyLosesItsSessionGrants(t *testing.T) {
	tm := newTeam(t, storetest.Postgres(t))
	keys := func(key string) string { return "api_keys: {" + keyEntry("ci", key) + "}" }
	r := tm.replica("", keys("dummy-old"))
	wantStatus(t, "session", choosing(r, mcptest.Modern, "dummy-old", "session").CallTool("notes__write", "{}"), "ran")
	if err := r.Proxy.Reload(r.Config(tm.config("", keys("dummy-new")))); err != nil {
		t.Fatal(err)
	}
	wantStatus(t, "the new key", connect(r, mcptest.Modern, "dummy-new").CallTool("notes__write", `{"n":1}`), "pending")
}

func TestASessionBudgetHoldsAcrossReplicas(t *testing.T) {
	tm := newTeam(t, storetest.Postgres(t))
	const budget = "gate: {budgets: [{calls: 5, per: session}]}"
	replicas := []*mcptest.Rig{tm.replica("", budget), tm.replica("", budget), tm.replica("", budget)}
	for _, subject := range []string{"u1", "u2"} {
		if got := race(replicas, tm.token(subject), mcptest.ToolParams("notes__read", "{}")); got["ran"] != 5 || got["over_budget"] != 7 {
			t.Errorf("%s got %v", subject, got)
		}
	}
	wantStatus(t, "a session with an id", connect(replicas[0], mcptest.Legacy, tm.token("u1")).CallTool("notes__read", "{}"), "ran")
}

func TestParallelHoldsAcrossReplicas(t *testing.T) {
	tm, finish := newTeam(t, storetest.Postgres(t)), make(chan struct{})
	tm.notes.Tool(mcptest.ReadOnly("slow"), func(c *mcptest.Call) {
		<-finish
		mcptest.Echo(c)
	})
	const budget = "gate: {budgets: [{parallel: 1}]}"
	replicas, u1 := []*mcptest.Rig{tm.replica("", budget), tm.replica("", budget)}, tm.token("u1")
	clients := []*mcptest.Client{connect(replicas[0], mcptest.Modern, u1), connect(replicas[1], mcptest.Modern, u1)}
	running := clients[0].Start("tools/call", mcptest.ToolParams("notes__slow", "{}"))
	tm.notes.Await("tools/call", 1)
	if got := race(replicas, u1, mcptest.ToolParams("notes__read", "{}")); got["over_budget"] != 8 {
		t.Errorf("beside the running call: %v", got)
	}
	close(finish)
	wantStatus(t, "the running call", running.Wait(), "ran")
	for i := range 10 {
		// A call waits only so long for the other replica to free the slot. These tries end well before its lease would.
		reply := clients[i%2].CallTool("notes__read", "{}")
		for try := 0; try < 20 && status(reply) == "over_budget"; try++ {
			reply = clients[i%2].CallTool("notes__read", "{}")
		}
		wantStatus(t, "one after another", reply, "ran")
	}
}

func TestADeclineByTheClientNamesNoCommand(t *testing.T) {
	tm := newTeam(t, storetest.Database{})
	for _, via := range []string{"elicitation, console", "elicitation"} {
		r := tm.replica("", "approval: {wait: 1h, via: ["+via+"]}")
		for _, era := range eras {
			c := r.Connect(mcptest.HTTP, mcptest.ClientOptions{
				Era: era, Header: bearer(tm.token(via + string(era))), Answer: func(string, wire.JSON) string { return `{"action":"decline"}` },
			})
			if got := c.CallTool("notes__write", "{}"); status(got) != "declined" || strings.Contains(got.Line, "`mcpgate ") {
				t.Errorf("via %s, %s: %s", via, era, got.Line)
			}
		}
	}
}
