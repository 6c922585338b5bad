package names_test

import (
	"errors"
	"flag"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpgate/mcpgate/internal/names"
)

func TestAssign(t *testing.T) {
	for _, c := range []struct {
		items []names.Item
		limit int
		want  string // a pattern
	}{
		{[]names.Item{{Server: "a", Prefix: "a", Name: "get.é"}, {Server: "a", Prefix: "a", Name: "put", Alias: "short"}}, 48, `a__get__ short`},
		{[]names.Item{{Server: "a", Name: "any name/at all"}}, 0, `any name/at all`},
		{[]names.Item{{Server: "a", Name: "get"}, {Server: "b", Name: "get"}}, 48, `a__get b__get`},
		{[]names.Item{{Server: "a", Name: "b__get"}, {Server: "b", Prefix: "b", Name: "get"}}, 48, `a__b__get b__get`},
		{[]names.Item{{Server: "a", Prefix: "a", Name: "x.y"}, {Server: "a", Prefix: "a", Name: "x_y"}}, 48, `a__x_y_\w{6} a__x_y`},
		{[]names.Item{{Server: "a", Prefix: "a", Name: "get_" + strings.Repeat("x", 50) + "_end"}}, 24, `a__get_xxxx_\w{6}_x_end`},
	} {
		if got := strings.Join(names.Assign(c.items, c.limit), " "); !regexp.MustCompile("^" + c.want + "$").MatchString(got) {
			t.Errorf("%v: got %s, want %s", c.items, got, c.want)
		}
	}
}

func TestNamesAreValidDistinctAndStable(t *testing.T) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1000"), flag.Set("rapid.nofailfile", "true")); err != nil {
		t.Fatal(err)
	}
	valid := regexp.MustCompile(`^[A-Za-z0-9_-]+$`)
	word := rapid.SampledFrom([]string{"a", "b", "a__b", "b__a", "a.b", "a_b", "é", strings.Repeat("x", 40) + "1", strings.Repeat("x", 40) + "2"})
	item := rapid.Custom(func(t *rapid.T) names.Item {
		server := word.Draw(t, "server")
		return names.Item{Server: server, Prefix: rapid.SampledFrom([]string{server, ""}).Draw(t, "prefix"), Name: word.Draw(t, "name")}
	})
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfDistinct(item, func(it names.Item) [2]string { return [2]string{it.Server, it.Name} }).Draw(t, "items")
		limit := rapid.IntRange(16, 64).Draw(t, "limit")
		got := names.Assign(items, limit)
		for i, name := range got {
			if !valid.MatchString(name) || len(name) > limit || slices.Index(got, name) != i || !names.CouldOwn(items[i].Prefix, name) {
				t.Fatalf("%v is %q among %q", items[i], name, got)
			}
		}
		slices.Reverse(items)
		again := names.Assign(items, limit)
		if slices.Reverse(again); !slices.Equal(got, again) {
			t.Fatalf("%q became %q in another order", got, again)
		}
	})
}
