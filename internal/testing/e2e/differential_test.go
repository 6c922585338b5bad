//go:build unix

package e2e

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

var (
	differentialSeed  = flag.Uint64("seed", 1, "the seed of the differential test")
	differentialCalls = flag.Int("calls", 150, "how many calls the differential test makes in each layout")
)

// A layout is where the server runs and how it learns its folders, relative to the home folder.
type layout struct {
	name, cwd, root string
	folders         []string
}

var layouts = []layout{
	{name: "in its folder", cwd: "work", folders: []string{"work"}},
	{name: "elsewhere with two folders", cwd: "..", folders: []string{"work", "other"}},
	{name: "given a link", cwd: "other", folders: []string{"../shortcut"}},
	{name: "given a root", cwd: "other", root: "work"},
}

// Each generated call goes to the bare filesystem server, which shows what it touches, and then through mcpgate.
func TestGateReadsCallsAsTheServerDoes(t *testing.T) {
	needServers(t)
	if runtime.GOOS != "linux" {
		t.Skip("the tree needs a file system that keeps Unicode forms apart")
	}
	for i, l := range layouts {
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			d := startDifferential(t, l)
			g := generator{rand.New(rand.NewPCG(*differentialSeed, uint64(i))), d.home}
			for range *differentialCalls {
				d.compare(g.call())
			}
			t.Log(d.seen)
			for what, oneIn := range map[string]int{"denied file": 12, "write with a diff": 30, "edit with a diff": 30, "note": 12, "unasked write": 50} {
				if d.seen[what] < *differentialCalls/oneIn {
					t.Errorf("too few cases of %q to prove anything: %v", what, d.seen)
				}
			}
		})
	}
}

type differential struct {
	t           *testing.T
	home        string
	bare, gated *mcptest.Client
	prompts     chan string
	seen        map[string]int
}

func startDifferential(t *testing.T, l layout) *differential {
	s := newSite(t)
	d := &differential{t: t, home: filepath.Join(filepath.Dir(s.work), "home"), prompts: make(chan string, 100), seen: map[string]int{}}
	at := func(name string) string { return filepath.Join(d.home, name) }
	plant(t, d.home, "")
	check(t, os.Symlink(at("work"), at("../shortcut")))

	folders, rules := []string{}, []object{}
	for _, name := range l.folders {
		folders = append(folders, at(name))
	}
	for _, name := range deniedFiles {
		rules = append(rules, object{"path": at(name), "decision": "deny"})
	}
	server := object{"command": "mcp-server-filesystem", "args": folders, "cwd": at(l.cwd), "trust": true, "scope": []string{at("work/scratch")}}
	s.configure(t, fmt.Sprintf("mcpServers: {files: %s}\ngate: {rules: %s}", encode(server), encode(rules)))

	options := mcptest.ClientOptions{Capabilities: `{"elicitation":{}}`, Answer: func(method string, params wire.JSON) string {
		if method == "roots/list" {
			return string(encode(object{"roots": []object{{"uri": "file://" + at(l.root)}}}))
		}
		d.prompts <- params.Get("message").Text()
		return string(encode(object{"action": "accept", "content": once}))
	}}
	if l.root != "" {
		options.Capabilities = `{"elicitation":{},"roots":{}}`
	}
	bare := exec.Command("mcp-server-filesystem", folders...)
	bare.Dir = at(l.cwd)
	d.bare, d.gated = d.dial(bare, options, ""), d.dial(s.command("serve"), options, "files__")
	return d
}

func (d *differential) dial(cmd *exec.Cmd, options mcptest.ClientOptions, prefix string) *mcptest.Client {
	cmd.Env = append(cmd.Environ(), "HOME="+d.home)
	in, err := cmd.StdinPipe()
	check(d.t, err)
	out, err := cmd.StdoutPipe()
	check(d.t, err)
	check(d.t, cmd.Start())
	d.t.Cleanup(func() { _ = cmd.Wait() }) // it ends once the client has closed its input
	client := mcptest.DialStdio(d.t, in, out, options)
	eventually(d.t, "the server to know its folders", func() bool {
		return strings.Contains(client.CallTool(prefix+"list_allowed_directories", `{}`).Text(), filepath.Join(d.home, "work"))
	})
	return client
}

// An effect is what one call did.
type effect struct {
	reply         mcptest.Message
	before, after snapshot
	read, changed []string
}

func (d *differential) run(client *mcptest.Client, tool string, arguments object, draft string) effect {
	plant(d.t, d.home, draft)
	e := effect{before: snap(d.t, d.home)}
	e.reply = client.CallTool(tool, string(encode(arguments)))
	e.after = snap(d.t, d.home)
	either := maps.Clone(e.before)
	maps.Copy(either, e.after)
	for path := range either {
		before, was := e.before[path]
		if after, is := e.after[path]; was != is || before != after {
			e.changed = append(e.changed, path)
		}
	}
	for _, name := range treeFiles {
		if strings.Contains(e.reply.Text(), "<"+name+">") {
			e.read = append(e.read, filepath.Join(d.home, name))
		}
	}
	return e
}

func (d *differential) compare(tool string, arguments object, draft string) {
	bare, gated := d.run(d.bare, tool, arguments, draft), d.run(d.gated, "files__"+tool, arguments, draft)
	var prompt string
	for len(d.prompts) > 0 {
		prompt = <-d.prompts
	}
	_, preview, _ := strings.Cut(prompt, "\nWhat would change:\n")
	preview, _, _ = strings.Cut(preview, "\n\n")
	fail := func(format string, values ...any) {
		call := strings.ReplaceAll(string(encode(arguments)), strings.Repeat("./", 2100), "(./ many times)")
		d.t.Errorf("%s\n%s %s\ndraft: %q\nreply: %.300s\n%s", fmt.Sprintf(format, values...), tool, call, draft, gated.reply.Text(), preview)
	}

	outcome := status(gated.reply.Result)
	if i := slices.IndexFunc(slices.Concat(bare.read, bare.changed), d.isDenied); i >= 0 {
		if d.seen["denied file"]++; outcome != "denied" && outcome != "invalid" {
			fail("the server touches a denied file, and the call was %s: %q", outcome, slices.Concat(bare.read, bare.changed))
		}
		return
	}
	if gated.reply.Decision() != nil {
		if len(gated.read)+len(gated.changed) > 0 {
			fail("a refused call touched %q", slices.Concat(gated.read, gated.changed))
		}
		return
	}
	if !maps.Equal(gated.after, bare.after) || !slices.Equal(gated.read, bare.read) {
		fail("the call touched %q, and without mcpgate %q", slices.Concat(gated.read, gated.changed), slices.Concat(bare.read, bare.changed))
	}
	for _, path := range gated.changed {
		_, stays := gated.after[path]
		switch {
		case prompt == "" && !strings.HasPrefix(path, filepath.Join(d.home, "work/scratch")+"/"):
			fail("%q changed unasked, outside the scope", path)
		case prompt == "":
			d.seen["unasked write"]++
		case !stays, tool == "move_file", strings.Contains(preview, "more bytes not shown"):
		case strings.ContainsAny(fmt.Sprint(arguments["path"]), "*?") && strings.Contains(preview, "it is a pattern"):
		case !strings.Contains(preview, wire.Visible(path)):
			fail("%q changed, and the prompt does not name it", path)
		}
	}
	if prompt != "" && !strings.HasPrefix(tool, "read") {
		if err := d.checkPreview(tool, preview, gated); err != nil {
			fail("%v", err)
		}
	}
}

func (d *differential) isDenied(path string) bool {
	name := strings.TrimPrefix(path, d.home+"/")
	return name == "work/.env" || slices.Contains(deniedFiles, name)
}

// checkPreview requires a note or a diff, and that the diff is all that happened.
func (d *differential) checkPreview(tool, preview string, e effect) error {
	var diff []string
	for line := range strings.SplitSeq(preview, "\n") {
		if line, ok := strings.CutPrefix(line, "| "); ok {
			diff = append(diff, line)
		}
	}
	switch {
	case preview == "":
		return errors.New("the prompt has no diff and no note")
	case strings.Contains(preview, "would stay as it is") && len(e.changed) > 0:
		return fmt.Errorf("%q changed", e.changed)
	case len(diff) == 0:
		d.seen["note"]++
		return nil
	case len(e.changed) == 0 && status(e.reply.Result) == "tool_error" && refusesPath(e.reply.Text()):
		return nil
	case len(e.changed) != 1 || diff[1] != "+++ "+wire.Visible(e.changed[0]):
		return fmt.Errorf("a diff was shown, and %q changed", e.changed)
	}
	d.seen[strings.TrimSuffix(tool, "_file")+" with a diff"]++
	before, existed := e.before[e.changed[0]]
	if existed == (diff[0] == "--- /dev/null") {
		return fmt.Errorf("the diff starts %q, and the file existed: %v", diff[0], existed)
	}
	got, err := patch(shownLines(before), diff[2:])
	if want := shownLines(e.after[e.changed[0]]); err == nil && !slices.Equal(got, want) {
		return fmt.Errorf("the diff gives %q, and the server wrote %q", got, want)
	}
	return err
}

// refusesPath reports whether the server turned the path down. No preview can promise that a call succeeds.
func refusesPath(reply string) bool {
	return strings.Contains(reply, "Access denied") || strings.Contains(reply, "ENOENT") || strings.Contains(reply, "does not exist")
}

// shownLines splits text into lines as a prompt shows them, each with its line end if it has one.
func shownLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		bare := strings.TrimSuffix(line, "\n")
		lines = append(lines, wire.Visible(bare)+line[len(bare):])
	}
	return lines
}

// patch applies the hunks of a unified diff with no fuzz.
func patch(before, hunks []string) (after []string, err error) {
	next := 0
	for i, line := range hunks {
		text := line[1:] + "\n"
		if i+1 < len(hunks) && hunks[i+1][0] == '\\' {
			text = line[1:]
		}
		switch line[0] {
		case '@':
			from, count, _ := strings.Cut(strings.Fields(line)[1][1:], ",")
			start, _ := strconv.Atoi(from)
			if count != "0" {
				start--
			}
			if start < next || start > len(before) {
				return nil, fmt.Errorf("the hunk %q is out of place", line)
			}
			after, next = append(after, before[next:start]...), start
		case '+':
			after = append(after, text)
		case ' ', '-':
			if next == len(before) || before[next] != text {
				return nil, fmt.Errorf("%q is not line %d of the file", line, next+1)
			}
			if next++; line[0] == ' ' {
				after = append(after, text)
			}
		}
	}
	return append(after, before[next:]...), nil
}
