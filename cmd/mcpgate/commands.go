package main

import "github.com/spf13/cobra"

// commands lists the constructor of each subcommand.
var commands = []func(*app) *cobra.Command{
	serveCommand,
	toolsCommand,
	explainCommand,
	callCommand,
	checkCommand,
	testCommand,
	loginCommand,
	auditCommand,
	approvalsCommand,
	grantsCommand,
	draftsCommand,
	reviewCommand,
	enrollCommand,
	consoleCommand,
	keyCommand,
	installCommand,
	uninstallCommand,
}
