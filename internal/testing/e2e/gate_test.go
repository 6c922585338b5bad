package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const threeServers = `
mcpServers:
  files: {command: mcp-server-filesystem, args: ["WORK"], trust: true, scope: ["WORK/scratch"]}
  memory: {command: mcp-server-memory, env: {MEMORY_FILE_PATH: "WORK/memory.jsonl"}, trust: true}
  all: {command: mcp-server-everything, trust: true}
`

var once = object{"choice": "once"}

func TestGateInFrontOfRealServers(t *testing.T) {
	eachDriver(t, func(t *testing.T, d driver) {
		s := newSite(t)
		s.configure(t, threeServers)
		u := d.start(t, s.command("serve"), s.work)
		readsRunUnasked(t, s, u)
		writesNeedAYes(t, s, u)
		scopeSparesThePrompt(t, s, u)
		deletingNeedsTheTypedName(t, u)
		secretsAreDenied(t, s, u)
		contains(t, string(u.do("tools/list", object{})), `"files__write_file"`, `"memory__read_graph"`, `"all__echo"`)
		u.stop()

		var got []string
		for _, r := range s.audit(t) {
			fields := []string{r.Get("tool").Text(), r.Get("decision").Text(), r.Get("outcome").Text(), r.Get("approver").Text()}
			got = append(got, strings.TrimSpace(strings.Join(fields, " ")))
		}
		equal(t, "audit", strings.Join(got, "\n"), wantAudit)
		s.run(t, "audit", "verify")
	})
}

const wantAudit = `files__read_text_file allow ok
files__read_text_file allow tool_error
memory__read_graph allow ok
all__get-sum allow ok
files__write_file ask_user declined
files__write_file ask_user ok local (elicitation, once)
files__edit_file ask_user ok local (elicitation, once)
files__write_file allow ok
files__write_file ask_user declined
files__write_file ask_user declined
memory__create_entities ask_user ok local (elicitation, once)
memory__delete_entities approval_required declined
memory__read_graph allow ok
memory__delete_entities approval_required ok local (elicitation, once)
memory__read_graph allow ok
all__get-env deny denied
files__read_text_file deny denied
files__read_text_file deny denied
files__read_multiple_files deny denied`

func readsRunUnasked(t *testing.T, s *site, u *user) {
	notes := s.write(t, "notes.txt", "first line\n")
	contains(t, string(u.unasked("files__read_text_file", object{"path": notes})), "first line")
	equal(t, "a missing file", status(u.unasked("files__read_text_file", object{"path": notes + ".missing"})), "tool_error")
	contains(t, string(u.unasked("memory__read_graph", object{})), "entities")
	contains(t, string(u.unasked("all__get-sum", object{"a": 2, "b": 40})), "42")
}

func writesNeedAYes(t *testing.T, s *site, u *user) {
	path := filepath.Join(s.work, "plan.txt")
	write := object{"path": path, "content": "Ship on Friday\n"}
	result, _ := u.asked(nil, "files__write_file", write)
	equal(t, "a decline", status(result), "declined")
	equal(t, "the file after a decline", content(path), "absent")

	_, prompts := u.answering(func(string) object {
		equal(t, "the file while the prompt is open", content(path), "absent")
		return once
	}, "files__write_file", write)
	contains(t, strings.Join(prompts, ""), "files__write_file", "medium", "+Ship on Friday")
	equal(t, "the file after a yes", content(path), "Ship on Friday\n")

	_, prompt := u.asked(once, "files__edit_file", object{"path": path, "edits": []object{{"oldText": "Friday", "newText": "Monday"}}})
	contains(t, prompt, "-Ship on Friday", "+Ship on Monday")
	equal(t, "the file after an edit", content(path), "Ship on Monday\n")
}

func scopeSparesThePrompt(t *testing.T, s *site, u *user) {
	inside := s.write(t, "scratch/a.txt", "old")
	u.unasked("files__write_file", object{"path": inside, "content": "new"})
	equal(t, "a file in scope", content(inside), "new")

	outside, link := s.write(t, "outside.txt", "kept"), filepath.Join(s.work, "scratch", "link.txt")
	check(t, os.Symlink(outside, link))
	for _, path := range []string{filepath.Dir(inside) + "/../outside.txt", link} {
		u.asked(nil, "files__write_file", object{"path": path, "content": "lost"})
		equal(t, path, content(outside), "kept")
	}
}

func deletingNeedsTheTypedName(t *testing.T, u *user) {
	const tool = "memory__delete_entities"
	u.asked(once, "memory__create_entities", object{"entities": []object{{"name": "Lisbon", "entityType": "city", "observations": []string{}}}})
	remembered := func() bool { return strings.Contains(string(u.unasked("memory__read_graph", object{})), "Lisbon") }

	result, prompt := u.asked(object{"choice": "once", "confirm": "yes"}, tool, object{"entityNames": []string{"Lisbon"}})
	contains(t, prompt, "critical", "Lisbon")
	equal(t, "a wrong name", status(result), "declined")
	equal(t, "remembered after a wrong name", remembered(), true)

	u.asked(object{"choice": "once", "confirm": tool}, tool, object{"entityNames": []string{"Lisbon"}})
	equal(t, "remembered after the right name", remembered(), false)
}

func secretsAreDenied(t *testing.T, s *site, u *user) {
	secret, link := s.write(t, ".env", "PASSWORD=dummy\n"), filepath.Join(s.work, "harmless.txt")
	check(t, os.Symlink(secret, link))
	equal(t, "get-env", status(u.unasked("all__get-env", object{})), "denied")
	equal(t, "a secret file", status(u.unasked("files__read_text_file", object{"path": secret})), "denied")
	equal(t, "a link to one", status(u.unasked("files__read_text_file", object{"path": link})), "denied")
	equal(t, "one of several", status(u.unasked("files__read_multiple_files", object{"paths": []string{"notes.txt", "harmless.txt"}})), "denied")
}

func TestTrustIsAskedForOnceAndKept(t *testing.T) {
	eachDriver(t, func(t *testing.T, d driver) {
		s := newSite(t)
		s.configure(t, `mcpServers: {files: {command: mcp-server-filesystem, args: ["WORK"]}}`)
		read := object{"path": s.write(t, "notes.txt", "first line\n")}
		u := d.start(t, s.command("serve"), s.work)
		u.asked(once, "files__read_text_file", read)
		result, prompt := u.asked(object{"choice": "trust"}, "files__read_text_file", read)
		contains(t, prompt, "not trusted", "10 of them would then run unasked")
		contains(t, string(result), "first line")
		equal(t, "another read", status(u.unasked("files__list_directory", object{"path": s.work})), "ok")
		u.stop()

		u = d.start(t, s.command("serve"), s.work)
		contains(t, string(u.unasked("files__read_text_file", read)), "first line")
		u.asked(nil, "files__write_file", object{"path": read["path"], "content": "trust is not a yes"})
	})
}
