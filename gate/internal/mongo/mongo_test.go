package mongo

import (
	_ "embed"
	"testing"

	"github.com/mcpgate/mcpgate/gate/internal/casefile"
	"github.com/mcpgate/mcpgate/gate/internal/query"
	"github.com/mcpgate/mcpgate/internal/wire"
	"slices"
)

//go:embed testdata/cases.txt
var cases string

func inspect(text string) query.Report {
	return Inspect("", wire.Quote(text)).Report
}

var subject = casefile.Inspector{
	Classes: casefile.ClassesOf(inspect), File: cases, Read: "db.a.find()", MaxInput: query.MaxInput,
	Flat:    []string{".limit(1)", "\ndb.a.find({a: {$in: [1, 'b', /c/]}})", "\ndb.a.updateMany({$and: [{a: 1}]}, {})"},
	Nesting: []string{".sort({a: ", ".sort(["},
}

func TestCases(t *testing.T)       { subject.TestCases(t) }
func TestLimits(t *testing.T)      { subject.TestLimits(t) }
func BenchmarkGrowth(b *testing.B) { subject.BenchmarkGrowth(b) }
func FuzzInspect(f *testing.F)     { subject.Fuzz(f, "db.orders.drop()") }

func TestGrantNamesOperationAndCollection(t *testing.T) {
	casefile.TestGrants(t, inspect, map[string]string{
		`db.orders.insertOne({a: 1})`: "insertOne orders", `db.getSiblingDB("shop").orders.deleteMany({a: 1})`: "deleteMany shop.orders",
		`{update: "orders", updates: [{q: {a: 1}, u: {}, multi: true}]}`: "updateMany orders", `db.orders.bulkWrite([])`: "",
	})
}

func TestCollectionsThatAreRead(t *testing.T) {
	for _, text := range []string{
		`db.k.find()`, `db.getCollection("k").findOne()`, `{find: "k"}`, `[{$lookup: {from: "k"}}]`, `[{$lookup: {from: {db: "d", coll: "k"}}}]`,
		`[{$unionWith: "k"}]`, `[{$facet: {a: [{$unionWith: {coll: "k"}}]}}]`, `[{$graphLookup: {from: "k"}}]`,
	} {
		if r := Inspect("", wire.Quote(text)); !slices.Equal(r.Reads, []string{"k"}) {
			t.Errorf("%s reads %q", text, r.Reads)
		}
	}
}

func TestMatchesAll(t *testing.T) {
	for want, filters := range map[bool][]string{
		true: {``, `{}`, `{_id: {$exists: true}}`, `{_id: {$ne: null}}`, `{$or: [{a: 1}, {}]}`, `{$and: [{}, {$comment: "a"}]}`, `{$expr: true}`,
			`{$expr: {$eq: [1, 1]}}`, `{$where: "true"}`, `{a: {$nin: []}}`, `{a: /.*/}`, `{a: {$regex: "", $options: "i"}}`, `{query: {match_all: {}}}`},
		false: {`{a: 1}`, `{a: {}}`, `{a: null}`, `{a: {$exists: true}}`, `{_id: {$exists: false}}`, `{$or: []}`, `{$and: [{}, {a: 1}]}`, `{$expr: false}`,
			`{$expr: {$eq: ["$a", 1]}}`, `{$where: "this.a"}`, `{a: /^$/}`, `{query: ""}`, `{_id: ObjectId("a")}`, `status = 1`},
	} {
		for _, filter := range filters {
			if MatchesAll(wire.Quote(filter)) != want {
				t.Errorf("%s: want %v", filter, want)
			}
		}
	}
}

// What is JSON already must come out as it went in.
func FuzzParse(f *testing.F) {
	f.Add(`{"a": [1, -2.5e3, "b\"\u0024", true, null], "c": {}}`)
	f.Add(`{a: /[/]b/i, 'c': new Date('d'),}`)
	f.Fuzz(func(t *testing.T, text string) {
		parsed := Parse(text)
		if parsed != nil && wire.Valid(parsed) != nil || parsed != nil && wire.Valid([]byte(text)) == nil && wire.Digest(parsed) != wire.Digest([]byte(text)) {
			t.Errorf("%q became %s", text, parsed)
		}
		MatchesAll(parsed)
	})
}
