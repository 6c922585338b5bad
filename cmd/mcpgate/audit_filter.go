package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/document/shape"
	"github.com/mcpgate/mcpgate/internal/store"
)

// addAuditFilterFlags gives a command the flags that pick records. A misspelt name is refused, as it would match nothing.
func addAuditFilterFlags(cmd *cobra.Command, f *store.Filter) {
	flags := cmd.Flags()
	flags.Func("since", "only calls from this `time`: an age (90m, 7d), a date or an RFC 3339 time", func(text string) (err error) {
		f.Since, err = parseTime(text)
		return err
	})
	flags.Func("until", "only calls before this `time`", func(text string) (err error) {
		f.Until, err = parseTime(text)
		return err
	})
	flags.StringVar(&f.Search, "search", "", "only calls with this `text`, in any case, in their arguments, tool, rule, reason, approver or error")
	flags.StringVar(&f.Session, "session", "", "only calls of the session with this `id`, or its start")
	flags.StringVar(&f.Tool, "tool", "", "only calls of the tool listed under this `name`")
	flags.StringVar(&f.Server, "server", "", "only calls to the server of this `name`")
	flags.StringVar(&f.Principal, "principal", "", "only calls by the principal of this `name`")
	wordFlag(flags, &f.Decision, "decision", "only calls with this `decision`")
	wordFlag(flags, &f.Level, "level", "only calls of this `level`")
	wordFlag(flags, &f.Class, "class", "only calls of this `class`")
	wordFlag(flags, &f.Outcome, "outcome", "only calls with this `outcome`")
}

// completeSession replaces the start of a session's id with all of it.
func completeSession(ctx context.Context, s *store.Store, f *store.Filter) error {
	if f.Session == "" {
		return nil
	}
	found, err := s.Sessions(ctx, strings.ToUpper(f.Session), 0)
	switch {
	case err != nil:
		return err
	case len(found) == 0:
		return fmt.Errorf("no call on record has the session %q; `mcpgate sessions` lists them", f.Session)
	case len(found) > 1:
		return fmt.Errorf("the ids of %d sessions start with %q; give more of one that `mcpgate sessions` lists", len(found), f.Session)
	}
	f.Session = found[0].ID
	return nil
}

// parseTime reads an age, a local date or an RFC 3339 time.
func parseTime(text string) (time.Time, error) {
	if age, err := parseAge(text); err == nil {
		return time.Now().Add(-age), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if moment, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return moment, nil
		}
	}
	return time.Time{}, errors.New("give an age such as 90m or 7d, a date such as 2026-03-01, or a time such as 2026-03-01T09:00:00Z")
}

// parseAge reads a duration as a config does, or zero.
func parseAge(text string) (time.Duration, error) {
	if age, ok := shape.ParseDuration(text); ok {
		return age, nil
	}
	if age, err := time.ParseDuration(text); err == nil && age == 0 || text == "0d" {
		return 0, nil
	}
	return 0, errors.New("give an age such as 12h or 90d")
}
