package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/account"
	"github.com/mcpgate/mcpgate/internal/sessions"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func auditShowCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show ID",
		Short:   "Show one call: its arguments, its diff, who answered and its error",
		Example: "  mcpgate audit show 42",
		Args:    cobra.ExactArgs(1),
		RunE:    a.withSessions(showRecord),
	}
	addJSONFlag(cmd)
	return cmd
}

func showRecord(cmd *cobra.Command, args []string, service *sessions.Service) error {
	id, err := strconv.ParseInt(args[0], 10, 64)
	if err != nil {
		return usagef("%q is not a record's ID; `mcpgate audit` lists them", args[0])
	}
	e, err := service.Call(cmd.Context(), id)
	if err != nil {
		return err
	}
	diff, kept, err := service.CallDiff(cmd.Context(), e)
	if err != nil {
		diff.Notes = append(diff.Notes, fmt.Sprintf("The checkpoints could not be read: %v.", err))
	}
	out := newPrinter(cmd)
	if out.json {
		out.row(struct {
			auditRecord
			sessions.Diff
		}{newAuditRecord(e), diff})
		return out.flush()
	}
	printFacts(out, e)
	if e.Error != "" {
		out.linef("")
		out.linef("Error:")
		out.block("  ", e.Error)
	}
	printArguments(out, e)
	if diff.Text != "" || diff.Notes != nil {
		out.linef("")
		out.linef("%s:", map[bool]string{true: "What changed", false: "What it asked to change"}[kept])
		for _, note := range diff.Notes {
			out.block("  ", note)
		}
		out.block("  ", diff.Text)
	}
	return out.flush()
}

func printFacts(out *printer, e store.Entry) {
	out.linef("%s", account.Of(e).Fit(cmp.Or(out.table.width, whatWidth)))
	out.linef("")
	took := ""
	if e.Duration >= time.Millisecond {
		took = "took " + e.Duration.Round(time.Millisecond).String()
	}
	observed := ""
	if e.Handling == store.Observed {
		observed = "not enforced, as the mode was observe"
	}
	for _, fact := range [][]string{
		{"Outcome", outcomeCell(e), took},
		{"Time", e.Time.Format(time.DateTime)},
		{"Tool", e.Tool, e.Class, e.Level},
		{"Decision", e.Decision, observed},
		{"Why", e.Reason},
		{"Rule", e.Rule},
		{"Answer", e.Approver},
		{"Caller", e.Principal},
		{"Session", e.Session, e.From.Client, e.From.Folder},
	} {
		if text := joinKnown(fact[1:]...); text != "" {
			out.block(fmt.Sprintf("%-10s", fact[0]), wire.Visible(text))
		}
	}
}

func printArguments(out *printer, e store.Entry) {
	fields := account.Call{Arguments: e.Arguments}.Fields()
	if len(fields) > 0 {
		out.linef("")
		out.linef("Arguments:")
	}
	for _, f := range fields {
		if name := wire.Visible(f.Name) + ":"; strings.Contains(f.Value, "\n") {
			out.block("  ", name)
			out.block("    ", f.Value)
		} else {
			out.block("  ", name+" "+f.Value)
		}
	}
	if e.CutFrom > 0 {
		out.block("  ", fmt.Sprintf("(only the start of %d bytes was kept)", e.CutFrom))
	}
}
