package gate

import (
	"fmt"
	"slices"
	"strings"
)

// Decision says what happens to a call.
type Decision string

// The decisions, from loosest to strictest.
const (
	Allow               Decision = "allow"                 // run it
	RunInSandbox        Decision = "run_in_sandbox"        // Allow on a sandboxed server, else ApprovalRequired
	AskUser             Decision = "ask_user"              // ask; the answer may be kept always
	ApprovalRequired    Decision = "approval_required"     // ask; the answer may be kept for the session at most
	RunAsDraftOnly      Decision = "run_as_draft_only"     // save it for a person to release
	RequireStrongerAuth Decision = "require_stronger_auth" // ask, with a passkey or one-time code
	Deny                Decision = "deny"                  // refuse it
)

var decisions = []Decision{Allow, RunInSandbox, AskUser, ApprovalRequired, RunAsDraftOnly, RequireStrongerAuth, Deny}

func (d Decision) check() error {
	if slices.Contains(decisions, d) {
		return nil
	}
	names := strings.Fields(strings.Trim(fmt.Sprint(decisions), "[]"))
	return fmt.Errorf("unknown decision %q: use one of %s", d, strings.Join(names, ", "))
}

// strictness orders decisions, with Allow at 0.
func (d Decision) strictness() int { return slices.Index(decisions, d) }

// asks reports whether d is a plain question, which a grant can answer.
func (d Decision) asks() bool { return d == AskUser || d == ApprovalRequired }

// needsTypedName reports whether a yes to a critical call needs the tool's name, typed.
func (d Decision) needsTypedName() bool { return d.asks() || d == RunAsDraftOnly }
