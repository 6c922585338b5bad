package gitconfig

import (
	"slices"
	"strings"
	"testing"
)

func FuzzGitlinks(f *testing.F) {
	entry := strings.Repeat("\x00", 26) + "\xe0\x00" + strings.Repeat("\x00", 34)
	for index, want := range map[string][]string{
		"DIRC\x00\x00\x00\x02\x00\x00\x00\x01" + entry + "sub\x00\x00\x00\x00\x00\x00\x00":           {"sub"},
		"DIRC\x00\x00\x00\x04\x00\x00\x00\x02" + entry + "\x00a/b\x00" + entry + "\x01c\x00\x00\x00": {"a/b", "a/c"},
	} {
		if got := gitlinks([]byte(index), 20); !slices.Equal(got, want) {
			f.Errorf("got %q, want %q", got, want)
		}
		f.Add([]byte(index))
	}
	f.Fuzz(func(t *testing.T, index []byte) {
		if paths := gitlinks(index, 20); len(paths) > len(index)/len(entry) {
			t.Errorf("%d bytes give %d paths", len(index), len(paths))
		}
	})
}
