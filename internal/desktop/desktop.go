// Package desktop opens a browser, shows notifications and reaches the keyring. What
// it is given stays text: it travels as an argument or a variable, never through a shell.
package desktop

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Open shows a web address in the browser that $BROWSER names, or else the
// system's. It does not wait for the browser.
func Open(address string) error {
	// The system's opener would also run files and other programs' schemes.
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("only an http or https address can be opened in a browser")
	}
	for _, args := range browserCommands(runtime.GOOS, os.Getenv("BROWSER"), address) {
		if err = start(args, nil); err == nil {
			return nil
		}
	}
	return fmt.Errorf("cannot open a browser: %w; set BROWSER to one", err)
}

// Notify shows a desktop notification, without waiting for it.
func Notify(title, text string) error {
	if err := start(notifyCommand(runtime.GOOS, title, text)); err != nil {
		return fmt.Errorf("cannot show a notification: %w", err)
	}
	return nil
}

// browserCommands lists the commands to try. By convention $BROWSER is a list
// of them, in which %s stands for the address.
func browserCommands(goos, browser, address string) [][]string {
	var commands [][]string
	for _, entry := range filepath.SplitList(browser) {
		args := strings.Fields(entry)
		if _, err := exec.LookPath(entry); err == nil {
			args = []string{entry} // a path with spaces
		}
		if len(args) == 0 {
			continue
		}
		if i := slices.IndexFunc(args[1:], func(arg string) bool { return strings.Contains(arg, "%s") }); i >= 0 {
			args[i+1] = strings.Replace(args[i+1], "%s", address, 1)
		} else {
			args = append(args, address)
		}
		commands = append(commands, args)
	}
	switch {
	case len(commands) > 0:
		return commands
	case goos == "darwin":
		return [][]string{{"open", address}}
	case goos == "windows":
		return [][]string{{"rundll32", "url.dll,FileProtocolHandler", address}}
	}
	return [][]string{{"xdg-open", address}, {"wslview", address}}
}

const (
	appleScript = `on run argv
display notification (item 2 of argv) with title (item 1 of argv)
end run`
	powerShellScript = `Add-Type -AssemblyName System.Windows.Forms, System.Drawing; ` +
		`$icon = New-Object System.Windows.Forms.NotifyIcon; ` +
		`$icon.Icon = [System.Drawing.SystemIcons]::Information; $icon.Visible = $true; ` +
		`$icon.ShowBalloonTip(8000, $env:NOTICE_TITLE, $env:NOTICE_TEXT, 'Info'); Start-Sleep 8; $icon.Dispose()`
)

func notifyCommand(goos, title, text string) (args, env []string) {
	switch goos {
	case "darwin":
		return []string{"osascript", "-e", appleScript, "--", title, text}, nil
	case "windows":
		return []string{"powershell", "-NoProfile", "-NonInteractive", "-Command", powerShellScript},
			[]string{"NOTICE_TITLE=" + title, "NOTICE_TEXT=" + text}
	}
	// notify-send reads backslash escapes in the body, which is then shown as markup.
	// Quotes stay as they are: GNOME would show a numbered entity as text.
	body := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`).Replace(text)
	return []string{"notify-send", "--app-name=mcpgate", "--", title, body}, nil
}

// start gives the program none of our streams, as stdout may carry the protocol.
func start(args, env []string) error {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), env...), detached()
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // only to reap it
	return nil
}
