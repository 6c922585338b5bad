package gate_test

import (
	"fmt"
	"strings"
	"testing"

	a "github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

const guid, otherGUID = "0f1e2d3c-4b5a-4978-8796-a5b4c3d2e1f0", "11111111-2222-4333-8444-555555555555"

// decideFor judges a write, which asks unless the rule applies.
func decideFor(t *testing.T, r gate.Rule, name string, groups ...string) gate.Verdict {
	return bindClass(t, rules(r), a.WriteInternal, trusted).Decide(gate.Call{Principal: gate.Principal{Name: name, Groups: groups}})
}

func TestOtherSpellingsOfAGroupTightenAndNeverLoosen(t *testing.T) {
	for _, c := range []struct {
		named        string
		same, others []string
	}{
		{"contractors", of("/contractors", "/org/contractors", "/contractors/acme", "Contractors", " contractors", "ｃontractors",
			"CN=Contractors,OU=Groups,DC=corp,DC=example", "cn = contractors, dc=x", `CORP\Contractors`, "contractors@corp.example",
			"acme:contractors", "urn:corp:group:contractors", guid, strings.ToUpper(guid), "S-1-5-21-1-2-1104", "00g1emaKYZTWRYYRRTSK", "4711"),
			of("ex-contractors", "/contractors-alumni", "former contractors", "CN=Staff,DC=contractors", "/tenants/"+guid, "/", "")},
		{"/org/contractors", of("contractors", "/ORG/contractors/acme", "org/contractors", "CN=contractors"), of("/other/contractors", "/org", "/org/staff")},
		{`CORP\contractors`, of(`corp\Contractors`, "contractors"), of(`OTHER\contractors`)},
		{"CN=Contractors,DC=corp", of("cn=contractors, dc=corp", "contractors"), of("CN=Staff,DC=corp")},
		{"Temps, EU", of(`CN=Temps\, EU,DC=corp`), of("Temps")},
		{"ext-*", of("/org/EXT-acme"), of("/next-acme")},
		{"/partners/*", of("/Partners/acme"), of("staff", "/org/staff")},
		{"*@partner.example", of("Ops@Partner.example"), of("staff", "ops@corp.example")},
		{guid, of(strings.ToUpper(guid)), of(otherGUID, "staff")},
	} {
		forms := of(gate.Rule{Group: of(c.named)})
		if !strings.Contains(c.named, "*") {
			forms = append(forms, gate.Rule{When: fmt.Sprintf("%q in principal.groups", c.named)})
		}
		for _, r := range forms {
			for want, groups := range map[gate.Decision][]string{gate.Deny: c.same, gate.AskUser: c.others} {
				for _, group := range groups {
					r.Decision = gate.Deny
					expect(t, fmt.Sprint("deny ", r.Group, r.When, " for ", group), decideFor(t, r, "user:u", group), want)
					r.Decision = gate.Allow
					expect(t, fmt.Sprint("allow ", r.Group, r.When, " for ", group), decideFor(t, r, "user:u", group), gate.AskUser)
				}
			}
		}
	}
}

func TestAnAllowForNonMembersLeavesOutOtherSpellings(t *testing.T) {
	r := gate.Rule{When: `!("contractors" in principal["groups"])`, Decision: gate.Allow}
	for group, want := range map[string]gate.Decision{"/contractors": gate.AskUser, guid: gate.AskUser, "/staff": gate.Allow} {
		expect(t, group, decideFor(t, r, "user:u", group), want)
	}
	both := gate.Rule{When: `"a" in principal.groups && "b" in principal.groups`, Decision: gate.Deny}
	expect(t, "both", decideFor(t, both, "user:u", "/a", "/b"), gate.Deny)
	expect(t, "one", decideFor(t, both, "user:u", "/a"), gate.AskUser)
}

func TestIDsAgainstANamedDeny(t *testing.T) {
	named := gate.Rule{Group: of("contractors"), Decision: gate.Deny, Reason: "No contractors."}
	if v := decideFor(t, named, "user:u", "staff", guid); v.Decision != gate.Deny || !strings.Contains(v.Reason, "add the group's id to the rule") {
		t.Errorf("%s: %s", v.Decision, v.Reason)
	}
	if v := decideFor(t, named, "user:u", "/contractors", guid); v.Decision != gate.Deny || strings.Contains(v.Reason, "ids") {
		t.Errorf("a known member: %s: %s", v.Decision, v.Reason)
	}
	expect(t, "an API key", decideFor(t, named, "key:ci", guid), gate.AskUser)
	expect(t, "a year among names", decideFor(t, named, "user:u", "staff", "2024"), gate.AskUser)
	expect(t, "no groups", decideFor(t, named, "user:u"), gate.AskUser)
	named.Group = append(named.Group, guid)
	expect(t, "its id", decideFor(t, named, "user:u", guid), gate.Deny)
	expect(t, "another id", decideFor(t, named, "user:u", otherGUID), gate.AskUser)
}

func TestAPrincipalInAnotherCaseOnlyTightens(t *testing.T) {
	for decision, want := range map[gate.Decision]gate.Decision{gate.Deny: gate.Deny, gate.Allow: gate.AskUser} {
		expect(t, decision, decideFor(t, gate.Rule{Principal: of("user:ann@a.example"), Decision: decision}, "user:Ann@A.example"), want)
	}
}
