package main

import "github.com/spf13/cobra"

// commands lists the constructor of each subcommand.
var commands = []func(*app) *cobra.Command{
	serveCommand,
	toolsCommand,
	callCommand,
	loginCommand,
	newAuditCommand,
	approvalsCommand,
	grantsCommand,
	draftsCommand,
	reviewCommand,
	enrollCommand,
	installCommand,
	uninstallCommand,
}
