// Mcpgate is a proxy between an MCP client and its servers that decides, for
// each tool call, whether to run it, ask a person or refuse it.
//
// Run "mcpgate help" for its commands. It exits 0 on success, 1 when a check or
// an operation fails, and 2 for bad usage or config.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

// errReported ends a command that has already printed why it failed.
var errReported = errors.New("failed")

// usageError is a mistake in how mcpgate was called.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

func main() {
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	a := newApp()
	defer a.stderr.Flush(flushTime)
	err := a.execute(ctx, args)
	if err != nil && !errors.Is(err, errReported) {
		lines := strings.Split(strings.TrimSpace(err.Error()), "\n")
		for i, line := range lines {
			lines[i] = wire.Visible(line)
		}
		fmt.Fprintln(a.stderr, "mcpgate:", strings.Join(lines, "\n  "))
	}
	return exitCode(err)
}

func exitCode(err error) int {
	_, badUsage := errors.AsType[usageError](err)
	_, badConfig := errors.AsType[*config.Error](err)
	switch {
	case err == nil:
		return 0
	case badUsage, badConfig, errors.Is(err, store.ErrBadURL):
		return exitUsage
	}
	return exitFailed
}

// commands lists the constructor of each subcommand.
var commands = []func(*app) *cobra.Command{
	serveCommand,
	hookCommand,
	toolsCommand,
	explainCommand,
	callCommand,
	checkCommand,
	testCommand,
	loginCommand,
	auditCommand,
	sessionsCommand,
	changesCommand,
	undoCommand,
	approvalsCommand,
	grantsCommand,
	draftsCommand,
	awayCommand,
	suggestCommand,
	reviewCommand,
	enrollCommand,
	consoleCommand,
	keyCommand,
	installCommand,
	uninstallCommand,
}
