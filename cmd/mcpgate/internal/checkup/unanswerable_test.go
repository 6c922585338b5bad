package checkup

import (
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/proxy"
)

// The ways in which people can sign in.
const (
	alone       = ""
	keysOnly    = "api_keys: {ci: {sha256: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08, groups: [bots]}}\n"
	tokensOnly  = "public_url: https://gate.example\noidc: {issuer: 'https://id.example'}\n"
	withConsole = "public_url: https://gate.example\noidc: {issuer: 'https://id.example', client_id: console}\n"
)

// warning gives the message and fix of the findings of one kind.
func warning(t *testing.T, kind, settings string, enrolled bool, servers ...Server) (text string) {
	t.Helper()
	cfg, err := config.Parse("gate.yaml", []byte(settings+"\nmax_name: 48"))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range Check(cfg, servers, enrolled) {
		if f.Kind == kind {
			text += f.Message + "; " + f.Fix
		}
	}
	return text
}

func TestARuleThatNobodyCanAnswerIsNamed(t *testing.T) {
	const nobody, ownOnly, clientOnly = "nobody can approve", "only an approver's own", "approval: {via: [elicitation]}\n"
	for _, c := range []struct{ people, rule, want string }{
		{alone, "decision: ask_user", ""},
		{alone, "decision: ask_user, approvers: leads", nobody},
		{alone, "decision: ask_user, self_approval: false", nobody},
		{keysOnly, "decision: ask_user, self_approval: false", ""},
		{keysOnly, "decision: ask_user, approvers: leads", nobody},
		{keysOnly, "decision: ask_user, approvers: bots", ownOnly},
		{keysOnly, "decision: ask_user, approvers: bots, self_approval: false", nobody},
		{keysOnly, "decision: run_as_draft_only, approvers: bots", nobody},
		{keysOnly, "decision: require_stronger_auth, approvers: bots", nobody},
		{keysOnly + "approval: {via: [console]}\n", "decision: ask_user, approvers: bots", nobody},
		{tokensOnly, "decision: ask_user, approvers: leads", ownOnly},
		{withConsole, "decision: ask_user, approvers: leads, self_approval: false", ""},
		{withConsole + clientOnly, "decision: ask_user, approvers: leads, self_approval: false", nobody},
		{withConsole + clientOnly, "decision: run_as_draft_only, approvers: leads", ""},
	} {
		got := warning(t, "approvers", c.people+"gate: {rules: [{tool: pay, "+c.rule+"}]}", false)
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s%s: got %q, want %q", c.people, c.rule, got, c.want)
		}
	}
}

func TestTheAdviceOnFactorsFitsWhoCalls(t *testing.T) {
	bank := Server{Found: proxy.Server{Tools: []proxy.Tool{{Name: "pay", Verdict: gate.Verdict{Decision: gate.RequireStrongerAuth}}}}}
	for _, c := range []struct {
		people   string
		enrolled bool
		want     string
	}{{alone, false, "mcpgate enroll"}, {alone, true, ""}, {keysOnly, true, "oidc.client_id"}, {withConsole, false, ""}} {
		if got := warning(t, "factor", c.people, c.enrolled, bank); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%q, enrolled %t: got %q, want %q", c.people, c.enrolled, got, c.want)
		}
	}
}
