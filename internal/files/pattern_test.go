package files

import "testing"

func TestPatternsMatchNamesAsTheyAre(t *testing.T) {
	for _, row := range []struct {
		home, glob, path string
		want             bool
	}{
		{"/home/a[1]", "~/payroll", "/home/a[1]/payroll/may.csv", true},
		{"/home/a[1]", "~/payroll", "/home/a1/payroll/may.csv", false},
		{"/home/{a}", "${HOME}/*.csv", "/home/{a}/may.csv", true},
		{"/home/a", "~", "/home/a/may.csv", true},
		{"/home/a", "**/cafe\u0301/*", "/srv/caf\u00e9/menu", true},
	} {
		pattern, err := NewPattern(row.glob, row.home)
		if err != nil {
			t.Fatal(err)
		}
		place := Locator{}.Locate(row.path)
		if got := pattern.Touches(&place, false, nil); got != row.want {
			t.Errorf("%s with the home %s on %s: got %v", row.glob, row.home, row.path, got)
		}
	}
}
