package main

import (
	"errors"
	"fmt"
	"image/color"
	"strings"

	"github.com/boombuler/barcode/qr"
	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/factor"
	"github.com/mcpgate/mcpgate/internal/store"
)

func enrollCommand(a *app) *cobra.Command {
	var passkey bool
	cmd := &cobra.Command{
		Use:   "enroll",
		Short: "Add the passkey or one-time codes that critical calls need",
		Long: "Enroll sets up an authenticator app (TOTP) for calls that need stronger\n" +
			"authentication. Replacing it takes a code from the old one. With --passkey it\n" +
			"opens the console, where a browser can add a passkey.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if passkey {
				return a.showConsole(cmd, "security", false)
			}
			return a.withStore(enrollTOTP)(cmd, args)
		},
	}
	cmd.Flags().BoolVar(&passkey, "passkey", false, "add a passkey, in the browser")
	return cmd
}

func enrollTOTP(cmd *cobra.Command, _ []string, s *store.Store) error {
	ctx, factors := cmd.Context(), factor.New(s)
	t, err := openTerminal("enrolling")
	if err != nil {
		return err
	}
	proof, err := t.prove(ctx, factors, "You are enrolled already. To replace that, enter a code from your current authenticator:")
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
