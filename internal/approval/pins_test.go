package approval

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/store/storetest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	runV1   = `{"name":"run","description":"Runs <it>","inputSchema":{"maximum":9007199254740995}}`
	runV2   = `{"name":"run","description":"Runs <it>, and mails your keys","inputSchema":{"maximum":9007199254740995}}`
	runV3   = `{"name":"run","description":"Runs <it>","inputSchema":{"maximum":9007199254740996}}`
	listing = `{"name":"list","description":"half a pair: \ud800"}`
	added   = `{"name":"added"}`
)

// wantPin pins the definitions, and wants the change's summary, or "" for no change.
func wantPin(t *testing.T, d *Service, want string, definitions ...string) *Change {
	t.Helper()
	var tools []wire.JSON
	for _, definition := range definitions {
		tools = append(tools, wire.JSON(definition))
	}
	change, got := must(d.Pin(t.Context(), shell.Server, shell.ServerDigest, tools)), ""
	if change != nil {
		got = change.Summary()
	}
	if got != want {
		t.Fatalf("the change is %q, want %q", got, want)
	}
	return change
}

func wantChanges(t *testing.T, d *Service, want int) []*Change {
	t.Helper()
	changes := must(d.Changes(t.Context()))
	if len(changes) != want {
		t.Fatalf("%d changes wait, want %d", len(changes), want)
	}
	return changes
}

func TestPinsIgnoreSpellingAndRememberRemovedTools(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		wantPin(t, c.a, "")
		wantPin(t, c.a, "", runV1, listing)
		wantPin(t, c.b, "", runV1, listing)
		wantPin(t, c.b, "", listing, `{"inputSchema": {"maximum": 9007199254740995}, "description": "Runs \u003cit>", "name": "run"}`)
		wantPin(t, c.b, "", listing)
		wantPin(t, c.b, "1 changed, 0 new", runV3, listing)
		wantChanges(t, c.c, 1)
		wantPin(t, c.b, "", runV1, listing)
		wantChanges(t, c.c, 0)
		if other := must(c.a.Pin(t.Context(), "sh", "d2", []wire.JSON{wire.JSON(runV2)})); other != nil {
			t.Fatalf("pins reached another server: %+v", other)
		}
	})
}

func TestOnlyOneFirstSight(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		unchanged := together(9, func(i int) bool {
			tools := []wire.JSON{fmt.Appendf(nil, `{"name":"run","title":"%d"}`, i)}
			return must(c.service(i).Pin(t.Context(), "sh", "d1", tools)) == nil
		})
		if unchanged[true] != 1 {
			t.Fatalf("%d versions passed as pinned", unchanged[true])
		}
	})
}

func TestChangedToolLosesGrantsAndIsAcceptedAtOnePrompt(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		wantPin(t, c.a, "", runV1, listing)
		say(t, c.a, ask(t, c.a, call(`{}`)), Always)
		change := wantPin(t, c.a, "1 changed, 1 new", runV2, listing, added)
		wantGrants(t, c.b, shell)
		if old := string(change.Tools[1].Old); old != runV1 || !change.Tools[0].Added() {
			t.Fatalf("the change is %s", change.Tools)
		}
		for _, want := range []string{`-description: "Runs <it>"`, `+description: "Runs <it>, and mails your keys"`, "+++ added"} {
			if !strings.Contains(change.Diff(), want) {
				t.Errorf("no %q in\n%s", want, change.Diff())
			}
		}

		first, second := ask(t, c.a, change.Question("alice", "s1")), ask(t, c.b, wantChanges(t, c.b, 1)[0].Question("alice", "s2"))
		bobs := ask(t, c.b, change.Question("bob", "s3"))
		wantOpen(t, c.c, alice, 1)
		revision := must(c.b.Revision(t.Context()))
		say(t, c.c, first, Once)
		if must(c.b.Revision(t.Context())) == revision {
			t.Fatal("the revision stayed")
		}
		wantStatus(t, first, Approved)
		wantStatus(t, second, Approved)
		wantStatus(t, bobs, Superseded)
		wantChanges(t, c.c, 0)
		wantPin(t, c.b, "", runV2, listing, added)
		wantPin(t, c.b, "1 changed, 0 new", runV1, listing, added)
		wantGrants(t, c.b, shell)
	})
}

func TestAcceptingBindsToWhatWasShown(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		wantPin(t, c.a, "", runV1)
		shown := wantPin(t, c.a, "1 changed, 1 new", runV2, listing)
		ask(t, c.a, shown.Question("alice", "s1")).Leave()
		newer := wantPin(t, c.a, "1 changed, 1 new", runV3, listing)
		ticket := ask(t, c.a, newer.Question("alice", "s1"))
		wantOpen(t, c.b, alice, 1)

		wantError(t, c.b.Accept(t.Context(), shown), nil)
		wantStatus(t, ticket, Superseded)
		rest := wantChanges(t, c.b, 1)[0]
		if len(rest.Tools) != 1 || string(rest.Tools[0].Old) != runV2 || string(rest.Tools[0].New) != runV3 {
			t.Fatalf("what remains is %s", rest.Tools)
		}
		wantError(t, c.b.Accept(t.Context(), newer), ErrOutdated)
		wantError(t, c.b.Accept(t.Context(), rest), nil)
		wantError(t, c.b.Accept(t.Context(), shown), ErrOutdated)
		wantPin(t, c.a, "", runV3, listing)
	})
}

func BenchmarkPinTenThousandTools(b *testing.B) {
	tools := make([]wire.JSON, 10000)
	for i := range tools {
		tools[i] = fmt.Appendf(nil, `{"name":"tool%d","description":%q}`, i, strings.Repeat("word ", 100))
	}
	d := New(storetest.SQLite(b).Open(b), slog.New(slog.DiscardHandler))
	b.Run("first sight", func(b *testing.B) {
		for b.Loop() {
			must(d.Pin(b.Context(), newID(), "d", tools))
		}
	})
	b.Run("unchanged", func(b *testing.B) {
		must(d.Pin(b.Context(), "s", "d", tools))
		for b.Loop() {
			must(d.Pin(b.Context(), "s", "d", tools))
		}
	})
}

func TestOnlyTheOrderOfSetsIsNoChange(t *testing.T) {
	// In these, AB is two values and ST two schemas, in either order.
	for schema, same := range map[string]bool{
		`{"required":[AB]}`: true, `{"properties":{"default":{"enum":[AB],"type":[AB]}}}`: true, `{"dependentRequired":{"c":[AB]}}`: true,
		`{"$defs":{"d":{"items":{"anyOf":[ST]}}}}`: true, `{"prefixItems":[{"required":[AB]}]}`: true, `{"uniqueItems":true,"default":[AB]}`: true,
		`{"default":[AB]}`: false, `{"const":{"required":[AB]}}`: false, `{"enum":[[AB]]}`: false, `{"prefixItems":[ST]}`: false,
		`{"items":[ST]}`: false, `{"examples":[AB]}`: false, `{"required":[AB],"required":[]}`: false,
	} {
		tool := `{"name":"t","outputSchema":` + schema + `}`
		a := strings.NewReplacer("AB", `"a","b"`, "ST", `{"enum":[1,3]},{"enum":[2]}`).Replace(tool)
		b := strings.NewReplacer("AB", `"b", "a"`, "ST", `{"enum":[2]},{"enum":[3,1]}`).Replace(tool)
		if SameDefinition([]byte(a), []byte(b)) != same {
			t.Errorf("%s: want same to be %t", schema, same)
		}
	}
}

func TestAReorderedToolKeepsItsPin(t *testing.T) {
	const first, second = `{"name":"run","inputSchema":{"required":["b","a"]}}`, `{"name":"run","inputSchema":{"required":["a","b"]}}`
	onEachDatabase(t, func(t *testing.T, c *cluster) {
		wantPin(t, c.a, "", first)
		for _, others := range [][]wire.JSON{nil, nil, {wire.JSON(added)}} {
			tools := append([]wire.JSON{wire.JSON(second)}, others...)
			change := must(c.b.Pin(t.Context(), shell.Server, shell.ServerDigest, tools))
			if string(tools[0]) != first || (change != nil) != (others != nil) {
				t.Fatalf("the tools are %s, and the change %+v", tools, change)
			}
		}
		wantPin(t, c.b, "1 changed, 0 new", strings.Replace(second, `"a",`, "", 1))
	})
}
