package gate_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	a "github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

func TestCommandRules(t *testing.T) {
	tool := bind(t, rules(
		gate.Rule{Command: of("make", "git", "go test"), Decision: gate.Allow},
		gate.Rule{Command: of("npm publish"), Decision: gate.Deny},
		gate.Rule{Path: of("~/work/**"), Decision: gate.Allow},
	), runShell, trusted)
	for command, want := range map[string]gate.Decision{
		"make test | sort":          gate.Allow,
		"git -C sub push":           gate.Allow,
		"go test ./... 2>/dev/null": gate.Allow,
		"make > out.log":            gate.Allow,
		"make > /srv/out.log":       gate.ApprovalRequired,
		"git commit -m 'fix .env'":  gate.Allow,
		"git push --force":          gate.ApprovalRequired,
		"go run .":                  gate.ApprovalRequired,
		"python3 a.py":              gate.ApprovalRequired,
		"./make":                    gate.ApprovalRequired,
		"LD_PRELOAD=x make":         gate.ApprovalRequired,
		"make > ~/.bashrc":          gate.ApprovalRequired,
		"make 'open":                gate.ApprovalRequired,
		"X=1 /usr/bin/npm publish":  gate.Deny,
	} {
		expect(t, command, tool.Decide(call("command", command)), want)
	}
}

func TestCommandWithPathAndClass(t *testing.T) {
	clean := gate.Rule{Command: of("rm"), Path: of("~/work/build/**"), Class: of(a.Destructive, a.ProcessExecution), Decision: gate.Allow}
	tool := bind(t, rules(clean), runShell, trusted)
	for command, runs := range map[string]bool{
		"rm -rf build": true, "cd build && rm a": true,
		"rm -rf build src": false, "rm -rf build/../src": false, "rm -rf build/$X": false, "rm -rf build/*": false, "sudo rm -rf build": false,
	} {
		if v := tool.Decide(call("command", command)); v.Runs() != runs {
			t.Errorf("%s: %s (%s)", command, v.Decision, v.Reason)
		}
	}
}

func TestAllowedPartsDoNotPrompt(t *testing.T) {
	tool := bind(t, rules(gate.Rule{Command: of("ls", "sort"), Decision: gate.Allow}), runShell, untrusted)
	expect(t, "pipe", tool.Decide(call("command", "ls | sort")), gate.Allow)
	expect(t, "redirection", tool.Decide(call("command", "ls 2>/dev/null | sort")), gate.Allow)
	expect(t, "a write", tool.Decide(call("command", "ls > /srv/list")), gate.ApprovalRequired)
	if v := tool.Decide(call("command", "ls | uniq | sort")); v.Runs() || !strings.Contains(v.Reason, `"uniq"`) {
		t.Errorf("the part that needs approval is not named: %+v", v)
	}
}

func TestDenyFindsEveryCommand(t *testing.T) {
	tool := bind(t, rules(gate.Rule{Decision: gate.Allow}, gate.Rule{Command: of("git push"), Decision: gate.Deny}), runShell, trusted)
	for _, command := range of("make test && git push", "make test; git push", "make test\ngit push", "echo $(git push)", "sh -c 'git push'") {
		expect(t, command, tool.Decide(call("command", command)), gate.Deny)
	}
	expect(t, "argv", tool.Decide(call("command", "git", "args", of("push"))), gate.Deny)
	expect(t, "stdin", tool.Decide(call("command", "sh", "stdin", "git push")), gate.Deny)
	for _, command := range of("git 'push", "git $VERB", strings.Repeat(" ", 1<<20)+"git push") {
		if v := tool.Decide(call("command", command)); v.Runs() || v.Keep != gate.KeepNever {
			t.Errorf("%.20q: %+v", command, v)
		}
	}
}

func TestPathAndHostRules(t *testing.T) {
	p := rules(
		gate.Rule{Path: of("~/work/a/**", "*.md"), Decision: gate.Allow},
		gate.Rule{Path: of("~/work/b"), Decision: gate.Allow},
		gate.Rule{Path: of("/data/**", "payroll/*"), Decision: gate.Deny},
		gate.Rule{Host: of("*.example.com", "example.com"), Decision: gate.Allow},
		gate.Rule{Host: of("10.0.0.1"), Decision: gate.Deny},
	)
	for _, row := range []struct {
		def  a.Tool
		call gate.Call
		want gate.Decision
	}{
		{moveFile, call("source", "a/x.txt", "destination", "b/x.txt"), gate.Allow},
		{moveFile, call("source", "a/x", "destination", "c/x"), gate.AskUser},
		{writeFile, call("path", "doc/x.md"), gate.Allow},
		{writeFile, call("path", "/etc/x.md"), gate.AskUser},
		{writeFile, call("path", "a/link/x"), gate.AskUser},
		{writeFile, call("path", "a/.env"), gate.Deny},
		{readFiles, call("paths", of("a/x", "/DATA/x")), gate.Deny},
		{readFile, call("path", "/mnt/data/x"), gate.Deny},
		{readFile, call("path", "/x/payroll/may"), gate.Deny},
		{runShell, call("command", "grep -r x /mnt"), gate.Deny},
		{runShell, call("command", "cat /dat?/x"), gate.Deny},
		{fetch, call("url", "https://API.example.com./x"), gate.Allow},
		{fetch, call("url", "https://example.com@other.test/"), gate.ApprovalRequired},
		{fetch, call("url", `https://example.com\@other.test/`), gate.ApprovalRequired},
		{fetch, call("url", "http://0xa000001/"), gate.Deny},
		{sendMail, call("to", "a@example.com"), gate.Allow},
		{sendMail, call("to", "a@example.com", "cc", of("b@other.test")), gate.ApprovalRequired},
	} {
		row.call.Disk = links(map[string]string{"/data": "/mnt/data", "/home/u/work/a/link": "/srv"})
		expect(t, row.call.Arguments, bind(t, p, row.def, trusted).Decide(row.call), row.want)
	}
}

func TestLooseningNeedsTheClass(t *testing.T) {
	for _, class := range of(a.Destructive, a.SecuritySensitive, a.WriteLocal) {
		p := gate.Policy{Matrix: map[a.Class]gate.Decision{a.WriteLocal: gate.Deny}, Rules: of(gate.Rule{Decision: gate.Allow})}
		if bindClass(t, p, class, trusted).Decide(gate.Call{}).Runs() {
			t.Errorf("%s is loosened without being named", class)
		}
		p.Rules = append(p.Rules, gate.Rule{Class: of(class), Decision: gate.Allow})
		expect(t, class, bindClass(t, p, class, trusted).Decide(gate.Call{}), gate.Allow)
	}
}

func TestConditions(t *testing.T) {
	c := gate.Call{Arguments: []byte(`{"n":9007199254740995,"x":1.5,"db":"prod","l":[` + strings.Repeat("1,", 99_999) + `1]}`),
		Principal: gate.Principal{Name: "ann", Groups: of("ops")}}
	for when, want := range map[string][2]gate.Decision{ // under an allow rule, and under a deny rule
		`args.n == 9007199254740995 && args.x > 1`:                                  {gate.Allow, gate.Deny},
		`args.n == 9007199254740996`:                                                {gate.AskUser, gate.AskUser},
		`tool == "s__tool" && server == "s" && class == "write_internal"`:           {gate.Allow, gate.Deny},
		`level == "medium" && principal.name == "ann" && "ops" in principal.groups`: {gate.Allow, gate.Deny},
		`args.missing == 1`:                    {gate.AskUser, gate.Deny},
		`args.db`:                              {gate.AskUser, gate.Deny},
		`args.l.all(i, args.l.all(j, i == j))`: {gate.AskUser, gate.Deny},
	} {
		for i, decision := range of(gate.Allow, gate.Deny) {
			expect(t, when, bindClass(t, rules(gate.Rule{When: when, Decision: decision}), a.WriteInternal, trusted).Decide(c), want[i])
		}
	}
	failing := rules(gate.Rule{When: "args.missing == 1", Decision: gate.AskUser})
	expect(t, "an error never loosens", bindClass(t, failing, a.Communication, trusted).Decide(c), gate.ApprovalRequired)
	expect(t, "baseline", bindClass(t, failing, a.ReadOnly, trusted).Baseline(c), gate.Allow)
}

func TestPrincipalsAndApprovers(t *testing.T) {
	p := rules(
		gate.Rule{Group: of("interns"), Decision: gate.Deny},
		gate.Rule{Principal: of("*@a.example"), Decision: gate.AskUser, Approvers: of("sre", "dba")},
		gate.Rule{Principal: of("ann@*"), Decision: gate.ApprovalRequired, Approvers: of("dba", "leads"), SelfApproval: new(false)},
		gate.Rule{Principal: of("bo@*"), Decision: gate.AskUser, Approvers: of("legal")},
	)
	tool := bindClass(t, p, a.ReadOnly, trusted)
	v := tool.Decide(gate.Call{Principal: gate.Principal{Name: "ann@a.example"}, Grants: of(gate.Grant{Tool: plain.Name, Class: a.ReadOnly})})
	if v.Decision != gate.ApprovalRequired || !slices.Equal(v.Approvers, of("dba")) || !v.NoSelfApproval || v.Keep != gate.KeepNever {
		t.Errorf("%+v", v)
	}
	expect(t, "no common group", tool.Baseline(gate.Call{Principal: gate.Principal{Name: "bo@a.example"}}), gate.Deny)
	expect(t, "group", tool.Baseline(gate.Call{Principal: gate.Principal{Groups: of("x", "interns")}}), gate.Deny)
	expect(t, "anyone else", tool.Baseline(gate.Call{Principal: gate.Principal{Name: "cy"}}), gate.Allow)
}

func TestPolicyErrorsSayWhere(t *testing.T) {
	second := func(r gate.Rule) gate.Policy { return rules(gate.Rule{Decision: gate.Deny}, r) }
	for want, p := range map[string]gate.Policy{
		"mode:":              {Mode: "off"},
		"auto_approve:":      {AutoApprove: "all"},
		"matrix.reads:":      {Matrix: map[a.Class]gate.Decision{"reads": gate.Allow}},
		"budgets[0]:":        {Budgets: of(gate.Budget{})},
		"budgets[0].calls:":  {Budgets: of(gate.Budget{Calls: -1})},
		"rules[1].decision:": second(gate.Rule{}),
		"rules[1].tool:":     second(gate.Rule{Decision: gate.Deny, Tool: of("[")}),
		"rules[1].path:":     second(gate.Rule{Decision: gate.Deny, Path: of("")}),
		"rules[1].host:":     second(gate.Rule{Decision: gate.Deny, Host: of("https://a.example")}),
		"rules[1].command:":  second(gate.Rule{Decision: gate.Deny, Command: of("git *")}),
		"rules[1].class:":    second(gate.Rule{Decision: gate.Deny, Class: of[a.Class]("bad")}),
		"rules[1].when:":     second(gate.Rule{Decision: gate.Deny, When: "arg.x == 1"}),
	} {
		var located *gate.PolicyError
		if _, err := gate.New(p, host); !errors.As(err, &located) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRulesMatchEverySpelling(t *testing.T) {
	for rule, command := range map[string]string{
		"gh -R org/x pr merge":                     "gh -R org/x pr merge 1",
		"gh pr --repo org/x":                       "gh pr --repo org/x merge 1",
		"az --subscription prod":                   "az --subscription prod vm start -n a",
		"aws ec2 --region a run-instances":         "aws --profile b ec2 --region a run-instances",
		"kubectl --context prod apply":             "nice kubectl --context prod apply -k a",
		"git -C a commit":                          "git -C a commit -m b",
		"pip -q install":                           "pip -q install a",
		"uv -q run pytest":                         "uv -q run pytest",
		"timeout 5 gh -R org/x pr merge":           "timeout 5 gh -R org/x pr merge 1",
		"docker compose -p prod up":                "docker compose -p prod up -d",
		"gcloud compute --project a instances add": "gcloud -q compute --project a instances add",
	} {
		for _, decision := range of(gate.Deny, gate.Allow) {
			tool := bind(t, rules(gate.Rule{Command: of(rule), Decision: decision}), runShell, trusted)
			expect(t, rule, tool.Decide(call("command", command)), decision)
		}
	}
	for rule, command := range map[string]string{
		"gcloud compute instances stop": "gcloud -q beta compute instances stop a",
		"gcloud run deploy":             "gcloud alpha run deploy a",
		"git push":                      "xargs git push",
	} {
		for decision, want := range map[gate.Decision]gate.Decision{gate.Deny: gate.Deny, gate.Allow: gate.ApprovalRequired} {
			tool := bind(t, rules(gate.Rule{Command: of(rule), Decision: decision}), runShell, trusted)
			expect(t, command, tool.Decide(call("command", command)), want)
		}
	}
}

func TestAnotherTargetWidensNothing(t *testing.T) {
	for _, row := range []struct {
		rule             string
		covered, outside []string
	}{
		{"aws s3 mb", of("aws --profile a s3 mb", "AWS_PROFILE=a aws s3 ls", "export AWS_REGION=a; aws s3 ls"),
			of("AWS_PROFILE=a aws s3 mb", "env AWS_REGION=a aws s3 mb", "export AWS_PROFILE=a; aws s3 mb", "AWS_PROFILE=a sh -c 'aws s3 mb'",
				"for a in 1 2; do aws s3 mb; export AWS_PROFILE=a; done", "aws s3 --profile a mb")},
		{"npx cdk deploy", nil, of("AWS_PROFILE=a npx cdk deploy")},
		{"docker start", of("docker --context a ps", "DOCKER_CONTEXT=a docker ps"), of("docker --context a start b", "docker -ca start b", "DOCKER_CONTEXT=a docker start b")},
		{"docker compose up", of("docker compose -p a up"), of("docker -c a compose up", "COMPOSE_PROJECT_NAME=a docker compose up")},
		{"gcloud app deploy", of("gcloud --project a app deploy"), of("gcloud --account a app deploy", "gcloud --configuration=a app deploy", "CLOUDSDK_CORE_PROJECT=a gcloud app deploy")},
		{"gh pr merge", of("gh -R a/b pr list"), of("gh -R a/b pr merge", "gh pr --repo=a/b merge")},
		{"az vm start", of("az -o json vm start"), of("az --subscription a vm start")},
		{"helm upgrade", of("helm -n a upgrade"), of("HELM_NAMESPACE=a helm upgrade")},
	} {
		byRule := bind(t, rules(gate.Rule{Command: of(row.rule), Decision: gate.Allow}), runShell, trusted)
		denied := bind(t, rules(gate.Rule{Command: of(row.rule), Decision: gate.Deny}), runShell, trusted)
		byGrant := bind(t, gate.Policy{}, runShell, trusted)
		grants := byGrant.Decide(call("command", row.rule)).Offer
		for _, command := range slices.Concat(of(row.rule), row.covered, row.outside) {
			c, want := call("command", command), !slices.Contains(row.outside, command)
			if v := byRule.Decide(c); v.Runs() != want {
				t.Errorf("with a rule, %s: %s (%s)", command, v.Decision, v.Reason)
			}
			if !want {
				expect(t, command, denied.Decide(c), gate.Deny)
			}
			if c.Grants = grants; byGrant.Decide(c).Runs() != want {
				t.Errorf("with %v, %s: runs is not %v", grants, command, want)
			}
		}
	}
}

func TestRulesOnWrappers(t *testing.T) {
	wrappers := of("env", "timeout", "xargs", "bash", "sudo")
	commands := of("env A=1 make", "nice timeout 5 make", "ls | xargs wc", "bash -c 'ls; ls'", "bash -c '> a'", "sh -c 'sudo ls'")
	denies := bind(t, rules(gate.Rule{Command: wrappers, Decision: gate.Deny}), runShell, trusted)
	for _, command := range commands {
		expect(t, command, denies.Decide(call("command", command)), gate.Deny)
	}
	expect(t, "an operand", denies.Decide(call("command", "echo env bash")), gate.Allow)

	classes := of(a.PrivilegedAdmin, a.ProcessExecution)
	allows := bind(t, rules(
		gate.Rule{Command: wrappers, Class: classes, Decision: gate.Allow},
		gate.Rule{Command: of("sudo apt-get update", "sudo nice", "timeout 5 go test"), Class: classes, Decision: gate.Allow},
		gate.Rule{Command: of("sudo make"), Decision: gate.Allow},
	), runShell, trusted)
	for command, runs := range map[string]bool{
		"sudo apt-get update -q": true, "timeout 5 go test ./...": true,
		"env make": false, "timeout 5 make": false, "bash -c make": false, "sudo make": false, "sudo nice make": false,
		"sudo apt-get upgrade": false, "sudo -u other apt-get update": false, "sudo apt-get update; make": false,
		"sudo apt-get update $X": false, "sudo ./apt-get update": false,
	} {
		if v := allows.Decide(call("command", command)); v.Runs() != runs {
			t.Errorf("%s: %s (%s)", command, v.Decision, v.Reason)
		}
	}
}
