package policytest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/budget"
	"github.com/mcpgate/mcpgate/internal/document"
	"github.com/mcpgate/mcpgate/internal/dryrun"
	"github.com/mcpgate/mcpgate/internal/spelling"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// none is how a test expects no class or no rule.
const none = "none"

// Result is how one test went.
type Result struct {
	Test
	Got Outcome
	// Reason is the gate's for what it decided.
	Reason string
	// Failure says what was not as expected. It is empty if the test passed.
	Failure string
}

// Sources pairs the file's tool lists with the servers that they stand in for. If
// there are no servers, each list is that of a local one with default settings.
func (f *File) Sources(servers []config.Server, trust bool) ([]dryrun.Source, error) {
	var sources []dryrun.Source
	var known []string
	for _, server := range servers {
		known = append(known, server.Name)
	}
	for _, list := range f.lists {
		server := config.Server{Name: list.server, Prefix: list.server, Transport: config.Stdio, Trust: trust}
		switch i := slices.Index(known, list.server); {
		case i >= 0:
			server = servers[i]
		case list.server == "" && len(servers) == 1:
			server = servers[0]
		case list.server == "" && len(servers) > 1:
			return nil, document.InFile(f.path, list.at.Errorf("say whose tools these are: put them under one of %s", strings.Join(known, ", ")))
		case len(servers) > 0:
			return nil, document.InFile(f.path, list.at.Errorf("the config has no server %q; %s", list.server, spelling.OneOf(list.server, known)))
		}
		if slices.ContainsFunc(sources, func(s dryrun.Source) bool { return s.Server.Name == server.Name }) {
			return nil, document.InFile(f.path, list.at.Errorf("the tools of %q are given twice; join the two lists", server.Name))
		}
		if server.Disabled && server.Problem == nil {
			list.tools = nil
		}
		sources = append(sources, dryrun.Source{Server: server, Tools: list.tools})
	}
	return sources, nil
}

// CoveredBy reports whether c has every tool that the tests call.
func (f *File) CoveredBy(c dryrun.Catalogue) bool {
	unknown := func(call Call) bool { return c[call.Tool] == nil }
	return !slices.ContainsFunc(f.Tests, func(t Test) bool { return unknown(t.Call) || slices.ContainsFunc(t.Earlier, unknown) })
}

// Run decides the test's calls in a session of their own.
func (t Test) Run(ctx context.Context, policy *dryrun.Policy, tools dryrun.Catalogue) Result {
	s := session{policy: policy, tools: tools, principal: t.Principal, ledger: budget.New(nil)}
	s.history.Contacted = map[string]bool{}
	var verdict gate.Verdict
	for _, call := range slices.Concat(t.Earlier, []Call{t.Call}) {
		var err error
		if verdict, err = s.call(ctx, call); err != nil {
			return Result{Test: t, Failure: err.Error()}
		}
	}
	got := outcomeOf(verdict)
	return Result{Test: t, Got: got, Reason: verdict.Reason, Failure: t.Want.differences(got)}
}

func outcomeOf(v gate.Verdict) Outcome {
	o := Outcome{Decision: string(v.Decision), Class: string(v.Class), Rule: v.Rule, Status: string(v.Status)}
	if v.Level >= annotations.Low {
		o.Level = v.Level.String()
	}
	if v.Decision == gate.RunAsDraftOnly {
		o.Status = string(gate.Drafted)
	}
	return o
}

func (o Outcome) differences(got Outcome) string {
	var all []string
	for _, f := range []struct{ name, want, got string }{
		{"decision", o.Decision, got.Decision}, {"class", o.Class, got.Class}, {"level", o.Level, got.Level},
		{"rule", o.Rule, got.Rule}, {"status", o.Status, got.Status},
	} {
		if have := cmp.Or(f.got, none); f.want != "" && norm.NFC.String(f.want) != norm.NFC.String(have) {
			all = append(all, fmt.Sprintf("%s is %s, expected %s", f.name, have, f.want))
		}
	}
	return strings.Join(all, "; ")
}

// session is a client whose person says yes, once, to every question.
type session struct {
	policy    *dryrun.Policy
	tools     dryrun.Catalogue
	principal gate.Principal
	history   gate.History
	ledger    *budget.Ledger
}

func (s *session) call(ctx context.Context, c Call) (gate.Verdict, error) {
	tool := s.tools[c.Tool]
	if tool == nil {
		return gate.Verdict{}, fmt.Errorf("there is no tool %q; %s", c.Tool, spelling.Hint(c.Tool, s.tools.Names(), "`mcpgate tools` lists the tools"))
	}
	if c.Arguments == nil {
		c.Arguments = wire.Empty
	}
	facts := s.policy.Facts(c.Arguments, s.principal)
	facts.History = s.history
	v := tool.Decide(facts)
	if !v.Runs() && (v.Decision == gate.Deny || v.Decision == gate.RunAsDraftOnly) {
		return v, nil
	}
	err := s.spend(ctx, tool.Budgets())
	if spent, ok := errors.AsType[*budget.SpentError](err); ok {
		facts.Spent = spent.Error()
		return tool.Decide(facts), nil
	}
	s.history.Read(&v)
	for _, target := range v.Outbound {
		s.history.Contacted[target] = true
	}
	return v, err
}

// spend counts calls alone. A test's calls take no time, so all fall in one window.
func (s *session) spend(ctx context.Context, budgets []gate.Budget) error {
	var counted []gate.Budget
	seen := map[gate.Budget]bool{}
	for _, b := range budgets {
		if b = (gate.Budget{Tool: b.Tool, Calls: b.Calls}); !seen[b] {
			counted, seen[b] = append(counted, b), true
		}
	}
	hold, err := s.ledger.Reserve(ctx, budget.Caller{Principal: s.principal.Name}, counted)
	hold.Release()
	return err
}
