package main

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/machine"
	"github.com/mcpgate/mcpgate/internal/sessions"
	"github.com/mcpgate/mcpgate/internal/store"
)

// sessionRecord is a session as --json prints it.
type sessionRecord struct {
	ID      string `json:"id"`
	Client  string `json:"client"`
	Folder  string `json:"folder"`
	Started string `json:"started"`
	Calls   int64  `json:"calls"`
	Asked   int64  `json:"asked"`
	Denied  int64  `json:"denied"`
	Files   int    `json:"files"`
}

func sessionsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sessions",
		Short: "List sessions, and how many files each changed",
		Long: "List the sessions that made a call, the newest first: how many calls, how many you were\n" +
			"asked about, how many the gate denied, and how many files they changed. The table shows\n" +
			"the newest 50; --json prints all, unless --limit is given.",
		Args: cobra.NoArgs,
		RunE: a.withSessions(listSessions),
	}
	addJSONFlag(cmd)
	cmd.Flags().IntP("limit", "n", 0, "show the newest `n` sessions; 0 for all")
	return cmd
}

func listSessions(cmd *cobra.Command, _ []string, service *sessions.Service) error {
	out := newPrinter(cmd, "ID", "CLIENT", "FOLDER", "STARTED", "CALLS", "ASKED", "DENIED", "FILES")
	limit, _ := cmd.Flags().GetInt("limit") // the command has the flag
	if limit < 0 {
		return usagef("--limit is %d; give a number of sessions, or 0 for all", limit)
	}
	byDefault := !cmd.Flags().Changed("limit") && !out.json
	if byDefault {
		limit = auditTableRows
	}
	list, err := service.List(cmd.Context(), limit)
	if err != nil {
		return err
	}
	for _, s := range list {
		id := s.ID
		if out.table.narrow() { // every command takes an id's start
			id = id[:min(len(id), 8)]
		}
		out.row(sessionRecord{s.ID, s.Client, s.Folder, s.Started.UTC().Format(jsonTime), s.Calls, s.Asked, s.Denied, s.Files},
			id, s.Client, s.Folder, out.table.time(s.Started),
			strconv.FormatInt(s.Calls, 10), strconv.FormatInt(s.Asked, 10), strconv.FormatInt(s.Denied, 10), strconv.Itoa(s.Files))
	}
	if byDefault && len(list) == limit {
		defer cmd.PrintErrf("These are the newest %d; --limit 0 shows all.\n", limit)
	}
	return out.flushOr("No session has made a call.")
}

// withSessions is withStore for a command that also needs the checkpoints.
func (a *app) withSessions(run func(*cobra.Command, []string, *sessions.Service) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		cfg, err := a.config()
		if err != nil {
			return err
		}
		return withStoreOf(cmd.Context(), cfg, func(s *store.Store) (err error) {
			service := sessions.New(sessions.Options{
				StateDir: cfg.StateDir, Store: s, Log: a.log, Secrets: func() []string { return machine.Secrets(cfg) },
			})
			defer func() { err = errors.Join(err, service.Close()) }()
			return run(cmd, args, service)
		})
	}
}
