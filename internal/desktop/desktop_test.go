package desktop

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

const address = "https://login.example/?a=1&b=$(x);%s"

func TestOpenHonoursBrowser(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in browser is a shell script")
	}
	browser := filepath.Join(t.TempDir(), "my browser")
	if err := os.WriteFile(browser, []byte("#!/bin/sh\nprintf '<%s>' \"$@\" >\"$0.seen\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("BROWSER", browser+"-missing:"+browser)
	for _, bad := range []string{"file:///notes.txt", "--new-window", "https:relative"} {
		if Open(bad) == nil {
			t.Errorf("opened %q", bad)
		}
	}
	if err := Open(address); err != nil {
		t.Fatal(err)
	}
	if seen := awaitContent(browser + ".seen"); seen != "<"+address+">" {
		t.Errorf("the browser got %s", seen)
	}
}

func awaitContent(file string) string {
	var content []byte
	for deadline := time.Now().Add(30 * time.Second); len(content) == 0 && time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		content, _ = os.ReadFile(file)
	}
	return string(content)
}

func TestBrowserCommands(t *testing.T) {
	for _, c := range [][3]string{
		{"linux", "", "xdg-open|" + address},
		{"darwin", "", "open|" + address},
		{"windows", "", "rundll32|url.dll,FileProtocolHandler|" + address},
		{"linux", "viewer --url=%s --new", "viewer|--url=" + address + "|--new"},
	} {
		if got := strings.Join(browserCommands(c[0], c[1], address)[0], "|"); got != c[2] {
			t.Errorf("got %s, want %s", got, c[2])
		}
	}
}

func TestNotificationTextStaysText(t *testing.T) {
	const title, text = "-e title", `<b>"$(x)"\074`
	for goos, want := range map[string][]string{
		"linux":   {"--", title, `&lt;b&gt;"$(x)"\\074`},
		"darwin":  {appleScript, "--", title, text},
		"windows": {powerShellScript, "NOTICE_TITLE=" + title, "NOTICE_TEXT=" + text},
	} {
		args, env := notifyCommand(goos, title, text)
		if got := slices.Concat(args, env); !slices.Equal(got[len(got)-len(want):], want) {
			t.Errorf("%s: got %q", goos, got)
		}
	}
}

func TestSilentKeyringIsGivenUpOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answer := make(chan string)
		defer close(answer)
		if _, err := askKeyring(func() (string, error) { return <-answer, nil }); !errors.Is(err, errKeyringSilent) {
			t.Errorf("got %v", err)
		}
	})
}
