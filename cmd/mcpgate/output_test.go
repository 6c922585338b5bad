package main

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/store"
)

func TestPrinterKeepsServerTextInert(t *testing.T) {
	const text = "a\x1b[2J\n\t\u202e\u009b<é>"
	for asJSON, want := range map[string]string{
		"false": "NAME    WHY\nlonger  " + `a\u001b[2J\n\t\u202e\u009b<é>` + "\nb       -\n",
		"true":  `{"why":"a\u001b[2J\n\t\u202e\u009b<é>"}` + "\n{}\n",
	} {
		var out strings.Builder
		cmd := new(cobra.Command)
		cmd.SetOut(&out)
		addJSONFlag(cmd)
		if err := cmd.Flags().Set("json", asJSON); err != nil {
			t.Fatal(err)
		}
		p := newPrinter(cmd, "NAME", "WHY")
		p.row(map[string]string{"why": text}, "longer", text)
		p.row(struct{}{}, "b", "")
		if err := p.flush(); err != nil || out.String() != want {
			t.Errorf("json=%s printed %q, %v; want %q", asJSON, out.String(), err, want)
		}
	}
}

func TestLogsKeepServerTextInert(t *testing.T) {
	for _, attr := range []slog.Attr{slog.String("k", "a\x1b[2J"), slog.Any("k", errors.New("a\x1b[2J"))} {
		if got := visibleAttr(nil, attr).Value.String(); got != `a\u001b[2J` {
			t.Errorf("logged %q", got)
		}
	}
}

func TestExitCodes(t *testing.T) {
	for err, want := range map[error]int{
		nil:                0,
		errReported:        1,
		errors.New("down"): 1,
		usagef("no tool"):  2,
		store.ErrBadURL:    2,
		fmt.Errorf("reload: %w", &config.Error{Err: errors.New("empty")}): 2,
	} {
		if got := exitCode(err); got != want {
			t.Errorf("exitCode(%v) = %d, want %d", err, got, want)
		}
	}
}
