package main

import (
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/identity"
)

func keyCommand(*app) *cobra.Command {
	var groups []string
	cmd := &cobra.Command{
		Use:   "key NAME",
		Short: "Make an API key for the HTTP front",
		Long: "Key prints a new API key, and the entry for it under api_keys in the config.\n" +
			"The entry holds only a hash, and nothing is saved. To revoke the key, delete\n" +
			"its entry.",
		Example: "  mcpgate key ci --group builders",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			key, hash := identity.NewKey()
			entry := keyEntry{SHA256: hex.EncodeToString(hash[:]), Groups: groups}
			line, _ := json.Marshal(entry) // strings cannot fail, and JSON is YAML too
			out := newPrinter(cmd)
			out.row(struct {
				Name string `json:"name"`
				Key  string `json:"key"`
				keyEntry
			}{args[0], key, entry})
			if !out.json {
				fmt.Fprintf(out.out, "The key, shown only now:\n\n  %s\n\nAdd this under api_keys in the config:\n\n  %q: %s\n", key, args[0], line)
			}
			return out.flush()
		},
	}
	cmd.Flags().StringSliceVar(&groups, "group", nil, "a `group` that the key is in; may be repeated")
	addJSONFlag(cmd)
	return cmd
}

type keyEntry struct {
	SHA256 string   `json:"sha256"`
	Groups []string `json:"groups,omitempty"`
}
