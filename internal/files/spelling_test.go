package files

import (
	"slices"
	"testing"
)

func TestBackslashStaysALetterOnceAPathIsExpanded(t *testing.T) {
	l := Locator{Home: "/home/u", Dirs: []string{"/work"}}
	for text, want := range map[string]string{
		`~/a\b`:          `/home/u/a\b`,
		`~/x\y/../a.txt`: "/home/u/a.txt",
		`"$HOME/a\b"`:    `/home/u/a\b`,
		`$PWD/x\y/../a`:  "/work/a",
	} {
		if forms := l.Locate(text).Forms; !slices.Contains(forms, want) {
			t.Errorf("%s: got %q, want %q among them", text, forms, want)
		}
	}
}
