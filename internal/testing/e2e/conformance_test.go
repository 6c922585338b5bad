package e2e

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/testing/need"
)

// pairings holds, for each upstream and revision of the suite, the scored
// scenarios that may fail. docs/protocol.md says why.
var pairings = []struct {
	upstream, revision string
	scored             int
	cannotCross        []string
}{
	{"stdio", "2025-11-25", 30, nil},
	{"stdio", "2026-07-28", 37, nil},
	{"-stateless=false", "2025-11-25", 30, nil},
	{"-stateless", "2026-07-28", 37, nil},
	{"-stateless", "2025-11-25", 30, []string{
		"elicitation-sep1034-defaults", "elicitation-sep1330-enums", "tools-call-elicitation", "tools-call-sampling",
	}},
	{"-stateless=false", "2026-07-28", 37, []string{
		"input-required-result-basic-elicitation", "input-required-result-capability-check", "input-required-result-multi-round",
		"input-required-result-multiple-input-requests", "server-stateless",
	}},
}

func TestOfficialConformanceSuite(t *testing.T) {
	need.Programs(t, "conformance", "everything-server")
	for _, pairing := range pairings {
		t.Run(pairing.upstream+"/"+pairing.revision, func(t *testing.T) {
			s, launch := newSite(t), "command: everything-server"
			if pairing.upstream != "stdio" {
				launch = fmt.Sprintf("url: 'http://%s/mcp'", serveEverything(t, pairing.upstream))
			}
			s.configure(t, "mcpServers: {all: {"+launch+", prefix: '', trust: true}}\ngate: {auto_approve: critical}")
			suite := exec.Command("conformance", "server", "--url", s.serveHTTP(t), "--requirements", pairing.revision)
			suite.Dir = s.work
			out, _ := suite.CombinedOutput() // it exits 1 for a crossed pairing
			passed, failed := scoredScenarios(string(out))
			equal(t, "scored", len(passed)+len(failed), pairing.scored)
			unexpected := slices.DeleteFunc(failed, func(name string) bool { return slices.Contains(pairing.cannotCross, name) })
			equal(t, "failed", strings.Join(unexpected, " "), "")
			if t.Failed() {
				t.Logf("%s", out[max(0, bytes.Index(out, []byte(summaryHeading))):])
			}
		})
	}
}

const summaryHeading = "=== SUMMARY ==="

func scoredScenarios(report string) (passed, failed []string) {
	_, summary, _ := strings.Cut(report, summaryHeading)
	all, unscored, _ := strings.Cut(summary, "Not scored")
	for _, match := range regexp.MustCompile(`([✓✗]) (\S+):`).FindAllStringSubmatch(all, -1) {
		switch name := match[2]; {
		case strings.Contains(unscored, " "+name+" ("):
		case match[1] == "✓":
			passed = append(passed, name)
		default:
			failed = append(failed, name)
		}
	}
	slices.Sort(failed)
	return passed, failed
}

func TestInspectorListsAndCallsThroughBothFronts(t *testing.T) {
	needServers(t)
	need.Programs(t, "mcp-inspector")
	s := newSite(t)
	s.configure(t, "mcpServers: {files: {command: mcp-server-filesystem, args: [WORK], trust: true}}")
	notes := s.write(t, "notes.txt", "seen by the inspector")
	client := s.write(t, "client.json", string(encode(object{"mcpServers": object{"gate": object{
		"command": s.binary, "args": []string{"serve", "-c", s.config}, "env": object{"MCPGATE_STATE_DIR": s.state},
	}}})))
	for front, target := range map[string][]string{"stdio": {"--config", client, "--server", "gate"}, "http": {s.serveHTTP(t)}} {
		t.Run(front, func(t *testing.T) {
			inspect := func(args ...string) string {
				cmd := exec.Command("mcp-inspector", slices.Concat([]string{"--cli"}, target, args)...)
				cmd.Env = append(cmd.Environ(), "HOME="+t.TempDir())
				out, err := cmd.CombinedOutput()
				if err != nil {
					t.Fatalf("%v\n%s", err, out)
				}
				return string(out)
			}
			contains(t, inspect("--method", "tools/list"), `"files__read_text_file"`, `"files__write_file"`)
			contains(t, inspect("--method", "tools/call", "--tool-name", "files__read_text_file", "--tool-arg", "path="+notes), "seen by the inspector")
		})
	}
}

// serveHTTP starts the HTTP front and returns its URL.
func (s *site) serveHTTP(t *testing.T) string {
	t.Helper()
	var log mcptest.Buffer
	cmd, url := s.command("serve", "--http", "127.0.0.1:0"), regexp.MustCompile(`http://127\.0\.0\.1:\d+/mcp`)
	cmd.Stderr = &log
	startUntilTheEnd(t, cmd)
	eventually(t, "mcpgate to listen", func() bool { return url.MatchString(log.String()) })
	return url.FindString(log.String())
}

// serveEverything returns the address of a new everything-server. That cannot report a port, so it gets
// a free one below those that the system and the console hand out, which nothing takes meanwhile.
func serveEverything(t *testing.T, mode string) (address string) {
	t.Helper()
	port := 12000 + os.Getpid()%4000
	eventually(t, "a free port", func() bool {
		port++
		address = fmt.Sprint("127.0.0.1:", port)
		listener, err := net.Listen("tcp", address)
		return err == nil && listener.Close() == nil
	})
	startUntilTheEnd(t, exec.Command("everything-server", "-http", address, mode))
	eventually(t, "everything-server to listen", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return address
}

func startUntilTheEnd(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
}
