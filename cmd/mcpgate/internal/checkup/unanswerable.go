package checkup

import (
	"slices"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/identity"
	"github.com/mcpgate/mcpgate/proxy"
)

const addTeamConsole = "set oidc.client_id, so that people can sign in to the console"

func hasTeamConsole(cfg *config.Config) bool { return cfg.OIDC != nil && cfg.OIDC.ClientID != "" }

// missingFactor finds the tools that need a second factor which no caller can have.
// A team's people enrol for themselves, in the console.
func (s *Server) missingFactor(cfg *config.Config, enrolled bool) []Finding {
	guarded := s.namesOf(func(t proxy.Tool) bool { return t.Verdict.Decision == gate.RequireStrongerAuth })
	switch team := identity.Team(cfg); {
	case len(guarded) == 0, hasTeamConsole(cfg), enrolled && !team:
		return nil
	case team:
		return []Finding{{Warning, "factor", s.Name, "callers cannot enrol a passkey or one-time code, so these are refused: " + summarize(guarded), addTeamConsole}}
	}
	return []Finding{{Warning, "factor", s.Name, "no passkey or one-time code is enrolled, so these are refused: " + summarize(guarded), "run `mcpgate enroll`"}}
}

// unanswerableRules finds the rules whose questions do not reach those who may approve them.
func unanswerableRules(cfg *config.Config) (found []Finding) {
	for i, rule := range cfg.Gate.Rules {
		if problem, fix := whyUnanswerable(cfg, rule); problem != "" {
			found = append(found, Finding{Warning, "approvers", ruleName(rule, i), problem, fix})
		}
	}
	return found
}

func whyUnanswerable(cfg *config.Config, rule gate.Rule) (problem, fix string) {
	const nobody = "nobody can approve its calls: "
	notSelf := rule.SelfApproval != nil && !*rule.SelfApproval
	// A draft is saved, and released, whatever approval.via says.
	reachesConsole := rule.Decision == gate.RunAsDraftOnly || slices.Contains(cfg.Approval.Via, config.Console)
	switch {
	case len(rule.Approvers) == 0 && !notSelf:
		return "", ""
	case !identity.Team(cfg):
		return nobody + "without oidc or api_keys there is one person, who is in no group", "remove approvers and self_approval, or set up a team"
	case len(rule.Approvers) > 0 && !hasTeamConsole(cfg):
		problem, fix = "members of "+summarize(rule.Approvers)+" have no console to answer in", addTeamConsole
	case !reachesConsole:
		problem, fix = "approval.via lacks console", "add console to approval.via"
	default:
		return "", ""
	}
	if !notSelf && callerCanApprove(cfg, rule) {
		return "only an approver's own calls can be approved: " + problem, fix
	}
	return nobody + problem, fix
}

// callerCanApprove reports whether some caller could be an approver, and be asked in their own client.
func callerCanApprove(cfg *config.Config, rule gate.Rule) bool {
	if rule.Decision == gate.RunAsDraftOnly || rule.Decision == gate.RequireStrongerAuth || !slices.Contains(cfg.Approval.Via, config.Elicitation) {
		return false
	}
	for _, key := range cfg.APIKeys {
		if slices.ContainsFunc(key.Groups, func(group string) bool { return slices.Contains(rule.Approvers, group) }) {
			return true
		}
	}
	return cfg.OIDC != nil // its groups are the provider's to know
}
