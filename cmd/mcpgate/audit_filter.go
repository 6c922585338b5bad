package main

import (
	"errors"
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
	flags.StringVar(&f.Tool, "tool", "", "only calls of the tool listed under this `name`")
	flags.StringVar(&f.Server, "server", "", "only calls to the server of this `name`")
	flags.StringVar(&f.Principal, "principal", "", "only calls by the principal of this `name`")
	wordFlag(flags, &f.Decision, "decision", "only calls with this `decision`")
	wordFlag(flags, &f.Level, "level", "only calls of this `level`")
	wordFlag(flags, &f.Class, "class", "only calls of this `class`")
	wordFlag(flags, &f.Outcome, "outcome", "only calls with this `outcome`")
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
