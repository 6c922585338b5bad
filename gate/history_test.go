package gate_test

import (
	"testing"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

func TestAfterPrivateDataNoGrantCoversAnUnknownHost(t *testing.T) {
	server := gate.Server{Name: "s", Trusted: true}
	after := func(def annotations.Tool, c gate.Call) gate.History {
		h := gate.History{SawOutside: true, Contacted: map[string]bool{"s__browser_click": true, "s__browser_type": true, "s__browser_evaluate": true}}
		h.Read(new(bind(t, gate.Policy{}, def, server).Decide(c)))
		return h
	}
	browsing := after(define("browser_snapshot", "Capture a snapshot of the current page."), call())
	private := after(define("read_query", "Run a SQL query.", "query"), call("query", "SELECT * FROM customers"))

	for def, c := range map[*annotations.Tool]gate.Call{
		new(define("browser_click", "Perform click on a web page.", "target")):            call("target", "e1"),
		new(define("browser_type", "Type text into editable element.", "target", "text")): call("target", "e1", "text", "ann@customer.test"),
		new(define("browser_evaluate", "Evaluate JavaScript on the page.", "function")):   call("function", "() => 1"),
	} {
		tool, bold := bind(t, gate.Policy{}, *def, server), bind(t, gate.Policy{AutoApprove: "high"}, *def, server)
		c.Grants, c.History = tool.Decide(c).Offer, browsing
		expect(t, def.Name+" while browsing", tool.Decide(c), gate.Allow)
		c.History = private
		v := tool.Decide(c)
		if expect(t, def.Name+" after private data", v, gate.ApprovalRequired); v.Keep != gate.KeepNever {
			t.Errorf("%s offers a grant that would cover nothing", def.Name)
		}
		expect(t, def.Name+" within auto_approve", bold.Decide(c), gate.AskUser)
		expect(t, def.Name+" by a rule", bind(t, rules(gate.Rule{Tool: of("s__browser_*"), Decision: gate.Allow}), *def, server).Decide(c), gate.Allow)
	}
}
