package main

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"strings"
	"time"

	"github.com/boombuler/barcode/qr"
	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/factor"
	"github.com/mcpgate/mcpgate/internal/desktop"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func enrollCommand(a *app) *cobra.Command {
	var passkey, reset bool
	cmd := &cobra.Command{
		Use:   "enroll [--passkey | --reset [PRINCIPAL]]",
		Short: "Add the passkey or one-time codes that critical calls need",
		Long: "Enroll sets up an authenticator app (TOTP) for calls that need stronger\n" +
			"authentication. Replacing it takes a code from the old one. With --passkey it\n" +
			"opens the console, where a browser can add a passkey.\n\n" +
			"If every factor is lost, --reset removes them all: yours, or those of a team's\n" +
			"member, such as user:ana@example.com. It is put on the audit record.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case reset:
				return a.withStore(resetFactors)(cmd, args)
			case len(args) > 0:
				return usagef("only --reset takes a name; a team's members enrol on the console's Security page")
			case passkey:
				return a.showConsole(cmd, "security", false)
			}
			return a.withStore(enrollTOTP)(cmd, args)
		},
	}
	cmd.Flags().BoolVar(&passkey, "passkey", false, "add a passkey, in the browser")
	cmd.Flags().BoolVar(&reset, "reset", false, "remove all factors, when they are lost; needs a terminal")
	cmd.MarkFlagsMutuallyExclusive("passkey", "reset")
	return cmd
}

func resetFactors(cmd *cobra.Command, args []string, s *store.Store) error {
	ctx, factors, principal := cmd.Context(), factor.New(s), append(args, approval.LocalPrincipal)[0]
	if !atTerminal() {
		return usagef("resetting second factors needs a real terminal: run this command yourself, without pipes or redirection")
	}
	enrolled, err := factors.List(ctx, principal)
	if err != nil {
		return err
	}
	if len(enrolled) == 0 {
		return fmt.Errorf("%q has no second factor; a team's console shows a member's name, such as user:ana, at its top", principal)
	}
	t := &terminal{lines: inputLines()}
	t.printf("This removes every second factor of %s. Whoever next signs in as %[1]s can enrol a new one.", principal)
	if typed, err := t.ask(ctx, "Type reset to go on:"); err != nil || typed != "reset" {
		return cmp.Or(err, errors.New("nothing was removed"))
	}
	began := time.Now()
	ref, err := s.Begin(ctx, store.Record{
		Time: began, Principal: approval.LocalPrincipal, Server: "mcpgate", Tool: "mcpgate/reset_second_factors",
		Class: string(annotations.IdentityAccess), Level: annotations.Critical.String(), Decision: string(gate.Allow),
		Reason: "The owner ran `mcpgate enroll --reset`.", Arguments: wire.Object("principal", wire.Quote(principal)),
	})
	if err != nil {
		return err
	}
	if err := factors.Reset(ctx, principal); err != nil {
		s.Finish(ref, store.OutcomeError, time.Since(began))
		return err
	}
	s.Finish(ref, store.OutcomeOK, time.Since(began))
	_ = desktop.Notify("mcpgate's second factors were reset", "Those of "+principal+" are gone. If that was not you, see `mcpgate audit`.") // the record has it too
	t.printf("Removed. Enrol again now, with `mcpgate enroll` or on the console's Security page.")
	return nil
}

func enrollTOTP(cmd *cobra.Command, _ []string, s *store.Store) error {
	ctx, factors := cmd.Context(), factor.New(s)
	t, err := openTerminal("enrolling")
	if err != nil {
		return err
	}
	proof, err := t.prove(ctx, factors, "You are enrolled already. To replace that, enter a code from your current authenticator (if it is lost, see `mcpgate enroll --reset`):")
	if err != nil && !errors.Is(err, factor.ErrNotEnrolled) {
		return err
	}
	key, err := factor.NewTOTP(approval.LocalPrincipal)
	if err != nil {
		return err
	}
	picture, err := drawQR(key.URL())
	if err != nil {
		return err
	}
	fmt.Print(picture)
	t.printf("Scan this, or give the app this secret: %s", key.Secret())
	for {
		code, err := t.ask(ctx, "Code that the app shows:")
		if err != nil {
			return err
		}
		switch err := factors.AddTOTP(ctx, approval.LocalPrincipal, key.Secret(), code, proof); {
		case errors.Is(err, factor.ErrWrongCode):
			t.printf("Not enrolled yet: %v.", err)
		case err != nil:
			return err
		default:
			t.printf("Enrolled. Clear this screen, as it shows the secret.")
			return nil
		}
	}
}

// drawQR puts two rows of modules on each line, black on white whatever the terminal's colours.
func drawQR(text string) (string, error) {
	code, err := qr.Encode(text, qr.L, qr.Auto)
	if err != nil {
		return "", err
	}
	const margin = 4
	size := code.Bounds().Dx()
	dark := func(x, y int) int {
		if x < 0 || y < 0 || x >= size || y >= size || code.At(x, y) != color.Black {
			return 0
		}
		return 1
	}
	var picture strings.Builder
	for y := -margin; y < size+margin; y += 2 {
		picture.WriteString("\x1b[30;107m")
		for x := -margin; x < size+margin; x++ {
			picture.WriteString([]string{" ", "▀", "▄", "█"}[dark(x, y)+2*dark(x, y+1)])
		}
		picture.WriteString("\x1b[0m\n")
	}
	return picture.String(), nil
}
