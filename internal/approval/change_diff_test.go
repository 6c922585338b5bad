package approval

import "testing"

func TestNoTextPassesForAValueOfADefinition(t *testing.T) {
	got := definitionText([]byte(`{"a":{"b":"x\"\nc: \"y","n":1,"s":"1"},"a.b":[{"e":{}},["p"]],"required":["q","r"]}`))
	want := "a.b: \"x\"\n    c: \"y\"\na.n: 1\na.s: \"1\"\n\"a.b\"[0].e: {}\n\"a.b\"[1]: [\"p\"]\nrequired: [\"q\",\"r\"]\n"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
